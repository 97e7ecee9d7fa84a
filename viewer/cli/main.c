/* dwell-viewer: `dwell` runs it for the commands that read experiments. */
#include "config.h"

#include <stdio.h>

#include "collector/base/text.h"
#include "viewer/archive/archive.h"
#include "viewer/cli/dcpi.h"
#include "viewer/cli/find_code.h"
#include "viewer/cli/gdb_reports.h"
#include "viewer/cli/label.h"
#include "viewer/cli/list_code.h"
#include "viewer/cli/manage.h"
#include "viewer/cli/src.h"
#include "viewer/cli/view.h"
#include "viewer/export/export.h"
#include "viewer/print/print.h"

static const struct {
	const char *name;
	struct error *(*run)(const char *program, int argc, char **argv);
} commands[] = {
	{ "print", print_main },
	{ "view", view_main },
	{ "src", src_main },
	{ "cp", copy_main },
	{ "mv", move_main },
	{ "rm", remove_main },
	{ "export", export_main },
	{ "archive", archive_main },
	{ "label", label_main },
	{ "find-code", find_code_main },
	{ "gdb-view", gdb_view_main },
	{ "gdb-print", gdb_print_main },
	{ "gdb-list", gdb_list_main },
	{ "dcpi", dcpi_main },
	{ "list-code", list_code_main },
};

int main(int argc, char **argv)
{
	for (size_t i = 0; argc > 1 && i < ARRAY_SIZE(commands); i++) {
		if (!text_equal(argv[1], commands[i].name))
			continue;
		AUTO_FREE char *program = xasprintf("dwell %s", commands[i].name);
		struct error *err = commands[i].run(program, argc - 1, argv + 1);
		if ((fflush(stdout) || ferror(stdout)) && !err)
			err = error_from_errno(errno, "cannot write to standard output");
		return error_report(program, err);
	}
	return error_report("dwell-viewer",
			    error_new("run 'dwell print', 'dwell view' or 'dwell export' instead"));
}
