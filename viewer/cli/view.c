#include "config.h"

#include "viewer/cli/view.h"

#include "collector/base/text.h"
#include "viewer/print/printer.h"
#include "viewer/tui/tui.h"

static void print_help(void)
{
	puts("Usage: dwell view [experiment or group...]\n"
	     "Browse the functions of experiments, summed, and their callers and callees. With\n"
	     "none named, the newest in the current directory is used. Press ? for the keys and\n"
	     "q to quit. Without a terminal, the top functions are printed instead.\n"
	     "\nExamples:\n"
	     "  dwell view\n"
	     "  dwell view test.1.er test.2.er");
}

static struct error *run(const char *program, const text_list *paths)
{
	AUTO(model_destroy) struct model *model = NULL;
	struct error *err;

	if ((err = model_open(paths, &model)) || (err = model_load_profile(model)))
		return err;
	/* A reload must read the same experiment, even if a newer one has appeared. */
	AUTO_FREE char *first = xstrdup(model->session->experiments.items[0]->path);
	const text_list newest = { (const char *[]){ first }, 1, 1 };
	if (!tui_run(&model, paths->count ? paths : &newest)) {
		if (isatty(STDOUT_FILENO))
			fprintf(stderr, "%s: %s, so here is the text report\n", program,
				isatty(STDIN_FILENO)
					? "TERM names no terminal that can show a screen"
					: "standard input is not a terminal");
		err = printer_top_functions(&(struct printer){ .model = model, .out = stdout },
					    false);
		fflush(stdout);
	}
	return err ? err : session_report_problems(model->session, program);
}

struct error *view_main(const char *program, int argc, char **argv)
{
	text_list paths = { 0 };
	bool only_paths = false, wants_help = false;
	struct error *err = NULL;

	for (int i = 1; !err && i < argc; i++) {
		if (only_paths || argv[i][0] != '-')
			vector_push(&paths, argv[i]);
		else if (text_equal(argv[i], "--"))
			only_paths = true;
		else if (text_equal(argv[i], "--help") || text_equal(argv[i], "-h"))
			wants_help = true;
		else
			err = error_new("unknown option %s; try --help", argv[i]);
	}
	if (!err && wants_help)
		print_help();
	else if (!err)
		err = run(program, &paths);
	vector_deinit(&paths);
	return err;
}
