#include "config.h"

#include "gdbext/fpe.h"

#include <dirent.h>
#include <signal.h>

#include "collector/base/file.h"
#include "collector/base/text.h"
#include "gdbext/host.h"

#define BLOCKED_LABEL "\nSigBlk:"

enum {
	MAX_FILE_SIZE = 1 << 20,
};

static char *read_thread_file(pid_t pid, const char *tid, const char *name)
{
	AUTO_FREE char *path = xasprintf("/proc/%d/task/%s/%s", pid, tid, name);
	AUTO_DEINIT(buffer_deinit) struct buffer text = { 0 };

	error_destroy(file_read(path, MAX_FILE_SIZE, &text));
	return buffer_take_string(&text);
}

/* GDB's expressions know no tid, so a thread goes by its stack pointer: the last word but one. */
static void append_if_unblocked(pid_t pid, const char *tid, struct buffer *script)
{
	AUTO_FREE char *status = read_thread_file(pid, tid, "status");
	AUTO_FREE char *call = read_thread_file(pid, tid, "syscall");
	const char *label = strstr(status, BLOCKED_LABEL);
	char *pc = strrchr(call, ' ');

	if (!label || !pc || strtoull(label + strlen(BLOCKED_LABEL), NULL, 16) >> (SIGFPE - 1) & 1)
		return;
	*pc = '\0';

	const char *sp = strrchr(call, ' ');
	if (sp)
		buffer_printf(script, "+($_dwell_sp==%llu)", strtoull(sp, NULL, 16));
}

/* The runtime would reach each only at its next tick, and a short program has ended by then. */
static void arm_threads(pid_t pid, struct buffer *script)
{
	AUTO_FREE char *path = xasprintf("/proc/%d/task", pid);
	DIR *tasks = opendir(path);

	if (!tasks)
		return;
	buffer_append_string(script, "_dwell_fpe_each _dwell_fpe_arm 0");
	for (const struct dirent *entry; (entry = readdir(tasks));)
		if (*entry->d_name != '.')
			append_if_unblocked(pid, entry->d_name, script);
	buffer_append_byte(script, '\n');
	closedir(tasks);
}

static bool is_traced(const struct session *session)
{
	return session_is_open(session) && session->settings.traces[TRACE_FPE];
}

static bool is_wanted(struct host *host)
{
	bool wants = host->control.record_next_run && host->control.settings.traces[TRACE_FPE];

	if (wants || host->fpe.catches)
		session_ask_settings(host->current, &host->unsaid);
	vector_for_each (session, &host->sessions.list)
		wants |= is_traced(*session);
	return wants;
}

void fpe_adjust(struct host *host, struct buffer *script)
{
	struct fpe_state *state = &host->fpe;
	const bool wants = is_wanted(host),
		   awaits_call = host->call.strings.size || host->call.waits;
	const pid_t pid = host->inferior_pid;

	if (wants)
		buffer_printf(script, "_dwell_fpe_%s\n",
			      state->catches ? "set_condition" : "catch");
	if (pid && is_traced(host->current)) {
		if (state->armed != pid && !awaits_call) {
			arm_threads(pid, script);
			state->armed = pid;
		}
	} else if (pid && (state->armed == pid || (state->catches && !wants))) {
		buffer_append_string(script, "_dwell_fpe_each _dwell_fpe_disarm 0\n");
		state->armed = 0;
	}
	if (!wants && state->catches)
		buffer_append_string(script, "_dwell_fpe_release\n");
	state->catches = wants;
}
