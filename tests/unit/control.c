#include "config.h"

#include <sys/socket.h>

#include "collector/base/clock.h"
#include "collector/base/text.h"
#include "collector/control/channel.h"
#include "tests/unit/unit.h"

/* A host that only notes what it is asked to do. */
struct fake {
	struct control control;
	enum collector_state state;
	struct buffer calls;
	bool refuses;
};

static enum collector_state fake_state(void *host)
{
	return ((struct fake *)host)->state;
}

static struct error *note(struct fake *fake, const char *call, enum collector_state next)
{
	if (fake->refuses)
		return error_new("refused");
	buffer_printf(&fake->calls, "%s;", call);
	fake->state = next;
	return NULL;
}

static struct error *fake_open(void *host, const struct settings *settings UNUSED,
			       struct reply *reply UNUSED)
{
	return note(host, "open", COLLECTOR_RECORDING);
}

static struct error *fake_close(void *host, struct reply *reply UNUSED)
{
	return note(host, "close", COLLECTOR_IDLE);
}

static struct error *fake_pause(void *host)
{
	return note(host, "pause", COLLECTOR_PAUSED);
}

static struct error *fake_resume(void *host)
{
	return note(host, "resume", COLLECTOR_RECORDING);
}

static struct error *fake_sample(void *host, const char *label)
{
	return note(host, label ? label : "sample", fake_state(host));
}

static struct error *fake_reconfigure(void *host, const struct settings *settings UNUSED,
				      struct reply *reply UNUSED)
{
	return note(host, "reconfigure", fake_state(host));
}

static void fake_status(void *host UNUSED, struct reply *reply)
{
	reply_say(reply, "open");
}

static void fake_init(struct fake *fake, enum collector_state state)
{
	static const struct control_ops ops = {
		.state = fake_state,
		.open = fake_open,
		.close = fake_close,
		.pause = fake_pause,
		.resume = fake_resume,
		.sample = fake_sample,
		.reconfigure = fake_reconfigure,
		.status = fake_status,
	};

	*fake = (struct fake){ .state = state };
	control_init(&fake->control, &ops, fake);
}

static void fake_deinit(struct fake *fake)
{
	control_deinit(&fake->control);
	buffer_deinit(&fake->calls);
}

enum outcome {
	DONE,
	WARNED,
	FAILED
};

static enum outcome run(struct fake *fake, const char *line)
{
	AUTO_FREE char *copy = xstrdup(line);
	AUTO_DEINIT(reply_deinit) struct reply reply = { 0 };
	const char *words[8];
	int count = 0;

	for (char *word = strtok(copy, " "); word; word = strtok(NULL, " "))
		words[count++] = word;
	AUTO(error_destroy)
	struct error *err = control_execute(&fake->control, count, words, &reply);
	return err ? FAILED : reply.warnings.size ? WARNED : DONE;
}

static char *show(struct fake *fake)
{
	AUTO_DEINIT(reply_deinit) struct reply reply = { 0 };

	assert_ok(control_execute(&fake->control, 1, (const char *[]){ "show" }, &reply));
	return buffer_take_string(&reply.output);
}

