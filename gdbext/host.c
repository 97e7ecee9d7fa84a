#include "config.h"

#include "gdbext/host.h"

#include "collector/base/file.h"
#include "collector/base/text.h"
#include "gdbext/between.h"
#include "gdbext/call.h"
#include "gdbext/deadlocks.h"
#include "gdbext/during.h"
#include "gdbext/hooks.h"
#include "gdbext/process.h"
#include "gdbext/report.h"
#include "gdbext/script.h"
#include "gdbext/stretch.h"
#include "gdbext/systrace.h"

static enum collector_state host_state(void *context)
{
	const struct host *host = context;

	if (session_is_open(host->current))
		return host->current->state;
	return host->request->inferior == INFERIOR_NONE ? COLLECTOR_NO_PROCESS : COLLECTOR_IDLE;
}

static struct error *start_recording(struct host *host, pid_t pid, unsigned execs)
{
	AUTO(session_destroy)
	struct session *session = session_create(pid, &host->control.settings);
	struct error *err = session_open(session, execs, &host->unsaid);

	host->awaits_process = false;
	if (err)
		return err;
	session->inferior = host->inferior;
	between_forget(pid);
	host->current = session;
	sessions_add(&host->sessions, TAKE(session));
	return NULL;
}

struct error *host_check_recordable(const struct request *request)
{
	if (request->inferior == INFERIOR_CORE)
		return error_new("a core file cannot be recorded: use run or attach");
	if (request->inferior == INFERIOR_REMOTE)
		return error_new("a remote target cannot be recorded: run Dwell on its machine");
	return NULL;
}

static struct error *host_open(void *context, const struct settings *settings UNUSED,
			       struct reply *reply UNUSED)
{
	struct host *host = context;
	struct error *err = host_check_recordable(host->request);

	return err ? err : start_recording(host, host->request->pid, 0);
}

void host_init(struct host *host)
{
	/* The other operations need an open experiment, and then the agent runs the subcommand. */
	static const struct control_ops ops = {
		.state = host_state,
		.open = host_open,
	};

	*host = (struct host){ .launcher.listener = -1 };
	control_init(&host->control, &ops, host);
}

/* Take what is unsaid, as one text. */
static char *take_unsaid(struct host *host)
{
	struct buffer text = { 0 };
	char *rest = buffer_string(&host->unsaid.warnings);

	for (const char *line; (line = strsep(&rest, "\n"));)
		if (*line)
			buffer_printf(&text, "warning: collector: %s\n", line);
	buffer_append_string(&text, buffer_string(&host->unsaid.output));
	reply_deinit(&host->unsaid);
	return buffer_take_string(&text);
}

/* For the moments when GDB cannot be given commands. */
static void say_directly(struct host *host)
{
	AUTO_FREE char *text = take_unsaid(host);
	UNUSED const bool said = write_all(STDERR_FILENO, text, strlen(text));
}

static void warn_unrecorded(struct host *host, struct error *err)
{
	if (err)
		reply_warn(&host->unsaid, "this process is not recorded: %s", err->message);
	error_destroy(err);
}

static struct error *flush_latest(struct host *host, const char **ret_experiment)
{
	AUTO_DEINIT(reply_deinit) struct reply status = { 0 };
	bool flushed;
	struct session *session =
		host->current ? host->current : sessions_latest(&host->sessions, host->inferior);
	if (!session)
		return error_new("nothing has been recorded yet: start with collector enable");
	/* Any command puts the data on disk. */
	struct error *err =
		session_command(session, 1, (const char *[]){ "status" }, &status, &flushed);
	buffer_append_string(&host->unsaid.warnings, buffer_string(&status.warnings));
	*ret_experiment = session->experiment;
	return err;
}

static struct error *run_report(struct host *host, size_t count, const char *const *words)
{
	const char *experiment = NULL;
	uint64_t functions;
	struct error *err =
		control_parse_report(count, words, &functions) ?: flush_latest(host, &experiment);

