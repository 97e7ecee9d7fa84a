#include "config.h"

#include "gdbext/stretch.h"

#include <ftw.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>

#include "collector/base/clock.h"
#include "collector/base/text.h"
#include "gdbext/between.h"
#include "gdbext/report.h"
#include "gdbext/script.h"

#define SHORTEST_NOTED_WAIT (50 * NS_PER_MS)
#define ROWS "11" /* ten functions and <Total> */

struct stretch {
	pid_t founder; /* of its session; 0 unless one is under way */
	char *experiment;
	char *folder; /* NULL if the experiment is the user's */
	struct settings settings;
	bool was_paused;
	struct progress start;
};

static struct stretch stretch;
static const char *extent = ""; /* what the user has asked for */

static struct error *check_command(const struct request *request, struct buffer *script)
{
	char *const *words = request->words.list.items;
	const size_t count = request->words.list.count;
	const bool is_next = text_equal(words[0], "next");
	uint64_t lines = 1;

	if (count > (is_next ? 2 : 1) ||
	    (count == 2 && (!text_to_unsigned(words[1], INT_MAX, &lines) || !lines)))
		return error_new("usage: collector %s",
				 is_next ? "next [N], with N from 1" : "finish");
	if (request->inferior == INFERIOR_NONE)
		return error_new("the program is not being run");
	extent = !is_next ? "the rest of the frame" : lines > 1 ? "the lines" : "the line";
	buffer_printf(script, "_dwell_set $_dwell_lines %" PRIu64 "\n", lines);
	return host_check_recordable(request);
}

static int remove_entry(const char *path, const struct stat *status UNUSED, int type UNUSED,
			struct FTW *place UNUSED)
{
	remove(path);
	return 0;
}

static void forget(void)
{
	enum {
		OPEN_FOLDERS = 8
	};

	if (stretch.folder)
		nftw(stretch.folder, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS | FTW_MOUNT);
	free(stretch.folder);
	free(stretch.experiment);
	settings_deinit(&stretch.settings);
	stretch = (struct stretch){ 0 };
}

/* It records what the user has chosen, but takes no name, and nothing else starts or ends it. */
static struct error *open_own(struct host *host, pid_t pid)
{
	AUTO_FREE char *folder = xasprintf("%s/dwell-XXXXXX", getenv("TMPDIR") ?: "/tmp");
	struct settings *settings = &stretch.settings;

	if (!mkdtemp(folder))
		return error_from_errno(errno, "cannot create a folder %s", folder);
	stretch.folder = TAKE(folder);
	settings_copy(settings, &host->control.settings);
	string_replace(&settings->directory, stretch.folder);
	string_replace(&settings->experiment, "stretch.er");
	string_replace(&settings->group, NULL);
	string_replace(&settings->between, NULL);
	settings->archive = ARCHIVE_OFF;
	settings->start_after = settings->close_after = 0;
	settings->sample_signal = settings->pause_signal = 0;

	AUTO(session_destroy) struct session *session = session_create(pid, settings);
	session->is_quiet = true;
	struct error *err = session_open(session, 0, &host->unsaid);
	if (err)
		return err;
	host->current = session;
	vector_push(&host->sessions.list, TAKE(session));
	return NULL;
}

static struct error *begin(struct host *host, const struct request *request)
{
	struct error *err = session_is_open(host->current) ? NULL : open_own(host, request->pid);
	struct session *session = host->current;

	if (err) {
		forget();
		return err;
	}
	stretch.founder = session->pid;
	stretch.experiment = xstrdup(session->experiment);
	if (!stretch.folder)
		settings_copy(&stretch.settings, &session->settings);
	session_ask_progress(session, &stretch.start, &host->unsaid);
	stretch.was_paused = session->state == COLLECTOR_PAUSED;
	session_set_paused(session, false, &host->unsaid);
	between_suspend(session);
	return NULL;
}

static void close_own(struct host *host, size_t index)
{
	struct sessions *sessions = &host->sessions;
	struct session *session = sessions->list.items[index];

	session_close(session, &host->unsaid);
	if (host->current == session)
		host->current = NULL;
	session_destroy(session);
	for (sessions->list.count--; index < sessions->list.count; index++)
		sessions->list.items[index] = sessions->list.items[index + 1];
}

