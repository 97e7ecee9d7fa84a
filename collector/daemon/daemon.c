#include "config.h"

#include "collector/daemon/daemon.h"

#include <inttypes.h>
#include <malloc.h>
#include <pthread.h>
#include <sys/eventfd.h>
#include <sys/signalfd.h>
#include <sys/stat.h>

#include "collector/agent/agent.h"
#include "collector/agent/server.h"
#include "collector/base/clock.h"
#include "collector/base/text.h"
#include "collector/control/channel.h"
#include "collector/control/values.h"
#include "collector/daemon/flush.h"
#include "collector/sources/kernel/sampler.h"

#define LONGEST_SLEEP_MS 250
/* A process brings a handful of news, and waking for each would cost more than all else. */
#define NEWS_PAUSE_MS 10

enum {
	RING_BUDGET = 16 << 20,
	/* An epoch ends early at so many, which bounds memory. */
	MAX_EPOCH_ITEMS = 600000,
	MEGABYTE = 1 << 20,
};

struct daemon {
	const struct daemon_options *options;
	struct database database;
	struct sampler sampler;
	struct server server;
	int signal_fd, flushed_fd;
	char *scope, *epoch;
	uint64_t archived;     /* bytes, for this epoch */
	uint64_t epoch_number; /* of whole periods on the wall clock, at its start */
	uint64_t last_flush, next_flush;
	struct database_usage usage;
	char *trouble; /* why the last flush failed, or NULL */
	bool has_news, has_warned, has_ended;
	struct error *fatal;
};

static void daemon_deinit(struct daemon *daemon)
{
	server_deinit(&daemon->server);
	sampler_deinit(&daemon->sampler);
	database_deinit(&daemon->database);
	close_and_reset(&daemon->signal_fd);
	close_and_reset(&daemon->flushed_fd);
	free(daemon->scope);
	free(daemon->epoch);
	free(daemon->trouble);
}

static PRINTF_LIKE(2, 3) void add_line(struct buffer *out, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	AUTO_FREE char *text = xvasprintf(format, args);
	va_end(args);
	AUTO_FREE char *printable = text_printable(text);
	buffer_printf(out, "%s\n", printable);
}

static void say(const struct daemon *daemon, const char *prefix, const char *text)
{
	AUTO_FREE char *printable = text_printable(text);

	dprintf(daemon->options->message_fd, "%s%s\n", prefix, printable);
}

static void warn(const struct daemon *daemon, const char *text)
{
	say(daemon, "dwell daemon: warning: ", text);
}

static uint64_t epoch_number(const struct daemon *daemon)
{
	return clock_read(CLOCK_REALTIME) / daemon->options->epoch_period;
}

static void store_settings(struct daemon *daemon)
{
	const struct settings *settings = daemon->options->settings;
	struct journal *journal = &daemon->sampler.journal;
	AUTO_DEINIT(buffer_deinit) struct buffer interval = { 0 };
	const bool is_fine = settings->interval < NS_PER_MS;

	value_append(&interval, settings->interval, is_fine ? NS_PER_US : NS_PER_MS);
	buffer_append_byte(&interval, is_fine ? 'u' : 'm');
	journal_add_setting(journal, "profile", "on");
	journal_add_setting(journal, "profile timer", buffer_string(&interval));
	journal_add_setting(journal, "engine", "perf");
	journal_add_setting(journal, "kernel", "on");
	journal_add_setting(journal, "archive", settings->archive == ARCHIVE_OFF ? "off" : "on");
	journal_add_setting(journal, "scope", daemon->scope);
	if (settings->stack_depth == 1)
		journal_add_setting(journal, "stackdepth", "1");
}

static void begin_journal(struct daemon *daemon)
{
	journal_deinit(&daemon->sampler.journal);
	journal_open_epoch(&daemon->sampler.journal, daemon->options->settings,
			   daemon->sampler.names);
	store_settings(daemon);
	daemon->epoch_number = epoch_number(daemon);
}

