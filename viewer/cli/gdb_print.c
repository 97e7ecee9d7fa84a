#include "config.h"

#include "viewer/cli/gdb_reports.h"

#include "viewer/print/line.h"
#include "viewer/print/print.h"

#define PROGRAM "dwell print"

struct error *gdb_print_main(const char *program UNUSED, int argc, char **argv)
{
	struct call call = { 0 };
	struct error *err =
		argc == 3 ? line_parse(argv[2], &call) : error_new("only GDB runs this");

	if (err || !call.command) {
		error_report(PROGRAM, err ?: error_new("a command is missing"));
		return error_new("%s", "");
	}

	/* As an option, so that a setting alone gives the usual report. */
	AUTO_FREE char *option = xasprintf("-%s", call.command->name);
	const char *words[] = { "print", argv[1], option, call.words[0], call.words[1], NULL };
	return print_main(PROGRAM, 3 + !!call.words[0] + !!call.words[1], (char **)words);
}
