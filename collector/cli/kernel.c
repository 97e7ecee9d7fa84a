/* `dwell kernel`, or `er_kernel`: the whole machine, for a time or under a load command. */
#include "config.h"

#include <inttypes.h>
#include <sys/signalfd.h>
#include <sys/wait.h>

#include "collector/agent/agent.h"
#include "collector/agent/launch.h"
#include "collector/base/clock.h"
#include "collector/base/text.h"
#include "collector/cli/commands.h"
#include "collector/cli/kernel_options.h"
#include "collector/cli/messages.h"
#include "collector/sources/kernel/sampler.h"

#define PROGRAM "dwell kernel"
#define DRAIN_PERIOD_MS 100
#define FLUSH_PERIOD (900 * NS_PER_MS)
#define NEVER UINT64_MAX

enum {
	SIGNAL_EXIT_BASE = 128,
};

struct run {
	struct kernel_options *options;
	const struct settings *settings;
	struct sampler sampler;
	struct launch load; /* its pid is 0 if there is none, or no longer */
	int signal_fd, message_fd, status;
	/* What is still to come; each becomes NEVER once it has. */
	uint64_t enable_at, release_at, quiet_until, close_at, next_point, next_flush;
	const char *reason; /* for the end */
};

static void run_deinit(struct run *run)
{
	if (run->load.pid > 0 && run->load.gate >= 0)
		launch_abandon(&run->load);
	sampler_deinit(&run->sampler);
	close_and_reset(&run->signal_fd);
}

static PRINTF_LIKE(2, 3) void say(const struct run *run, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	AUTO_FREE char *text = xvasprintf(format, args);
	va_end(args);
	AUTO_FREE char *printable = text_printable(text);
	dprintf(run->message_fd, "%s\n", printable);
}

/* After the load's fork, which so keeps the signal settings that we were given. */
static struct error *catch_signals(struct run *run)
{
	static const int numbers[] = { SIGINT, SIGQUIT, SIGTERM, SIGHUP, SIGCHLD };
	struct sigaction hangup;
	sigset_t caught;

	sigemptyset(&caught);
	sigaction(SIGHUP, NULL, &hangup);
	for (size_t i = 0; i < ARRAY_SIZE(numbers); i++)
		if (numbers[i] != SIGHUP || hangup.sa_handler != SIG_IGN)
			sigaddset(&caught, numbers[i]);
	signal(SIGCHLD, SIG_DFL);
	sigprocmask(SIG_BLOCK, &caught, NULL);
	run->signal_fd = signalfd(-1, &caught, SFD_CLOEXEC | SFD_NONBLOCK);
	return run->signal_fd < 0 ? error_from_errno(errno, "cannot catch signals") : NULL;
}

static bool is_load_running(const struct run *run)
{
	return run->load.pid > 0 && run->load.gate < 0;
}

static void take_signals(struct run *run)
{
	struct signalfd_siginfo info;
	int status;

	while (read(run->signal_fd, &info, sizeof(info)) == sizeof(info)) {
		if (info.ssi_signo == SIGCHLD)
			continue;
		run->reason = "a signal ended it";
		/* One from the terminal has reached the load by itself. */
		if (is_load_running(run) && info.ssi_code != SI_KERNEL)
			kill(run->load.pid, (int)info.ssi_signo);
	}
	if (is_load_running(run) && waitpid(run->load.pid, &status, WNOHANG) > 0) {
		run->load.pid = 0;
		run->status = WIFEXITED(status) ? WEXITSTATUS(status)
						: SIGNAL_EXIT_BASE + WTERMSIG(status);
		run->quiet_until = clock_now() + run->options->quiet_time;
	}
}

static bool is_due(uint64_t *time, uint64_t now)
{
	if (now < *time)
		return false;
	*time = NEVER;
	return true;
}

static struct error *keep_schedule(struct run *run)
{
	struct journal *journal = &run->sampler.journal;
	const uint64_t now = clock_now();

	if (is_due(&run->enable_at, now))
		sampler_enable(&run->sampler, true);
	if (is_due(&run->quiet_until, now) && !run->reason)
		run->reason = "the load ended";
	if (is_due(&run->close_at, now) && !run->reason)
		run->reason = "the duration was reached";
	if (is_due(&run->next_point, now)) {
		journal_add_point(journal, CAUSE_PERIODIC);
		run->next_point = now + run->settings->sample_period;
	}
	if (!run->reason && is_due(&run->release_at, now))
		return launch_release(&run->load, NULL);
	if (!is_due(&run->next_flush, now))
		return NULL;
	run->next_flush = now + FLUSH_PERIOD;
	return journal_flush(journal);
}

static void await_news(struct run *run)
{
	const uint64_t next = MIN(MIN(run->enable_at, run->release_at),
				  MIN(MIN(run->quiet_until, run->close_at), run->next_point));
	const uint64_t wait = (next - MIN(next, clock_now())) / NS_PER_MS + 1;
	poll_list fds = { 0 };

	vector_push(&fds, (struct pollfd){ .fd = run->signal_fd, .events = POLLIN });
	sampler_watch(&run->sampler, true, &fds);
	poll(fds.items, fds.count, (int)MIN(wait, DRAIN_PERIOD_MS));
	vector_deinit(&fds);
	take_signals(run);
	sampler_drain(&run->sampler);
}

static struct error *record(struct run *run)
{
	const struct settings *settings = run->settings;
	const uint64_t start = run->sampler.journal.start;
	struct error *err;

