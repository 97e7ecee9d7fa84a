/* `dwell collect`: the agent as the parent of a program, or attached to a running one. */
#include "config.h"

#include <string.h>
#include <sys/socket.h>

#include "collector/agent/agent.h"
#include "collector/agent/launch.h"
#include "collector/agent/obstacles.h"
#include "collector/agent/running.h"
#include "collector/agent/sources.h"
#include "collector/base/text.h"
#include "collector/cli/attach.h"
#include "collector/cli/collect_options.h"
#include "collector/cli/commands.h"
#include "collector/cli/counting.h"
#include "collector/cli/deadlock_report.h"
#include "collector/cli/hold.h"
#include "collector/cli/messages.h"
#include "collector/cli/mpi_job.h"
#include "collector/cli/parent.h"
#include "collector/cli/racing.h"
#include "collector/cli/static_count.h"
#include "collector/control/counters/check.h"
#include "collector/sources/during/finder.h"
#include "collector/writer/store.h"

#define PROGRAM "dwell collect"

static void show(struct reply *reply, int fd)
{
	messages_show(reply, PROGRAM, fd, fd);
}

static int report_launch_failure(struct error *err)
{
	const int status = err->errnum == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_RUN;

	error_report(PROGRAM, err);
	return status;
}

static void show_settings(struct collect_options *options, int fd)
{
	AUTO_DEINIT(reply_deinit) struct reply reply = { 0 };

	error_destroy(control_execute(&options->control, 1, (const char *[]){ "version" }, &reply));
	error_destroy(control_execute(&options->control, 1, (const char *[]){ "show" }, &reply));
	show(&reply, fd);
}

static int dry_run(struct collect_options *options, const char *path, int message_fd)
{
	const struct store_names names = collection_names(&options->control.settings);
	AUTO_DEINIT(reply_deinit) struct reply reply = { 0 };
	AUTO_FREE char *experiment = NULL;
	bool renumbered;
	struct error *err = store_create(&names, true, &experiment, &renumbered);

	if (err)
		return error_report(PROGRAM, err);
	reply_say(&reply, "Would record %s in %s", path, experiment);
	show(&reply, message_fd);
	return EXIT_SUCCESS;
}

static void say_what_next(struct agent *agent)
{
	const bool *traces = agent->control.settings.traces;
	AUTO_DEINIT(buffer_deinit) struct buffer word = { 0 };

	if (agent->experiment_name[0] == '-')
		buffer_append_string(&word, "./");
	text_append_shell_word(&word, agent->experiment_name);
	reply_say(&agent->notices, "Next: dwell view %s   or   dwell print -%s %s",
		  buffer_string(&word),
		  traces[TRACE_RACES]	? "rdetail all"
		  : traces[TRACE_HANGS] ? "ddetail all"
					: "functions",
		  buffer_string(&word));
}

static void record_until_exit(struct agent *agent, struct parent *parent, bool is_quiet,
			      int message_fd)
{
	struct pollfd fds[] = {
		{ .fd = agent->pidfd, .events = POLLIN },
		{ .fd = parent->signal_fd, .events = POLLIN },
	};
	struct deadlock_report deadlocks = { 0 };

	while (!fds[0].revents) {
		show(&agent->notices, message_fd);
		deadlock_report_serve(&deadlocks, agent, message_fd);
		agent_wait(agent, fds, ARRAY_SIZE(fds));
		if (fds[1].revents)
			parent_handle_signals(parent);
		if (agent->recorder)
			parent_stop_too(
				sources_take_job_stop(recorder_collection(agent->recorder)));
	}

	const struct ending ending = { END_REASON_EXITED, true, parent_peek_status(parent) };
	agent_close(agent, &ending);
	deadlock_report_finish(&deadlocks);
	say_what_next(agent);
	if (is_quiet)
		agent->notices.output.size = 0;
	show(&agent->notices, message_fd);
}

