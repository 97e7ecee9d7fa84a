#include "config.h"

#include "gdbext/systrace.h"

#include "collector/base/text.h"
#include "gdbext/hooks.h"
#include "gdbext/observer.h"
#include "gdbext/process.h"

#define CONDITION "$_dwell_systrace"

enum {
	CHECK_TIMEOUT_MS = 15000,
};

static struct host *host;
static pthread_mutex_t *host_lock;
static bool has_catchpoint; /* unless the user has deleted it */

void systrace_init(struct host *new_host, pthread_mutex_t *lock)
{
	host = new_host;
	host_lock = lock;
}

static bool is_tracing(const struct session *session)
{
	return session_is_open(session) && session->settings.traces[TRACE_SYSCALLS];
}

static bool is_any_tracing(void)
{
	vector_for_each (session, &host->sessions.list)
		if (is_tracing(*session))
			return true;
	return false;
}

static void on_call(const struct call_report *report)
{
	AUTO_DEINIT(buffer_deinit) struct buffer digits = { 0 };

	for (size_t i = 0; i < sizeof(*report); i++) {
		const uint8_t byte = ((const uint8_t *)report)[i];

		buffer_append_byte(&digits, 'a' + (byte >> 4));
		buffer_append_byte(&digits, 'a' + (byte & 15));
	}
	pthread_mutex_lock(host_lock);
	vector_for_each (session, &host->sessions.list)
		if (is_tracing(*session))
			session_system_call(*session, buffer_string(&digits), &host->unsaid);
	pthread_mutex_unlock(host_lock);
}

/* A front end can delete the catchpoint without running a hook. */
static void on_escape(void)
{
	pthread_mutex_lock(host_lock);
	vector_for_each (session, &host->sessions.list)
		if (is_tracing(*session) && !host->call.strings.size)
			session_system_call(*session, "", &host->unsaid);
	pthread_mutex_unlock(host_lock);
}

static bool are_tracepoints_denied(void)
{
	static int status = -1;

	if (status < 0) {
		const int fds[CHILD_FD_COUNT] = { -1, -1, -1, -1 };

		error_destroy(process_run_dwell((const char *[]){ "gdb-tracepoints", NULL }, fds,
						CHECK_TIMEOUT_MS, &status));
	}
	return status != 0;
}

static bool wants_catchpoint(void)
{
	const struct control *control = &host->control;

	return (is_any_tracing() ||
		(control->record_next_run && control->settings.traces[TRACE_SYSCALLS])) &&
	       are_tracepoints_denied();
}

static void make_catchpoint(struct buffer *script)
{
	static const struct observer_ops ops = { on_call, on_escape };
	AUTO(error_destroy) struct error *err = observer_install(&ops);

	if (err) {
		reply_warn(&host->unsaid, "system calls are not recorded: %s", err->message);
		return;
	}
	has_catchpoint = true;
	buffer_append_string(script, "_dwell_set " CONDITION " 0\n"
				     "_dwell_set $_dwell_bpnum $bpnum\n"
				     "_dwell_save_status\n"
				     "pipe catch syscall | command -p cat >/dev/null\n"
				     "_dwell_restore_status\n"
				     "_dwell_set $_dwell_catchpoint $bpnum\n"
				     "_dwell_set $bpnum $_dwell_bpnum\n"
				     "condition $_dwell_catchpoint " CONDITION "\n");
}

void systrace_adjust(const struct request *request, struct buffer *script)
{
	if (has_catchpoint) {
		buffer_append_string(script, "_dwell_ask _dwell_describe_catchpoint\n");
	} else if (wants_catchpoint()) {
		make_catchpoint(script);
		hooks_add(request, "hookpost-delete", "_dwell_event change", script);
		hooks_add(request, "hookpost-disable", "_dwell_event change", script);
	}
}

bool systrace_answer(const struct request *request, struct buffer *script)
{
	if (!text_equal(request->event, "catchpoint"))
		return false;

	const bool exists = strstr(request->text, CONDITION), is_wanted = wants_catchpoint();
	has_catchpoint = exists && is_wanted;
	if (exists)
		buffer_printf(script, "%s $_dwell_catchpoint\n", is_wanted ? "enable" : "delete");
	else if (is_wanted)
		make_catchpoint(script);
	return true;
}