TEST(follows_the_state_table)
{
	static const struct {
		const char *line;
		enum outcome outcomes[4]; /* by enum collector_state */
		const char *calls;	  /* in those states, one after the other */
	} rows[] = {
		{ "enable", { DONE, DONE, WARNED, WARNED }, "|open;|||" },
		{ "enable_once", { DONE, DONE, WARNED, WARNED }, "|open;|||" },
		{ "disable", { DONE, WARNED, DONE, DONE }, "||close;|close;|" },
		{ "quit", { DONE, WARNED, DONE, DONE }, "||close;|close;|" },
		{ "pause", { WARNED, WARNED, DONE, DONE }, "||pause;||" },
		{ "resume", { WARNED, WARNED, DONE, DONE }, "|||resume;|" },
		{ "sample record", { WARNED, WARNED, DONE, DONE }, "||sample;|sample;|" },
		{ "sample record x", { WARNED, WARNED, DONE, DONE }, "||x;|x;|" },
		{ "limit 5", { DONE, DONE, DONE, DONE }, "||reconfigure;|reconfigure;|" },
		{ "store filename a.er", { DONE, DONE, WARNED, WARNED }, "||||" },
		{ "status", { DONE, DONE, DONE, DONE }, "||||" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(rows); i++) {
		AUTO_DEINIT(fake_deinit) struct fake fake;

		fake_init(&fake, COLLECTOR_NO_PROCESS);
		for (int from = COLLECTOR_NO_PROCESS; from <= COLLECTOR_PAUSED; from++) {
			fake.state = from;
			assert_int_equal(run(&fake, rows[i].line), rows[i].outcomes[from]);
			buffer_append_string(&fake.calls, "|");
		}
		assert_string_equal(buffer_string(&fake.calls), rows[i].calls);
	}
}

TEST(reads_intervals)
{
	static const struct {
		const char *value;
		uint64_t microseconds;
		enum outcome outcome;
	} rows[] = {
		{ "on", 10000, DONE },		{ "hi", 1000, DONE },	{ "low", 100000, DONE },
		{ "2.5", 2500, DONE },		{ ".5m", 500, DONE },	{ "250u", 250, DONE },
		{ "1000", 1000000, DONE },	{ "99u", 100, WARNED }, { "100.5u", 100, WARNED },
		{ "0.000000001", 100, WARNED },
	};
	AUTO_DEINIT(fake_deinit) struct fake fake;

	fake_init(&fake, COLLECTOR_NO_PROCESS);
	assert_int_equal(fake.control.settings.interval, NS_PER_MS);
	for (size_t i = 0; i < ARRAY_SIZE(rows); i++) {
		AUTO_FREE char *line = xasprintf("profile timer %s", rows[i].value);

		assert_int_equal(run(&fake, line), rows[i].outcome);
		assert_int_equal(fake.control.settings.interval, rows[i].microseconds * NS_PER_US);
	}
}

TEST(a_failure_changes_nothing)
{
	AUTO_FREE char *lines = xstrdup(
		"bogus,enable now,profile,profile maybe,profile on off,profile timer,"
		"profile timer 0,profile timer -1,profile timer 1001,profile timer 1e3,"
		"profile timer nan,profile timer .,profile timer 99999999999999999999999,"
		"sample period 0,sample record a b,limit 0,limit 1x,duration 5-3,duration 5-x,"
		"duration -1,archive bogus,stackdepth 0,stackdepth 4097,show bogus,store,"
		"store directory /dev/null,store directory /dev/null/x,store experiment a,"
		"store experiment .er,store group a.er,task,task bogus,task io io,heaptrace,"
		"synctrace threshold,synctrace threshold -1,synctrace threshold soon");
	AUTO_DEINIT(fake_deinit) struct fake fake;

	fake_init(&fake, COLLECTOR_RECORDING);
	AUTO_FREE char *before = show(&fake);
	for (char *rest = lines, *line; (line = strsep(&rest, ","));)
		if (run(&fake, line) != FAILED)
			fail_msg("accepted: %s", line);
	fake.refuses = true;
	assert_int_equal(run(&fake, "limit 5"), FAILED);
	fake.state = COLLECTOR_IDLE;
	assert_int_equal(run(&fake, "enable"), FAILED);

	AUTO_FREE char *after = show(&fake);
	assert_string_equal(before, after);
	assert_false(fake.control.record_next_run);
	assert_int_equal(fake.calls.size, 0);
}

TEST(a_task_chooses_its_data_and_no_other)
{
	AUTO_DEINIT(fake_deinit) struct fake fake;
	const struct settings *settings = &fake.control.settings;

	fake_init(&fake, COLLECTOR_RECORDING);
	assert_int_equal(run(&fake, "task pc"), DONE);
	assert_int_equal(settings->stack_depth, 1);
	assert_false(settings->thread_states);
	assert_int_equal(run(&fake, "task io"), DONE);
	assert_int_equal(run(&fake, "task leaks"), DONE);
	assert_int_equal(settings->stack_depth, MAX_STACK_DEPTH);
	assert_true(settings->traces[TRACE_HEAP]);
	assert_false(settings->traces[TRACE_IO]);
	assert_string_equal(buffer_string(&fake.calls), "reconfigure;reconfigure;reconfigure;");
}

static void replay(void *context, int count, const char *const *words)
{
	AUTO_DEINIT(reply_deinit) struct reply reply = { 0 };

	assert_ok(control_execute(context, count, words, &reply));
	assert_int_equal(reply.warnings.size, 0);
}

TEST(settings_travel_as_commands)
{
	static const char *const lines[] = {
		"profile off",
		"profile timer 0.125m",
		"profile dataspace off",
		"stackdepth 7",
		"states off",
		"kernel on",
		"engine ptrace",
		"follow =cc1.*",
		"during solve",
		"between off",
		"hwprofile off",
		"heaptrace on",
		"synctrace on",
		"synctrace threshold 2.5",
		"iotrace on",
		"systrace on",
		"faulttrace on",
		"addrspace on",
		"pagebits clear",
		"fpetrace on",
		"mpitrace on",
		"tha deadlock",
		"openmp off",
		"java off",
		"sample manual",
		"sample period 0.05",
		"dbxsample off",
		"samplesig SIGRTMIN+2",
		"pausesig SIGUSR1,r",
		"archive copy",
		"limit 12",
		"duration 1.5-120",
		"store directory .",
		"store experiment a.er",
		"store group b.erg",
	};
	AUTO_DEINIT(buffer_deinit) struct buffer expected = { 0 };
	AUTO_DEINIT(fake_deinit) struct fake from, to;

	fake_init(&from, COLLECTOR_NO_PROCESS);
	fake_init(&to, COLLECTOR_NO_PROCESS);
	for (size_t i = 0; i < ARRAY_SIZE(lines); i++) {
		assert_int_equal(run(&from, lines[i]), DONE);
		if (!strcmp(lines[i], "hwprofile off"))
			buffer_append_string(&expected, "collector hwprofile counter (cycles)\n");
		buffer_printf(&expected, "collector %s\n", lines[i]);
	}
	assert_int_equal(run(&from, "duration 1.5s-2m"), DONE);
	settings_as_commands(&from.control.settings, replay, &to.control);

	AUTO_FREE char *shown = show(&to);
	assert_string_equal(shown, buffer_string(&expected));
}

static void assert_receive_fails(int fd, int errnum)
{
	struct packet packet;
	AUTO(error_destroy) struct error *err = channel_receive(fd, 1, &packet);

	assert_int_equal(err ? err->errnum : 0, errnum);
}

TEST(a_channel_delivers_last_words_and_rejects_junk)
{
	const char *const strings[REPLY_STRING_COUNT] = { "out\n", "", "", "/a b.er" };
	AUTO_DEINIT(packet_deinit) struct packet packet = { 0 };
	int ends[2];

	assert_int_equal(socketpair(AF_UNIX, SOCK_SEQPACKET, 0, ends), 0);
	assert_receive_fails(ends[0], ETIMEDOUT);
	assert_ok(channel_send(ends[1], PACKET_REPLY, COLLECTOR_IDLE, 1, strings));
	assert_receive_fails(ends[0], EBADMSG);

	assert_ok(channel_send(ends[0], PACKET_STOPPED, COLLECTOR_IDLE, 0, NULL));
	assert_ok(
		channel_send(ends[1], PACKET_NOTICE, COLLECTOR_IDLE, REPLY_STRING_COUNT, strings));
	close(ends[1]);
	assert_ok(channel_receive(ends[0], 0, &packet));
	assert_int_equal(packet.type, PACKET_NOTICE);
	assert_int_equal(packet.state, COLLECTOR_IDLE);
	assert_string_equal(packet.strings.items[REPLY_EXPERIMENT], "/a b.er");
	assert_receive_fails(ends[0], EPIPE);
	close(ends[0]);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(follows_the_state_table),
		cmocka_unit_test(reads_intervals),
		cmocka_unit_test(a_failure_changes_nothing),
		cmocka_unit_test(a_task_chooses_its_data_and_no_other),
		cmocka_unit_test(settings_travel_as_commands),
		cmocka_unit_test(a_channel_delivers_last_words_and_rejects_junk),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