	return err ? err : report_functions(experiment, functions, &host->unsaid);
}

/* The open experiment's own settings, but for those that only concern the next one. */
static struct error *run_show(struct host *host, size_t count, const char *const *words)
{
	AUTO_DEINIT(control_deinit)
	struct control shown = { .ops = host->control.ops, .host = host };
	const struct settings *next = &host->control.settings;

	settings_copy(&shown.settings,
		      session_is_open(host->current) ? &host->current->settings : next);
	shown.settings.engine = next->engine;
	string_replace(&shown.settings.directory, next->directory);
	string_replace(&shown.settings.experiment, next->experiment);
	string_replace(&shown.settings.group, next->group);
	return control_execute(&shown, (int)count, words, &host->unsaid);
}

/* The agent has run a subcommand: do the same to the settings for later experiments. */
static void follow_agent(struct host *host, size_t count, const char *const *words)
{
	AUTO_DEINIT(reply_deinit) struct reply repeated = { 0 };
	struct session *current = TAKE(host->current); /* so as not to act twice */

	if (text_starts_with(words[0], "enable"))
		host->control.record_next_run = true;
	else
		error_destroy(control_execute(&host->control, (int)count, words, &repeated));
	host->current = current;
}

static void expand_home(char **word)
{
	const char *home = getenv("HOME");

	if (home && (text_equal(*word, "~") || text_starts_with(*word, "~/"))) {
		AUTO_FREE char *typed = *word;

		*word = xasprintf("%s%s", home, typed + 1);
	}
}

static struct error *run_subcommand(struct host *host, struct words *line)
{
	const char *const *words = (const char *const *)line->list.items;
	const size_t count = line->list.count;
	const char *topic = count ? words[0] : "";
	const bool is_store = text_equal(topic, "store");

	if (!count)
		return error_new("a subcommand is missing: see help collector");
	if (text_equal(topic, "report"))
		return run_report(host, count - 1, words + 1);
	if (text_equal(topic, "deadlocks"))
		return deadlocks_explain(host);
	if (is_store && count > 2)
		expand_home(&line->list.items[2]);
	if (text_equal(topic, "show")) {
		session_ask_settings(host->current, &host->unsaid);
		return run_show(host, count, words);
	}
	if (!is_store && host->current) {
		bool done;
		struct error *err =
			session_command(host->current, count, words, &host->unsaid, &done);

		if (done && !err)
			follow_agent(host, count, words);
		if (done || err)
			return err;
	}
	return control_execute(&host->control, (int)count, words, &host->unsaid);
}

static void add_to_status(struct host *host)
{
	const struct session *last = sessions_latest(&host->sessions, host->inferior);

	if (!session_is_open(host->current) && last && !session_is_open(last))
		reply_say(&host->unsaid, "The last experiment was %s.", last->experiment);
	vector_for_each (other, &host->sessions.list)
		if (*other != host->current && session_is_open(*other))
			reply_say(&host->unsaid, "%s is open for process %d.", (*other)->experiment,
				  (*other)->pid);
}

static struct error *on_command(struct host *host, struct request *request)
{
	struct error *err = run_subcommand(host, &request->words);
	const char *topic = request->words.list.count ? request->words.list.items[0] : "";

	if (err)
		return err;
	if (text_starts_with(topic, "enable") && !session_is_open(host->current))
		host->awaits_process = true;
	if (text_equal(topic, "status"))
		add_to_status(host);
	return NULL;
}

/* The hook after `attach` may never run, so whatever request comes next stands in for it. */
static void notice_attach(struct host *host, const struct request *request)
{
	const char *event = request->event;
	const bool has_new_process = host->is_attaching &&
				     request->pid != host->pid_before_attach &&
				     !text_equal(event, "run") && !text_equal(event, "detach");

	host->is_attaching = text_equal(event, "attaching");
	host->pid_before_attach = request->pid;
	if (request->inferior == INFERIOR_NONE || !(has_new_process || text_equal(event, "attach")))
		return;
	if (host->control.record_next_run && !session_is_open(host->current) &&
	    (host->awaits_process || sessions_any_open(&host->sessions)))
		warn_unrecorded(host, host_open(host, NULL, NULL));
}

