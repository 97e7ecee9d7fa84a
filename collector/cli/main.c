#include "config.h"

#include <stdio.h>
#include <string.h>

#include "collector/base/alloc.h"
#include "collector/base/error.h"
#include "collector/base/file.h"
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
	{ "gdb-deadlocks", gdb_deadlocks_main, NULL },
	{ "gdb-during", gdb_during_main, NULL },
	{ "gdb-launch", gdb_launch_main, NULL },
	{ "gdb-tracepoints", gdb_tracepoints_main, NULL },
	{ "collect", collect_main, "record a program without a debugger" },
	{ "kernel", kernel_main, "profile the kernel on every CPU, for a time or under a load" },
	{ "daemon", daemon_main, "profile the machine continuously, into a database of epochs" },
	{ "ctl", ctl_main, "control a running collection or daemon from another shell" },
	{ "dcpictl", dcpictl_main, NULL },
	{ "view", viewer_main, "browse an experiment in the terminal" },
	{ "view-collect", view_collect_main, NULL },
	{ "gdb-view", viewer_main, NULL },
	{ "gdb-print", viewer_main, NULL },
	{ "gdb-list", viewer_main, NULL },
	{ "dcpi", viewer_main, NULL },
	{ "print", viewer_main, "print reports as text" },
	{ "src", viewer_main, "list a program's source or code, without an experiment" },
	{ "export", viewer_main, "write an experiment in another tool's format" },
	{ "import", import_main, "make an experiment of folded stacks or a callgrind file" },
	{ "label", viewer_main, "name a stretch of time in an experiment, for filters" },
	{ "cp", viewer_main, "copy experiments" },
	{ "mv", viewer_main, "move experiments" },
	{ "rm", viewer_main, "remove experiments and groups" },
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

/* The command that a link to `dwell` stands for, by its name in Studio or DCPI; or NULL. */
static const char *studio_command(const char *name)
{
	static const char *const others[][2] = {
		{ "collect", "collect" }, { "analyzer", "view" }, { "dbx", "gdb" },
		{ "dcpictl", "dcpictl" }, { "dcpid", "daemon" },  { "tha", "view" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(others); i++)
		if (text_equal(name, others[i][0]))
			return others[i][1];
	if (text_starts_with(name, "dcpi"))
		return "dcpi";
	return text_starts_with(name, "er_") ? name + strlen("er_") : NULL;
}

static int run_as_studio(const char *name, const char *command, int argc, char **argv)
{
	AUTO_FREE char **words = xcalloc((size_t)argc + 2, sizeof(*words));
	int count = 0;

	words[count++] = (char *)command;
	/* er_export knows one format, and takes no name for it. */
	if (text_equal(command, "export") && argc > 1 && argv[1][0] != '-')
		words[count++] = "raw";
	if (text_equal(command, "dcpi"))
		words[count++] = (char *)name;
	if (text_equal(name, "tha"))
		words[count++] = "--tha";
	for (int i = 1; i < argc; i++)
		words[count++] = argv[i];
	return run(count, words);
}

int main(int argc, char **argv)
{
	const char *command = argc ? studio_command(path_base(argv[0])) : NULL;

	if (command)
		return run_as_studio(path_base(argv[0]), command, argc, argv);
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
