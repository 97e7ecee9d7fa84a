#include "config.h"

#include "gdbext/host.h"

#include "collector/base/file.h"
#include "collector/base/text.h"
#include "gdbext/hooks.h"
#include "gdbext/report.h"
#include "gdbext/script.h"

static enum collector_state host_state(void *context)
{
	const struct host *host = context;

	if (session_is_open(&host->session))
		return host->session.state;
	return host->request->inferior == INFERIOR_NONE ? COLLECTOR_NO_PROCESS : COLLECTOR_IDLE;
}

static struct error *start_recording(struct host *host, pid_t pid, bool at_exec)
{
	host->awaits_process = false;
	return session_open(&host->session, pid, at_exec, &host->control.settings, &host->unsaid);
}

static struct error *check_recordable(const struct request *request)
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
	struct error *err = check_recordable(host->request);

	return err ? err : start_recording(host, host->request->pid, false);
}

void host_init(struct host *host)
{
	/* The other operations need an open experiment, and then the agent runs the subcommand. */
	static const struct control_ops ops = {
		.state = host_state,
		.open = host_open,
	};

	*host = (struct host){ .session.channel = -1, .launcher.listener = -1 };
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

static struct error *run_report(struct host *host, size_t count, const char *const *words)
{
	AUTO_DEINIT(reply_deinit) struct reply status = { 0 };
	uint64_t functions;
	bool flushed;
	struct error *err = report_parse(count, words, &functions);

	/* Any command puts the data on disk. */
	if (!err)
		err = session_command(&host->session, 1, (const char *[]){ "status" }, &status,
				      &flushed);
	buffer_append_string(&host->unsaid.warnings, buffer_string(&status.warnings));
	if (err)
		return err;
	if (!host->session.experiment)
		return error_new("nothing has been recorded yet: start with collector enable");
	return report_functions(host->session.experiment, functions, &host->unsaid);
}

/* The agent has run a subcommand: do the same to the settings for later experiments. */
static void follow_agent(struct host *host, size_t count, const char *const *words)
{
	AUTO_DEINIT(reply_deinit) struct reply repeated = { 0 };
	const int channel = take_fd(&host->session.channel); /* so as not to act twice */

	if (!text_starts_with(words[0], "enable"))
		error_destroy(control_execute(&host->control, (int)count, words, &repeated));
	host->session.channel = channel;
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
	if (is_store && count > 2)
		expand_home(&line->list.items[2]);
	if (!is_store && !text_equal(topic, "show")) {
		bool done;
		struct error *err =
			session_command(&host->session, count, words, &host->unsaid, &done);

		if (done && !err)
			follow_agent(host, count, words);
		if (done || err)
			return err;
	}
	return control_execute(&host->control, (int)count, words, &host->unsaid);
}

static struct error *on_command(struct host *host, struct request *request)
{
	struct error *err = run_subcommand(host, &request->words);
	const char *topic = request->words.list.count ? request->words.list.items[0] : "";

	if (err || session_is_open(&host->session))
		return err;
	if (text_starts_with(topic, "enable"))
		host->awaits_process = true;
	if (text_equal(topic, "status") && host->session.experiment)
		reply_say(&host->unsaid, "The last experiment was %s.", host->session.experiment);
	return NULL;
}

static void on_hook(struct host *host, const struct request *request)
{
	if (!host->control.record_next_run || session_is_open(&host->session))
		return;
	if (text_equal(request->event, "attach") && host->awaits_process &&
	    request->inferior != INFERIOR_NONE)
		warn_unrecorded(host, host_open(host, NULL, NULL));
	else if (text_equal(request->event, "run") && request->inferior == INFERIOR_REMOTE)
		warn_unrecorded(host, check_recordable(request));
}

/* Bring GDB's wrapper and hooks in line with whether `enable` is in force. */
static void adjust_gdb(struct host *host, const struct request *request, struct buffer *script)
{
	const bool armed = host->control.record_next_run, was_watching = host->launcher.watching;
	AUTO(error_destroy)
	struct error *err = launcher_arm(&host->launcher, armed, request, script);

	if (err)
		reply_warn(&host->unsaid, "later runs cannot be recorded: %s", err->message);
	if (host->launcher.watching && !was_watching && !session_is_open(&host->session))
		reply_warn(&host->unsaid, "startup-with-shell is off, so the first milliseconds "
					  "of a run may be missed");
	if (armed)
		hooks_install(request, script);
}

void host_answer(struct host *host, struct request *request, struct buffer *script)
{
	AUTO(error_destroy) struct error *err = NULL;

	session_take_notices(&host->session, &host->unsaid);
	session_check_target(&host->session, &host->unsaid);
	if (text_equal(request->event, "stop")) {
		session_target_stopped(&host->session, &host->unsaid);
		say_directly(host);
		return;
	}

	host->request = request;
	if (text_equal(request->event, "command"))
		err = on_command(host, request);
	else
		on_hook(host, request);
	host->request = NULL;
	if (request->described)
		adjust_gdb(host, request, script);

	AUTO_FREE char *text = take_unsaid(host);
	script_echo(script, text);
	if (err)
		script_fail(script, err->message);
}

static struct error *record_run(struct host *host, pid_t pid, bool at_exec)
{
	session_check_target(&host->session, &host->unsaid);
	if (!session_is_open(&host->session))
		return start_recording(host, pid, at_exec);
	if (pid != host->session.pid)
		warn_unrecorded(host, error_new("process %d is being recorded", host->session.pid));
	return NULL;
}

void host_accept_run(struct host *host)
{
	AUTO_CLOSE int connection = -1;
	const pid_t pid = launcher_accept(&host->launcher, &connection);

	if (!pid)
		return;

	AUTO(error_destroy)
	struct error *err = host->control.record_next_run ? record_run(host, pid, true) : NULL;
	if (err) {
		reply_warn(&host->unsaid, "%s", err->message);
		reply_say(&host->unsaid, "To run without recording, use collector disable.");
	}
	say_directly(host);
	launcher_release(connection, !err);
}

void host_look_for_run(struct host *host)
{
	const pid_t pid = launcher_find_new_run(&host->launcher);

	if (!pid)
		return;
	warn_unrecorded(host, record_run(host, pid, false));
	say_directly(host);
}

void host_finish(struct host *host)
{
	session_check_target(&host->session, &host->unsaid);
	session_close(&host->session, &host->unsaid);
	say_directly(host);
}
