#include "config.h"

#include <stdio.h>

#include "collector/base/error.h"
#include "collector/base/text.h"
#include "collector/cli/commands.h"

struct command {
	const char *name;
	int (*run)(int argc, char **argv);
	const char *summary; /* NULL for one that only Dwell itself runs */
};

static const struct command commands[] = {
	{ "gdb", gdb_main, "run GDB with the `collector` commands" },
	{ "gdb-agent", gdb_agent_main, NULL },
	{ "gdb-launch", gdb_launch_main, NULL },
	{ "collect", collect_main, "record a program without a debugger" },
	{ "ctl", ctl_main, "control a running collection from another shell" },
	{ "view", viewer_main, "browse an experiment in the terminal" },
	{ "print", viewer_main, "print reports as text" },
	{ "export", viewer_main, "write an experiment in another tool's format" },
	{ "archive", viewer_main, "copy binaries, debug files and sources into an experiment" },
	{ "doctor", doctor_main, "show what this machine allows, and how to allow more" },
	{ "agent", agent_main, NULL },
};

static void print_usage(FILE *out)
{
	fputs("Usage: dwell COMMAND [ARGUMENT...]\n"
	      "Shows where a program spends its time.\n\n",
	      out);
	for (size_t i = 0; i < ARRAY_SIZE(commands); i++)
		if (commands[i].summary)
			fprintf(out, "  %-9s%s\n", commands[i].name, commands[i].summary);
	fputs("\n`dwell COMMAND --help` tells more. To begin:\n"
	      "  dwell collect ./program && dwell view\n",
	      out);
}

static int run(int argc, char **argv)
{
	for (size_t i = 0; i < ARRAY_SIZE(commands); i++)
		if (text_equal(argv[0], commands[i].name))
			return commands[i].run(argc, argv);
	error_report("dwell", error_new("unknown command '%s'; see `dwell --help`", argv[0]));
	return EXIT_USAGE;
}

int main(int argc, char **argv)
{
	if (argc < 2) {
		print_usage(stderr);
		return EXIT_USAGE;
	}
	if (text_equal(argv[1], "help") && argc > 2)
		return run(2, (char *[]){ argv[2], "--help", NULL });
	if (text_equal(argv[1], "help") || text_equal(argv[1], "--help") ||
	    text_equal(argv[1], "-h")) {
		print_usage(stdout);
		return EXIT_SUCCESS;
	}
	if (text_equal(argv[1], "--version") || text_equal(argv[1], "-V")) {
		puts(PACKAGE_STRING);
		return EXIT_SUCCESS;
	}
	return run(argc - 1, argv + 1);
}