/* Put the collector back as it was. Returns whether the experiment has lasted, up to @ret_end. */
static bool release(struct host *host, struct progress *ret_end)
{
	const bool records = between_restore(!stretch.was_paused);

	for (size_t i = 0; i < host->sessions.list.count; i++) {
		struct session *session = host->sessions.list.items[i];

		if (!text_equal(session->experiment, stretch.experiment))
			continue;

		const bool has_lasted = session_ask_progress(session, ret_end, &host->unsaid);
		if (stretch.folder) {
			close_own(host, i);
		} else {
			session_set_paused(session, !records, &host->unsaid);
			session_flush(session, &host->unsaid);
		}
		return has_lasted;
	}
	return false;
}

void stretch_abandon(struct host *host)
{
	struct progress end;

	if (stretch.founder)
		release(host, &end);
	forget();
}

/* @program is the output of `info program`. */
static const char *describe_end(const char *program)
{
	if (strstr(program, "not being run"))
		return ", up to the end of the program";
	if (strstr(program, "stopped at signal") || strstr(program, "stopped with signal"))
		return ", cut short by a signal";
	return strstr(program, "stopped at breakpoint") ? ", up to the breakpoint" : "";
}

static struct error *print_profile(bool has_waited, struct reply *reply)
{
	AUTO_FREE char *filter = xasprintf("TSTAMP > %" PRIu64, stretch.start.time);
	const char *arguments[12] = { "print", "-limit", ROWS };
	size_t count = 3;

	if (!stretch.folder) {
		arguments[count++] = "-filters";
		arguments[count++] = filter;
	}
	if (has_waited) {
		arguments[count++] = "-metrics";
		arguments[count++] = "e.total:i.total:e.totalcpu:i.totalcpu";
		arguments[count++] = "-sort";
		arguments[count++] = "e.total";
	}
	arguments[count++] = "-functions";
	arguments[count] = stretch.experiment;

	AUTO_DEINIT(reply_deinit) struct reply report = { 0 };
	struct error *err = report_run_viewer(arguments, &report);
	const char *text = buffer_string(&report.output);
	/* The settings that the viewer confirms first are not the user's. */
	buffer_append_string(&reply->output, strstr(text, "Functions sorted by") ?: text);
	return err;
}

static struct error *end(struct host *host, const char *program, struct reply *reply)
{
	const struct settings *settings = &stretch.settings;
	struct progress end = { 0 };
	const bool is_clock_only = release(host, &end) && !settings_traces(settings);
	const uint64_t cpu = end.sampled_cpu - stretch.start.sampled_cpu;
	const uint64_t elapsed = end.time - stretch.start.time;
	const bool has_waited = is_clock_only && settings->profile && settings->thread_states &&
				elapsed > SHORTEST_NOTED_WAIT && cpu < elapsed / 4;

	reply_say(reply, "Profile of %s%s:", extent, describe_end(program));
	if (is_clock_only && !settings->profile)
		reply_say(reply,
			  "Nothing was recorded, as clock profiling and all tracing are off.");
	else if (is_clock_only && !cpu)
		reply_say(reply,
			  "It used too little CPU time for a sample, which is taken every %g ms.",
			  (double)settings->interval / NS_PER_MS);
	return is_clock_only && !cpu && !has_waited ? NULL : print_profile(has_waited, reply);
}

static struct error *conclude(struct host *host, const char *program, struct buffer *script)
{
	AUTO_DEINIT(reply_deinit) struct reply reply = { 0 };
	const bool had_own_tracing = stretch.folder && settings_traces(&stretch.settings);
	struct error *err = end(host, program, &reply);

	forget();
	/* In one line: after the first, GDB runs the commands of the breakpoint that it is at. */
	buffer_append_string(script, "echo ");
	script_append_escaped(script, buffer_string(&reply.output));
	buffer_append_string(script, had_own_tracing ? "\n_dwell_event change\n" : "\n");
	return err;
}

bool stretch_answer(struct host *host, const struct request *request, struct buffer *script,
		    struct error **ret_err)
{
	const char *event = request->event;

	/* GDB's command has failed; or it has ended, and the user's hook-stop comes before us. */
	if (text_equal(event, "command") && stretch.founder)
		error_destroy(conclude(host, "", script));
	if (text_equal(event, "run"))
		stretch_abandon(host);
	if (request_is_command(request, "finish") || request_is_command(request, "next"))
		*ret_err = check_command(request, script);
	else if (text_equal(event, "frame") && !strstr(request->text, "called by frame"))
		*ret_err = error_new("finish is not meaningful in the outermost frame");
	else if (text_equal(event, "stretch"))
		*ret_err = begin(host, request);
	else if (text_equal(event, "stretched") && stretch.founder)
		*ret_err = conclude(host, request->text, script);
	else
		return false;
	return true;
}