struct errand {
	struct flush *flush;
	int done_fd;
};

static void *run_errand(void *context)
{
	const struct errand *errand = context;

	flush_run(errand->flush);
	eventfd_write(errand->done_fd, 1);
	return NULL;
}

/* Sleeps until the sampler or one of @fds wants attention, and gives it to the sampler. */
static void sample_until(struct daemon *daemon, poll_list *fds, uint64_t deadline)
{
	const uint64_t left = (deadline - MIN(deadline, clock_now())) / NS_PER_MS + 1;
	const uint64_t longest = daemon->has_news ? NEWS_PAUSE_MS : LONGEST_SLEEP_MS;
	const uint64_t heard = daemon->sampler.news_count;

	sampler_watch(&daemon->sampler, !daemon->has_news, fds);
	poll(fds->items, fds->count, (int)MIN(left, longest));
	vector_deinit(fds);
	sampler_drain(&daemon->sampler);
	daemon->has_news = daemon->sampler.news_count != heard;
}

/* A disk may take longer than the rings last. */
static void sample_during(struct daemon *daemon, struct flush *flush)
{
	struct errand errand = { flush, daemon->flushed_fd };
	pthread_t thread;

	if (pthread_create(&thread, NULL, run_errand, &errand)) {
		flush_run(flush);
		return;
	}
	for (eventfd_t done; eventfd_read(daemon->flushed_fd, &done);) {
		poll_list fds = { 0 };

		vector_push(&fds, (struct pollfd){ .fd = daemon->flushed_fd, .events = POLLIN });
		sample_until(daemon, &fds, UINT64_MAX);
	}
	pthread_join(thread, NULL);
}

/* Neither the log nor the epoch is to grow with a trouble that lasts. */
static void take_results(struct daemon *daemon, const struct flush *flush, bool is_open)
{
	const char *trouble = flush->failure ? flush->failure->message : NULL;

	if (trouble && (!daemon->trouble || !text_equal(trouble, daemon->trouble)))
		warn(daemon, trouble);
	free(daemon->trouble);
	daemon->trouble = trouble ? xstrdup(trouble) : NULL;
	if (flush->mishap && !daemon->has_warned) {
		warn(daemon, flush->mishap->message);
		if (is_open)
			journal_warn(&daemon->sampler.journal, flush->mishap->message);
	}
	daemon->has_warned = is_open && (daemon->has_warned || flush->mishap);
	daemon->archived = is_open ? flush->archived : 0;
	daemon->usage = flush->usage;
	if (!trouble)
		daemon->last_flush = clock_now();
	for (size_t i = 0; trouble && is_open && i < flush->objects.count; i++)
		vector_push(&daemon->sampler.journal.unarchived, flush->objects.items[i]);
}

/* With a @reason, the epoch ends, and further samples go into a journal that has no name yet. */
static struct error *save(struct daemon *daemon, const char *reason)
{
	struct journal *journal = &daemon->sampler.journal;
	AUTO_DEINIT(flush_deinit)
	struct flush flush = { &daemon->database, daemon->epoch, daemon->options->max_size,
			       .archived = daemon->archived };

	daemon->next_flush = clock_now() + daemon->options->flush_period;
	if (database_is_gone(&daemon->database)) {
		if (!daemon->fatal)
			daemon->fatal = error_new("the database %s was removed or moved",
						  daemon->database.path);
		return error_new("%s", daemon->fatal->message);
	}
	sampler_drain(&daemon->sampler);

	struct error *err = journal_snapshot(journal, reason, &flush.data);
	if (err)
		return err;
	flush.objects = journal->unarchived;
	journal->unarchived = (object_list){ 0 };
	if (reason)
		begin_journal(daemon);
	sample_during(daemon, &flush);
	take_results(daemon, &flush, !reason);
	sampler_sweep(&daemon->sampler);
	malloc_trim(0);
	return TAKE(flush.failure);
}

static struct error *name_epoch(struct daemon *daemon)
{
	const uint64_t age = clock_now() - daemon->sampler.journal.start;