static int record(struct collect_options *options, const char *path, int message_fd)
{
	struct launch launch;

	hold_shield(&options->control.settings, path, &options->warnings);
	show(&options->warnings, message_fd);
	if (options->stops_at_exec)
		hold_admit_debuggers();

	struct error *err = launch_prepare(&launch, path, options->program);

	if (err)
		return error_report(PROGRAM, err);

	const struct target target = {
		.pid = launch.pid,
		.at_exec = true,
		.started_by = "collect",
		.program = path,
		.has_debugger = options->stops_at_exec,
		.arguments = options->program,
		.mpi_job = options->mpi_job,
		.notes = options->notes.size ? buffer_string(&options->notes) : NULL,
	};
	AUTO_DEINIT(agent_deinit) struct agent agent;
	AUTO_DEINIT(reply_deinit) struct reply reply = { 0 };
	struct parent parent;
	agent_prepare_process();
	if ((err = agent_init(&agent, &target, &options->control.settings)) ||
	    (err = parent_init(&parent, &agent)) ||
	    (err = agent_execute(&agent, 1, (const char *[]){ "enable" }, &reply))) {
		launch_abandon(&launch);
		return error_report(PROGRAM, err);
	}
	if (options->is_quiet)
		agent.notices.output.size = reply.output.size = 0;
	show(&agent.notices, message_fd);
	show(&reply, message_fd);

	const struct buffer *environment =
		agent.recorder ? &recorder_collection(agent.recorder)->environment : NULL;
	err = options->stops_at_exec ? hold_release(&launch, environment, &agent.notices)
				     : launch_release(&launch, environment);
	if (err) {
		if (agent.recorder)
			recorder_discard(TAKE(agent.recorder));
		launch_abandon(&launch);
		return report_launch_failure(err);
	}
	record_until_exit(&agent, &parent, options->is_quiet, message_fd);
	return parent_finish(&parent);
}

/* Whether all that was asked for is why the process hangs, and that is known. */
static bool has_nothing_to_wait_for(const struct agent *agent)
{
	const struct settings *settings = &agent->control.settings;
	const unsigned deadlocks = TRACE_BIT(TRACE_DEADLOCK) | TRACE_BIT(TRACE_HANGS);

	return agent->recorder &&
	       recorder_collection(agent->recorder)->founder->deadlocks.is_hung &&
	       !settings->profile && !settings->close_after &&
	       !(settings_traces(settings) & ~deadlocks);
}

static void record_until_told(struct agent *agent, struct attachment *attachment, int viewer_fd)
{
	struct pollfd fds[] = {
		{ .fd = agent->pidfd, .events = POLLIN },
		{ .fd = attachment->signal_fd, .events = POLLIN },
		{ .fd = viewer_fd, .events = POLLIN },
	};
	struct deadlock_report deadlocks = { 0 };
	const char *reason = NULL;

	if (viewer_fd < 0 && has_nothing_to_wait_for(agent)) {
		reason = "the process had hung already";
		deadlock_report_serve(&deadlocks, agent, attachment->message_fd);
	}
	while (!reason && agent->recorder) {
		if (agent->notices.output.size || agent->notices.warnings.size)
			attachment_hide_status(attachment);
		show(&agent->notices, attachment->message_fd);
		if (viewer_fd < 0)
			deadlock_report_serve(&deadlocks, agent, attachment->message_fd);
		if (!deadlocks.viewer)
			attachment_show_status(attachment, recorder_collection(agent->recorder));
		agent_wait(agent, fds, ARRAY_SIZE(fds));
		if (fds[1].revents)
			reason = attachment_handle_signals(attachment, &agent->notices);
		if (fds[2].revents)
			reason = "the analyzer was closed";
		if (fds[0].revents) {
			reason = END_REASON_EXITED;
			reply_say(&agent->notices, "Process %d has exited.", agent->target.pid);
		}
	}
	agent_close(agent, &(struct ending){ .reason = reason });
	deadlock_report_finish(&deadlocks);
	attachment_hide_status(attachment);
	say_what_next(agent);
	show(&agent->notices, attachment->message_fd);
}

static int record_attached(struct collect_options *options, int message_fd)
{
	const struct target target = {
		.pid = options->pid,
		.started_by = "attach",
		.notes = options->notes.size ? buffer_string(&options->notes) : NULL,
	};
	AUTO_DEINIT(attachment_deinit) struct attachment attachment = { .signal_fd = -1 };
	AUTO_DEINIT(agent_deinit) struct agent agent;
	AUTO_DEINIT(reply_deinit) struct reply reply = { 0 }, remarks = { 0 };
	struct error *err;

	agent_prepare_process();
	running_describe(target.pid, &remarks);
	if ((err = agent_init(&agent, &target, &options->control.settings)) ||
	    (err = attachment_init(&attachment, message_fd)) ||
	    (err = agent_execute(&agent, 1, (const char *[]){ "enable" }, &reply)))
		return error_report(PROGRAM, err);
	show(&agent.notices, message_fd);
	show(&reply, message_fd);
	show(&remarks, message_fd);
	if (options->has_viewer)
		send(STDIN_FILENO, agent.experiment_name, strlen(agent.experiment_name),
		     MSG_NOSIGNAL);
	record_until_told(&agent, &attachment, options->has_viewer ? STDIN_FILENO : -1);
	return agent.has_failed ? EXIT_FAILURE : EXIT_SUCCESS;
}

