#include "config.h"

#include "viewer/cli/view.h"

#include "collector/base/text.h"
#include "viewer/cli/view_host.h"
#include "viewer/print/defaults.h"
#include "viewer/reader/progress.h"
#include "viewer/tui/tui.h"

static void print_help(void)
{
	puts("Usage: dwell view [--tha] [experiment or group...]\n"
	     "Browse experiments in the terminal. With none named, the newest in the current\n"
	     "directory is used. Press ? for the keys, v for the views and q to quit. Without\n"
	     "a terminal, the overview and the top functions are printed instead.\n"
	     "\n"
	     "  --tha     take the tabs from `rtabs` in .er.rc, not from `tabs`\n"
	     "\nExamples:\n"
	     "  dwell view\n"
	     "  dwell view test.1.er test.2.er");
}

static struct error *show(struct printer *printer, enum tab_set tabs)
{
	struct view_host host = view_host_of(printer, tabs);

	if (tui_run(&host.host)) {
		printer->failures = 0; /* they were shown on the screen */
		return NULL;
	}
	if (isatty(STDOUT_FILENO))
		fprintf(stderr, "%s: %s, so here is the text report\n", printer->program,
			isatty(STDIN_FILENO) ? "TERM names no terminal that can show a screen"
					     : "standard input is not a terminal");
	return printer_top_functions(printer, true);
}

static struct error *run(const char *program, const text_list *paths, enum tab_set tabs)
{
	struct printer printer = { .program = program, .out = stdout };

	progress_begin();
	printer_fail(&printer, defaults_open(&printer, paths) ?: show(&printer, tabs));
	return printer_finish(&printer);
}

struct error *view_main(const char *program, int argc, char **argv)
{
	text_list paths = { 0 };
	bool only_paths = false, wants_help = false;
	enum tab_set tabs = TABS_USUAL;
	struct error *err = NULL;

	for (int i = 1; !err && i < argc; i++) {
		if (only_paths || argv[i][0] != '-')
			vector_push(&paths, argv[i]);
		else if (text_equal(argv[i], "--"))
			only_paths = true;
		else if (text_equal(argv[i], "--tha"))
			tabs = TABS_THREADS;
		else if (text_equal(argv[i], "--help") || text_equal(argv[i], "-h"))
			wants_help = true;
		else
			err = error_new("unknown option %s; try --help", argv[i]);
	}
	if (!err && wants_help)
		print_help();
	else if (!err)
		err = run(program, &paths, tabs);
	vector_deinit(&paths);
	return err;
}