static void on_hook(struct host *host, const struct request *request)
{
	/* While the process still stands, so that nothing after the detach is recorded. */
	if (text_equal(request->event, "detach") && request->pid)
		vector_for_each (session, &host->sessions.list)
			session_check(*session, request->pid, &host->unsaid);
	if (!host->control.record_next_run || session_is_open(host->current))
		return;
	if (text_equal(request->event, "run") && request->inferior == INFERIOR_REMOTE)
		warn_unrecorded(host, host_check_recordable(request));
}

/* Bring GDB's wrapper and hooks in line with whether `enable` is in force. */
static void adjust_gdb(struct host *host, const struct request *request, struct buffer *script)
{
	const bool armed = host->control.record_next_run, was_watching = host->launcher.watching;
	AUTO(error_destroy)
	struct error *err = launcher_arm(&host->launcher, armed, request, script);

	if (err)
		reply_warn(&host->unsaid, "later runs cannot be recorded: %s", err->message);
	if (host->launcher.watching && !was_watching && !session_is_open(host->current))
		reply_warn(&host->unsaid, "startup-with-shell is off, so the first milliseconds "
					  "of a run may be missed");
	if (armed)
		hooks_install(request, script);
	systrace_adjust(request, script);
	between_adjust(request, script);
}

static void find_current(struct host *host, const struct request *request)
{
	if (request->described) {
		host->inferior = request->inferior_number;
		host->inferior_pid = request->pid;
	}
	host->current = sessions_find(&host->sessions, host->inferior_pid, &host->unsaid);
	if (host->current) {
		host->current->inferior = host->inferior;
		host->current->parting_call.size = 0;
	}
}

/*
 * False if the request is no part of a call. Neither the stop at its end nor a setting that we
 * change on the way is the user's doing. A command means that it was cut short.
 */
static bool continue_call(struct host *host, const struct request *request, struct buffer *script)
{
	if (text_equal(request->event, "command"))
		host->call.strings.size = 0;
	if (!host->call.strings.size || text_equal(request->event, "called"))
		return false;
	if (text_equal(request->event, "breakpoints"))
		call_proceed(&host->call, request->text, script);
	return true;
}

static struct error *on_called(struct host *host, const struct request *request)
{
	host->call.strings.size = 0;
	return host->call.is_parting ? NULL
				     : session_called(host->current, request->text, &host->unsaid);
}

/* Any subcommand may have asked for a call, and any resumption may be the moment for one. */
static struct error *attend_to_call(struct host *host, const struct request *request,
				    struct buffer *script)
{
	struct error *err = NULL;

	if (session_is_open(host->current) && !text_equal(request->event, "detach"))
		err = session_ask_call(host->current, request->pid, &host->call.strings,
				       &host->unsaid);
	if (host->current && !err)
		call_adopt_parting(&host->call, &host->current->parting_call, request->pid);
	call_consider(&host->call, request, script, &host->unsaid);
	return err;
}

static struct error *dispatch(struct host *host, struct request *request, struct buffer *script)
{
	struct error *err = NULL;

	if (request->described)
		notice_attach(host, request);
	if (stretch_answer(host, request, script, &err) || between_answer(request, script, &err) ||
	    (err = during_check(host, request)))
		return err;
	if (text_equal(request->event, "command"))
		return on_command(host, request);
	if (text_equal(request->event, "called"))
		return on_called(host, request);
	on_hook(host, request);
	return NULL;
}