	run->enable_at = start + settings->start_after;
	run->release_at = run->load.pid ? start + run->options->quiet_time : NEVER;
	run->quiet_until = NEVER;
	run->close_at = settings->close_after ? start + settings->close_after : NEVER;
	run->next_point = settings->periodic_samples ? start + settings->sample_period : NEVER;
	while (!(err = keep_schedule(run)) && !run->reason)
		await_news(run);
	sampler_enable(&run->sampler, false);
	sampler_drain(&run->sampler);

	AUTO(error_destroy)
	struct error *unwritten =
		journal_finish(&run->sampler.journal, err ? err->message : run->reason);
	return err ?: TAKE(unwritten);
}

static void store_setting(void *journal, const char *name, const char *value)
{
	journal_add_setting(journal, name, value);
}

static struct error *open_experiment(struct run *run)
{
	const struct settings *settings = run->settings;
	const struct store_names names = journal_names(settings);
	struct collect_options *common = &run->options->common;
	struct journal *journal = &run->sampler.journal;
	struct error *err = journal_open(journal, settings, run->sampler.names, common->program);
	AUTO_FREE char *path = err ? NULL : realpath(journal->name, NULL);

	if (!err && common->notes.size)
		err = store_write_notes(journal->name, buffer_string(&common->notes));
	if (!err) {
		kernel_options_each_setting(run->options, store_setting, journal);
		err = journal_flush(journal) ?: store_join_group(&names, path ?: journal->name);
	}
	if (err && journal->name)
		store_discard(journal->name);
	return err;
}

static void summarize(const struct run *run)
{
	const struct journal *journal = &run->sampler.journal;
	AUTO_DEINIT(buffer_deinit) struct buffer word = { 0 };

	text_append_shell_word(&word, journal->name);
	say(run,
	    "Recorded %s: %" PRIu64 " clock samples, %.3f s of CPU time on %zu CPUs in %.3f s.",
	    journal->name, journal->quality[QUALITY_SAMPLES],
	    seconds_from_ns(journal->quality[QUALITY_SAMPLED_CPU]), run->sampler.clocks.count,
	    seconds_from_ns(journal->quality[QUALITY_TIME]));
	if (journal->quality[QUALITY_LOST] || journal->quality[QUALITY_DROPPED])
		say(run,
		    PROGRAM ": warning: %" PRIu64 " events were lost, and %" PRIu64
			    " dropped at the size limit",
		    journal->quality[QUALITY_LOST], journal->quality[QUALITY_DROPPED]);
	say(run, "Next: dwell view %s", buffer_string(&word));
}

static struct error *profile(struct run *run, const char *path)
{
	struct error *err =
		path ? launch_prepare(&run->load, path, run->options->common.program) : NULL;

	agent_prepare_process();
	if (err || (err = catch_signals(run)))
		return err;
	if ((err = sampler_open(&run->sampler, run->settings, run->options->omits_idle)))
		return error_wrap(err, "cannot profile the machine");
	if ((err = open_experiment(run)))
		return err;
	say(run, "Creating experiment %s%s", run->sampler.journal.name,
	    path || run->settings->close_after ? "" : "; Ctrl-C ends it");
	if (!(err = record(run)))
		summarize(run);
	while (take_signals(run), is_load_running(run))
		poll(&(struct pollfd){ .fd = run->signal_fd, .events = POLLIN }, 1, -1);
	return err;
}

static struct error *dry_run(const struct run *run)
{
	const struct settings *settings = run->settings;
	const struct store_names names = journal_names(settings);
	AUTO_FREE char *experiment = NULL;
	bool renumbered;
	struct error *err = store_create(&names, true, &experiment, &renumbered);

	if (!err)
		say(run, "Would record the machine in %s", experiment);
	return err;
}

static void show_setting(void *run, const char *name, const char *value)
{
	say(run, "%s %s", name, value);
}

static int execute(struct kernel_options *options, int message_fd)
{
	struct collect_options *common = &options->common;
	AUTO_DEINIT(run_deinit)
	struct run run = { options, &common->control.settings, .signal_fd = -1,
			   .message_fd = message_fd };
	AUTO_FREE char *path = NULL;
	struct error *err = common->program ? launch_find(common->program[0], &path) : NULL;

	if (err) {
		run.status = err->errnum == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_RUN;
		error_report(PROGRAM, err);
		return run.status;
	}
	messages_show(&common->warnings, PROGRAM, message_fd, message_fd);
	if (common->is_verbose || common->action == COLLECT_DRY_RUN) {
		say(&run, PACKAGE_STRING);
		kernel_options_each_setting(options, show_setting, &run);
	}
	err = common->action == COLLECT_DRY_RUN ? dry_run(&run) : profile(&run, path);
	return err ? error_report(PROGRAM, err) : run.status;
}

int kernel_main(int argc, char **argv)
{
	messages_fill_closed_streams();

	AUTO_DEINIT(kernel_options_deinit) struct kernel_options options;
	AUTO_CLOSE int message_fd = -1;
	struct error *err = kernel_options_parse(&options, argc, argv);

	if (err) {
		error_report(PROGRAM, err);
		return EXIT_USAGE;
	}
	if (options.common.action == COLLECT_HELP)
		kernel_options_print_help();
	else if (options.common.action == COLLECT_VERSION)
		puts(PACKAGE_STRING);
	else if (!(err = messages_open(options.common.message_file, &message_fd)))
		return execute(&options, message_fd);
	return error_report(PROGRAM, err);
}