	free(daemon->epoch);
	daemon->epoch = database_name_epoch(
		&daemon->database, (time_t)((clock_read(CLOCK_REALTIME) - age) / NS_PER_SECOND));
	return save(daemon, NULL);
}

static struct error *rotate(struct daemon *daemon, const char *reason)
{
	struct error *unended = save(daemon, reason);
	AUTO(error_destroy) struct error *unbegun = name_epoch(daemon);

	return unended ?: TAKE(unbegun);
}

static struct error *end(struct daemon *daemon, const char *reason)
{
	daemon->has_ended = true;
	sampler_enable(&daemon->sampler, false);
	return save(daemon, reason);
}

static void describe(const struct daemon *daemon, struct buffer *out)
{
	const struct daemon_options *options = daemon->options;
	const struct journal *journal = &daemon->sampler.journal;
	const uint64_t now = clock_now();

	add_line(out, "Database:  %s", daemon->database.path);
	add_line(out, "Process:   %d", getpid());
	add_line(out, "Scope:     %s%s", daemon->scope,
		 daemon->sampler.scope.path && access(daemon->sampler.scope.path, F_OK)
			 ? ", which is gone for now"
			 : "");
	add_line(out, "Sampling:  every %g ms on %zu CPUs, %s stacks",
		 (double)options->settings->interval / NS_PER_MS, daemon->sampler.clocks.count,
		 daemon->sampler.omits_stacks ? "without" : "with");
	add_line(out, "Epoch:     %s, open for %.0f s", daemon->epoch,
		 seconds_from_ns(now - journal->start));
	add_line(out, "Samples:   %" PRIu64 ", %" PRIu64 " lost", journal->quality[QUALITY_SAMPLES],
		 journal->quality[QUALITY_LOST]);
	add_line(out, "Flushed:   %.0f s ago", seconds_from_ns(now - daemon->last_flush));
	add_line(out, "Size:      %.1f of %g MB, in %zu epoch%s",
		 (double)daemon->usage.bytes / MEGABYTE, (double)options->max_size / MEGABYTE,
		 daemon->usage.epochs, daemon->usage.epochs == 1 ? "" : "s");
	if (daemon->trouble)
		add_line(out, "Trouble:   %s", daemon->trouble);
}

static struct error *obey(struct daemon *daemon, const char *command, struct buffer *out)
{
	struct error *err = NULL;

	if (daemon->has_ended)
		return error_new("the daemon is quitting");
	if (text_equal(command, "flush"))
		return save(daemon, NULL);
	if (text_equal(command, "quit")) {
		if ((err = end(daemon, "the daemon was told to quit")) && !daemon->fatal)
			daemon->fatal = error_new("%s", err->message);
	} else if (text_equal(command, "status")) {
		describe(daemon, out);
	} else if (!text_equal(command, "epoch")) {
		err = error_new("a daemon takes flush, epoch, status or quit, not '%s'", command);
	} else if (!(err = rotate(daemon, "a new epoch was asked for"))) {
		add_line(out, "%s/%s", daemon->database.path, daemon->epoch);
	}
	return err;
}

static bool admits(void *context UNUSED, const struct ucred *peer)
{
	return !peer->uid || peer->uid == geteuid();
}

static void serve(void *context, const struct client *client)
{
	struct daemon *daemon = context;
	AUTO_DEINIT(packet_deinit) struct packet request = { 0 };
	AUTO_DEINIT(buffer_deinit) struct buffer out = { 0 };
	AUTO(error_destroy) struct error *err = channel_receive(client->fd, 0, &request);

	if (err || request.type != PACKET_COMMAND || request.strings.count != 1)
		return;
	err = obey(daemon, request.strings.items[0], &out);

	const char *const reply[REPLY_STRING_COUNT] = { buffer_string(&out), "",
							err ? err->message : "", "" };
	error_destroy(channel_send(client->fd, PACKET_REPLY, 0, ARRAY_SIZE(reply), reply));
}