void host_answer(struct host *host, struct request *request, struct buffer *script)
{
	AUTO(error_destroy) struct error *err = NULL;

	if (continue_call(host, request, script))
		return;
	sessions_check(&host->sessions, &host->unsaid);
	if (text_equal(request->event, "stop")) {
		vector_for_each (session, &host->sessions.list)
			session_target_stopped(*session, &host->unsaid);
		say_directly(host);
		return;
	}
	/* A quick `pause` or `resume`, but the inferior has had another process since. */
	if (!request->described && request->words.list.count &&
	    !process_is_ours(host->inferior_pid)) {
		buffer_printf(script, "_dwell_command %s\n", request->words.list.items[0]);
		return;
	}

	find_current(host, request);
	host->request = request;
	err = dispatch(host, request, script);
	host->request = NULL;
	if (request->described && !err)
		err = attend_to_call(host, request, script);
	if (request->described)
		adjust_gdb(host, request, script);
	if (request->described || text_equal(request->event, "called"))
		fpe_adjust(host, script);

	AUTO_FREE char *text = take_unsaid(host);
	script_echo(script, text);
	if (err)
		script_fail(script, err->message);
	else if (host->call.strings.size)
		call_begin(script);
}

struct error *host_prepare_report(struct host *host, const struct request *request,
				  struct buffer *script, const char **ret)
{
	sessions_check(&host->sessions, &host->unsaid);
	find_current(host, request);

	struct error *err = flush_latest(host, ret);
	AUTO_FREE char *text = take_unsaid(host);
	script_echo(script, text);
	return err;
}

static struct error *record_run(struct host *host, pid_t pid, unsigned execs)
{
	sessions_check(&host->sessions, &host->unsaid);
	host->current = sessions_find(&host->sessions, pid, &host->unsaid);
	return host->current ? NULL : start_recording(host, pid, execs);
}

void host_accept_run(struct host *host)
{
	AUTO_CLOSE int connection = -1;
	const pid_t pid = launcher_accept(&host->launcher, &connection);

	if (!pid)
		return;

	AUTO_DEINIT(buffer_deinit) struct buffer environment = { 0 };
	const bool records = host->control.record_next_run;
	AUTO(error_destroy)
	struct error *err =
		records ? record_run(host, pid, host->launcher.precedes_wrapper ? 2 : 1) : NULL;
	if (records && !err)
		session_environment(host->current, &environment, &host->unsaid);
	if (err) {
		reply_warn(&host->unsaid, "%s", err->message);
		reply_say(&host->unsaid, "To run without recording, use collector disable.");
	}
	say_directly(host);

	const bool traces = records && settings_traces(&host->control.settings) & TRACED_IN_TARGET;
	const enum launch_answer traced =
		host->control.settings.traces[TRACE_HEAP] ? LAUNCH_HEAP_TRACED : LAUNCH_TRACED;
	launcher_release(connection,
			 err	  ? LAUNCH_REFUSED
			 : traces ? traced
				  : LAUNCH_PROCEED,
			 &environment);
}

/* GDB takes no commands while it starts a run. */
static void decline_call(struct host *host, pid_t pid)
{
	AUTO_DEINIT(buffer_deinit) struct buffer strings = { 0 };

	warn_unrecorded(host, session_ask_call(host->current, pid, &strings, &host->unsaid));
	if (strings.size)
		warn_unrecorded(host, session_called(host->current, "-1", &host->unsaid));
}

void host_look_for_run(struct host *host)
{
	const pid_t pid = launcher_find_new_run(&host->launcher);

	if (!pid)
		return;
	warn_unrecorded(host, record_run(host, pid, 0));
	if (session_is_open(host->current))
		decline_call(host, pid);
	say_directly(host);
}

void host_listen(struct host *host)
{
	if (deadlocks_listen(host))
		say_directly(host);
}

void host_finish(struct host *host)
{
	stretch_abandon(host);
	sessions_check(&host->sessions, &host->unsaid);
	vector_for_each (session, &host->sessions.list)
		session_close(*session, &host->unsaid);
	say_directly(host);
}
