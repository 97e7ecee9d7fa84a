/* `dwell ctl`: one `collector` subcommand, sent to a running agent. */
#include "config.h"

#include <inttypes.h>
#include <stdio.h>

#include "collector/base/file.h"
#include "collector/base/text.h"
#include "collector/cli/commands.h"
#include "collector/cli/daemon_ctl.h"
#include "collector/cli/find_agent.h"
#include "collector/cli/messages.h"
#include "collector/control/channel.h"

#define PROGRAM "dwell ctl"

enum {
	ANSWER_TIMEOUT_MS = 10000,
	CLOSE_TIMEOUT_MS = 60000, /* closing copies load objects */
};

static void print_help(FILE *out)
{
	fputs("Usage: dwell ctl {PID|EXPERIMENT} SUBCOMMAND [ARGUMENT...]\n"
	      "Runs a `collector` subcommand in a collection of dwell collect or GDB.\n"
	      "PID is that of the program, of one of its descendants, or of dwell collect.\n"
	      "\n"
	      "  status                  describe the open experiment\n"
	      "  report [N]              the N (10) hottest functions so far\n"
	      "  print COMMAND...        any report of dwell print, so far\n"
	      "  pause [thread TID]      stop recording, everything or one thread\n"
	      "  resume [thread TID]     record again\n"
	      "  sample record [NAME]    take a sample point\n"
	      "  disable                 close the experiment; the program runs on\n"
	      "  enable                  open a new one (under dwell collect)\n"
	      "  show [TOPIC]            list the settings, as the subcommands that change them\n"
	      "\n"
	      "Or: dwell ctl DATABASE SUBCOMMAND, for the `dwell daemon` that records there.\n"
	      "\n"
	      "  flush                   write the open epoch now\n"
	      "  epoch                   end it, begin another, and print that one's path\n"
	      "  status                  describe the daemon and its database\n"
	      "  quit                    end the epoch and the daemon\n"
	      "\n"
	      "Examples:\n"
	      "  dwell ctl 4242 sample record 'cache is warm'\n"
	      "  dwell ctl test.1.er profile timer 250u\n",
	      out);
}

static struct error *ask(const struct registered_agent *agent, size_t count,
			 const char *const *words, struct packet *ret)
{
	const int timeout_ms =
		text_equal(words[0], "disable") ? CLOSE_TIMEOUT_MS : ANSWER_TIMEOUT_MS;
	AUTO_CLOSE int fd = -1;
	AUTO(error_destroy) struct error *err = registry_connect(agent, &fd);

	if (!err)
		err = channel_send(fd, PACKET_COMMAND, 0, count, words);
	if (!err)
		err = channel_receive(fd, timeout_ms, ret);
	if (err && err->errnum == ETIMEDOUT)
		return error_new(
			"the agent, process %d, does not answer; if it is stopped, it runs "
			"the subcommand when it continues",
			agent->agent);
	if (err && err->errnum == EPIPE)
		return error_new("the collection ended before it could answer");
	if (!err && ret->type != PACKET_REPLY)
		return error_new("process %d is no agent of this release", agent->agent);
	return TAKE(err);
}

static const char *string_of(const struct packet *answer, enum reply_string which)
{
	return which < answer->strings.count ? answer->strings.items[which] : "";
}

static struct error *run_subcommand(const struct registered_agent *agent, size_t count,
				    const char **words)
{
	AUTO_DEINIT(packet_deinit) struct packet answer = { 0 };
	AUTO_DEINIT(reply_deinit) struct reply reply = { 0 };
	AUTO_FREE char *here = getcwd(NULL, 0);
	AUTO_FREE char *directory = NULL;

	/* The agent has a working directory of its own. */
	if (count == 3 && text_equal(words[0], "store") && text_equal(words[1], "directory"))
		words[2] = directory = path_join(here, words[2]);

	struct error *err = ask(agent, count, words, &answer);
	if (err)
		return err;

	buffer_append_string(&reply.output, string_of(&answer, REPLY_OUTPUT));
	buffer_append_string(&reply.warnings, string_of(&answer, REPLY_WARNINGS));
	messages_show(&reply, PROGRAM, STDOUT_FILENO, STDERR_FILENO);
	return *string_of(&answer, REPLY_ERROR) ? error_new("%s", string_of(&answer, REPLY_ERROR))
						: NULL;
}

/* The first command may come without its dash. */
static int run_print(const struct registered_agent *agent, size_t count, const char **words)
{
	AUTO_DEINIT(packet_deinit) struct packet answer = { 0 };
	/* Any subcommand puts the data on disk. */
	struct error *err = count ? ask(agent, 1, (const char *[]){ "status" }, &answer)
				  : error_new("usage: print COMMAND [ARGUMENT...]");

	if (err)
		return error_report(PROGRAM, err);
	if (!*string_of(&answer, REPLY_EXPERIMENT))
		return error_report(PROGRAM, error_new("nothing has been recorded yet"));

	AUTO_FREE char *first = xasprintf("-%s", words[0] + (words[0][0] == '-'));
	AUTO_FREE const char **arguments = xcalloc(count + 2, sizeof(*arguments));
	arguments[0] = "print";
	arguments[1] = string_of(&answer, REPLY_EXPERIMENT);
	for (size_t i = 0; i < count; i++)
		arguments[i + 2] = i ? words[i] : first;
	return viewer_main((int)count + 2, (char **)arguments);
}

static int run_report(const struct registered_agent *agent, size_t count, const char **words)
{
	uint64_t functions;
	struct error *err = control_parse_report(count, words, &functions);

	if (err)
		return error_report(PROGRAM, err);

	/* <Total> takes a row. */
	AUTO_FREE char *rows = xasprintf("%" PRIu64, functions + 1);
	return run_print(agent, 3, (const char *[]){ "-limit", rows, "-functions" });
}

int ctl_main(int argc, char **argv)
{
	if (argc == 2 && (text_equal(argv[1], "--help") || text_equal(argv[1], "-h"))) {
		print_help(stdout);
		return EXIT_SUCCESS;
	}
	if (argc < 3) {
		print_help(stderr);
		return EXIT_USAGE;
	}

	/* A line of `show` can be given back as it is. */
	const int first = argc > 3 && text_equal(argv[2], "collector") ? 3 : 2;
	const char **words = (const char **)argv + first;
	const size_t count = (size_t)(argc - first);
	if (daemon_ctl_is_meant(argv[1], words[0]))
		return error_report(PROGRAM, daemon_ctl(argv[1], count, words));

	struct registered_agent agent;
	struct error *err = find_agent(argv[1], &agent);
	if (err)
		return error_report(PROGRAM, err);
	if (text_equal(words[0], "report"))
		return run_report(&agent, count - 1, words + 1);
	if (text_equal(words[0], "print"))
		return run_print(&agent, count - 1, words + 1);
	return error_report(PROGRAM, run_subcommand(&agent, count, words));
}