/* A flush that fails is tried again: the samples are still in memory. */
static void keep_schedule(struct daemon *daemon)
{
	struct sampler *sampler = &daemon->sampler;

	if (scope_renew(&sampler->scope)) {
		AUTO(error_destroy)
		struct error *err = sampler_reopen(sampler, daemon->options->settings->interval);

		if (err)
			warn(daemon, err->message);
		sampler_enable(sampler, true);
	}
	if (epoch_number(daemon) != daemon->epoch_number)
		error_destroy(rotate(daemon, "its time was up"));
	else if (sums_item_count(sampler->journal.sums) > MAX_EPOCH_ITEMS)
		error_destroy(rotate(daemon, "it held as many stacks as an epoch may"));
	else if (clock_now() >= daemon->next_flush)
		error_destroy(save(daemon, NULL));
}

static struct error *loop(struct daemon *daemon)
{
	static const struct server_ops ops = { admits, serve };
	struct signalfd_siginfo signal;

	while (!daemon->has_ended && !daemon->fatal) {
		poll_list fds = { 0 };

		vector_push(&fds, (struct pollfd){ .fd = daemon->signal_fd, .events = POLLIN });
		server_watch(&daemon->server, &fds);
		sample_until(daemon, &fds, daemon->next_flush);
		if (read(daemon->signal_fd, &signal, sizeof(signal)) == sizeof(signal))
			return end(daemon, "a signal ended the daemon");
		keep_schedule(daemon);
		server_run(&daemon->server, &ops, daemon);
	}
	return TAKE(daemon->fatal);
}

static struct error *open_descriptors(struct daemon *daemon)
{
	struct sigaction hangup;
	sigset_t caught;

	sigemptyset(&caught);
	sigaddset(&caught, SIGINT);
	sigaddset(&caught, SIGQUIT);
	sigaddset(&caught, SIGTERM);
	if (!sigaction(SIGHUP, NULL, &hangup) && hangup.sa_handler != SIG_IGN)
		sigaddset(&caught, SIGHUP);
	sigprocmask(SIG_BLOCK, &caught, NULL);
	daemon->signal_fd = signalfd(-1, &caught, SFD_CLOEXEC | SFD_NONBLOCK);
	daemon->flushed_fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
	return daemon->signal_fd < 0 || daemon->flushed_fd < 0
		       ? error_from_errno(errno, "cannot catch signals")
		       : NULL;
}

static struct error *start(struct daemon *daemon)
{
	const struct daemon_options *options = daemon->options;
	struct sampler *sampler = &daemon->sampler;
	struct error *err = open_descriptors(daemon);

	if (err)
		return err;
	daemon->scope = scope_describe(&sampler->scope);
	sampler->ring_budget = RING_BUDGET;
	sampler->omits_stacks = options->settings->stack_depth == 1;
	/* First, so that a refusal leaves no database behind. */
	if ((err = sampler_open(sampler, options->settings, true)))
		return error_wrap(err, "cannot profile %s", daemon->scope);
	if ((err = database_open(&daemon->database, options->database)))
		return err;
	begin_journal(daemon);
	sampler_enable(sampler, true);
	if ((err = name_epoch(daemon)))
		return err;
	return database_listen(&daemon->database, &daemon->server.listener);
}

struct error *daemon_run(struct daemon_options *options)
{
	AUTO_DEINIT(daemon_deinit)
	struct daemon daemon = { options, .sampler.scope = options->scope, .server.listener = -1,
				 .signal_fd = -1, .flushed_fd = -1 };

	options->scope = (struct scope){ 0 };
	umask(S_IRWXG | S_IRWXO);
	agent_prepare_process();

	struct error *err = start(&daemon);
	if (err) {
		error_destroy(daemon.fatal);
		return err;
	}

	AUTO_FREE char *text = xasprintf("%s into %s", daemon.scope, daemon.database.path);
	say(&daemon, "Recording ", text);
	err = loop(&daemon);
	error_destroy(daemon.fatal);
	return err;
}