/* Perf events fall off a privileged program, and an ordinary tracer would rob it of its rights. */
static struct error *allow_for_privileges(struct collect_options *options, const char *path)
{
	AUTO_DEINIT(obstacle_deinit) struct obstacle obstacle = obstacle_to_launch(path);
	enum engine_choice *engine = &options->control.settings.engine;

	if (!obstacle.cause)
		return NULL;
	if (!obstacles_are_waived())
		return error_wrap(obstacle_error(&obstacle), "cannot record %s", path);
	if (*engine != ENGINE_AUTO && *engine != ENGINE_PTRACE)
		return error_new("%s is setuid or setgid, which only --engine ptrace can record",
				 path);
	if (*engine == ENGINE_AUTO)
		reply_say(&options->warnings, "Using the ptrace engine, as %s is setuid or setgid.",
			  path);
	*engine = ENGINE_PTRACE;
	return NULL;
}

/* What is not run need not be executable: it may be a library. */
static struct error *find_target(const struct collect_options *options, char **ret_path)
{
	if (options->count.mode != COUNT_STATIC || !strchr(options->program[0], '/'))
		return launch_find(options->program[0], ret_path);
	*ret_path = xstrdup(options->program[0]);
	return NULL;
}

static int run(struct collect_options *options)
{
	AUTO_CLOSE int message_fd = -1;
	AUTO_FREE char *path = NULL;
	struct error *err = options->pid
				    ? running_find(options->pid, &options->warnings, &options->pid)
				    : find_target(options, &path);

	if (err)
		return options->pid ? error_report(PROGRAM, err) : report_launch_failure(err);
	if (options->pid)
		path = running_name(options->pid);
	else if (options->count.mode != COUNT_STATIC && (err = allow_for_privileges(options, path)))
		return error_report(PROGRAM, err);
	const bool launches_mpi = options->launches_mpi && !options->mpi_founder;
	if (!launches_mpi && (err = mpi_job_name_rank(options)))
		return error_report(PROGRAM, err);
	if (options->control.settings.during && !launches_mpi &&
	    (err = finder_check(options->control.settings.during, options->pid, path,
				&options->warnings)))
		return error_report(PROGRAM, error_wrap(err, "--during"));
	if ((err = messages_open(options->message_file, &message_fd)))
		return error_report(PROGRAM, err);
	show(&options->warnings, message_fd);
	if (options->is_verbose || options->action == COLLECT_DRY_RUN)
		show_settings(options, message_fd);
	if (options->action == COLLECT_DRY_RUN)
		return dry_run(options, path, message_fd);
	if (launches_mpi)
		return mpi_job_launch(options, path, message_fd);
	if (options->count.mode == COUNT_STATIC)
		return static_count_record(options, path, message_fd);
	if (options->count.mode == COUNT_ON)
		return counting_record(options, path, message_fd);
	if (racing_is_needed(options, path))
		return racing_record(options, path, message_fd);
	return options->pid ? record_attached(options, message_fd)
			    : record(options, path, message_fd);
}

static int list_counters(bool all)
{
	AUTO_DEINIT(reply_deinit) struct reply reply = { 0 };

	counters_list(all, &reply);
	reply_say(&reply, "For the other options, see `dwell collect --help`.");
	show(&reply, STDOUT_FILENO);
	return EXIT_SUCCESS;
}

static int collect(int argc, char **argv, bool has_viewer)
{
	messages_fill_closed_streams();

	AUTO_DEINIT(collect_options_deinit) struct collect_options options;
	struct error *err = collect_options_parse(&options, argc, argv);

	if (err) {
		error_report(PROGRAM, err);
		return EXIT_USAGE;
	}
	options.has_viewer = has_viewer;
	if (has_viewer && options.program) {
		error_report(PROGRAM, error_new("dwell view records only with -P PID"));
		return EXIT_USAGE;
	}
	if (options.action == COLLECT_VERSION) {
		puts(PACKAGE_STRING);
		return EXIT_SUCCESS;
	}
	if (options.action == COLLECT_HELP) {
		collect_options_print_help(stdout);
		return EXIT_SUCCESS;
	}
	if (options.action == COLLECT_LIST_COUNTERS || options.action == COLLECT_LIST_ALL_COUNTERS)
		return list_counters(options.action == COLLECT_LIST_ALL_COUNTERS);
	if (options.program || options.pid)
		return run(&options);
	if (argc > 1)
		error_report(PROGRAM, error_new("no program to run; see `dwell collect --help`"));
	else
		collect_options_print_help(stderr);
	return EXIT_USAGE;
}

int collect_main(int argc, char **argv)
{
	return collect(argc, argv, false);
}

int view_collect_main(int argc, char **argv)
{
	return collect(argc, argv, true);
}
