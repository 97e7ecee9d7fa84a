#include "config.h"

#include "viewer/cli/view.h"

#include <sys/wait.h>

#include "collector/base/text.h"
#include "viewer/cli/recording.h"
#include "viewer/cli/view_host.h"
#include "viewer/print/defaults.h"
#include "viewer/reader/progress.h"
#include "viewer/tui/tui.h"

enum {
	EXIT_USAGE = 2 /* as `dwell collect` has it */
};

struct viewing {
	const char *program;
	enum tab_set tabs;
	const char *breakpoint_file;
	struct recording recording;
};

static void print_help(void)
{
	puts("Usage: dwell view [--tha] [experiment or group...]\n"
	     "       dwell view [--tha] -P PID [option of dwell collect...]\n"
	     "Browse experiments in the terminal. With none named, the newest in the current\n"
	     "directory is used. Press ? for the keys, v for the views and q to quit. Without\n"
	     "a terminal, the overview and the top functions are printed instead.\n"
	     "An experiment that is still being recorded is followed. A database opens as its\n"
	     "epochs: all, or DB@latest, DB@20260301, DB@FIRST..LAST.\n"
	     "\n"
	     "  -P PID    record a running process until you quit, and keep the experiment\n"
	     "  --tha     open on races and deadlocks, or on the `rtabs` of .er.rc\n"
	     "\nExamples:\n"
	     "  dwell view\n"
	     "  dwell view test.1.er test.2.er\n"
	     "  dwell view -P 4242 -H on");
}

/* A report at once would be empty. */
static struct error *record_unseen(struct printer *printer, struct recording *recording)
{
	fprintf(stderr,
		"%s: there is no screen, so a report follows the recording; Ctrl-C ends it\n",
		printer->program);
	recording_await_end(recording);
	printer_fail(printer, recording_finish(recording));
	return workspace_reload(printer);
}

static struct error *show(struct printer *printer, struct viewing *viewing)
{
	struct view_host host = view_host_of(printer, viewing->tabs);

	host.host.breakpoint_file = viewing->breakpoint_file;
	if (tui_run(&host.host)) {
		printer->failures = 0; /* they were shown on the screen */
		return NULL;
	}
	if (viewing->recording.pid)
		return record_unseen(printer, &viewing->recording)
			       ?: printer_top_functions(printer, true);
	if (isatty(STDOUT_FILENO))
		fprintf(stderr, "%s: %s, so here is the text report\n", printer->program,
			isatty(STDIN_FILENO) ? "TERM names no terminal that can show a screen"
					     : "standard input is not a terminal");
	return printer_top_functions(printer, true);
}

static struct error *run(struct viewing *viewing, const text_list *paths)
{
	struct printer printer = { .program = viewing->program, .out = stdout };

	progress_begin();
	printer_fail(&printer, defaults_open(&printer, paths) ?: show(&printer, viewing));
	return printer_finish(&printer);
}

static struct error *run_attached(struct viewing *viewing, const text_list *options)
{
	struct recording *recording = &viewing->recording;
	struct error *err = recording_start(options, recording);
	AUTO_FREE char *experiment = recording->experiment;

	if (experiment)
		err = run(viewing, &(text_list){ (const char *[]){ experiment }, 1, 1 });

	AUTO(error_destroy) struct error *failure = recording_finish(recording);
	return err ?: TAKE(failure);
}

static bool asks_to_attach(int argc, char **argv)
{
	for (int i = 1; i < argc && !text_equal(argv[i], "--"); i++)
		if (text_starts_with(argv[i], "-P"))
			return true;
	return false;
}

struct error *view_main(const char *program, int argc, char **argv)
{
	struct viewing viewing = { program, TABS_USUAL, NULL, { 0 } };
	const bool attaches = asks_to_attach(argc, argv);
	text_list words = { 0 };
	bool only_paths = false, wants_help = false;
	struct error *err = NULL;

	for (int i = 1; !err && i < argc; i++) {
		if (!only_paths && text_equal(argv[i], "--tha"))
			viewing.tabs = TABS_THREADS;
		else if (!only_paths &&
			 (text_equal(argv[i], "--help") || text_equal(argv[i], "-h")))
			wants_help = true;
		else if (only_paths || attaches || argv[i][0] != '-')
			vector_push(&words, argv[i]);
		else if (!(only_paths = text_equal(argv[i], "--")))
			err = error_new("unknown option %s; try --help", argv[i]);
	}
	if (!err && wants_help)
		print_help();
	else if (!err)
		err = attaches ? run_attached(&viewing, &words) : run(&viewing, &words);
	vector_deinit(&words);
	if (WEXITSTATUS(viewing.recording.status) == EXIT_USAGE) {
		error_report(program, err);
		exit(EXIT_USAGE);
	}
	return err;
}

struct error *gdb_view_main(const char *program UNUSED, int argc, char **argv)
{
	if (argc != 3)
		return error_new("only GDB runs this");
	return run(&(struct viewing){ "dwell view", TABS_USUAL, argv[2], { 0 } },
		   &(text_list){ (const char *[]){ argv[1] }, 1, 1 });
}
