#include "config.h"

#include "viewer/cli/dcpi.h"

#include "collector/base/text.h"
#include "viewer/print/commands.h"
#include "viewer/print/defaults.h"
#include "viewer/print/flat.h"
#include "viewer/reader/epochs.h"
#include "viewer/reader/progress.h"
#include "viewer/views/layout.h"

struct job {
	const struct tool *tool;
	struct printer printer;
	const char *database, *event;
	text_list epochs, operands, flags;
	VECTOR(struct call) settings;
	epoch_list paths;
};

struct tool {
	const char *name, *synopsis, *summary;
	const char *flags; /* its own options that take no value, each between blanks */
	struct error *(*run)(struct job *job);
};

/* Options with a value that are a setting of `dwell print`. */
static const char *const settings[][2] = {
	{ "-keep", "keep" },	   { "-n", "limit" },	      { "-label", "filters" },
	{ "-filter", "filters" },  { "-metrics", "metrics" }, { "-printmode", "printmode" },
	{ "-compare", "compare" },
};

static void job_deinit(struct job *job)
{
	vector_deinit(&job->epochs);
	vector_deinit(&job->operands);
	vector_deinit(&job->flags);
	vector_deinit(&job->settings);
	epochs_deinit(&job->paths);
}

static bool has_flag(const struct job *job, const char *name)
{
	vector_for_each (flag, &job->flags)
		if (text_equal(*flag, name))
			return true;
	return false;
}

static struct error *run_command(struct job *job, const char *name, const char *word)
{
	struct call call = { .words = { word } };

	return command_find(name, &call.command) ?: command_run(&job->printer, &call);
}

/* For a script: neither titles, nor <Total>, nor the footer. */
static void print_bare(struct printer *printer, const struct table *table)
{
	AUTO_DEINIT(layout_deinit) struct layout layout = layout_of(table);
	AUTO_DEINIT(buffer_deinit) struct buffer line = { 0 };
	FILE *out = printer_begin_report(printer);

	for (size_t i = 1; i < table->rows.count; i++) {
		layout_cells(&layout, i, &line);
		fprintf(out, "%s%s\n", buffer_string(&line), table->rows.items[i].name);
	}
}

static struct error *print_flat(struct job *job, enum flat_kind kind, const char *report)
{
	AUTO_DEINIT(table_deinit) struct table table = { 0 };
	struct printer *printer = &job->printer;
	struct error *err = NULL;

	for (size_t i = 0; !err && i < job->operands.count; i++)
		err = flat_add_place(printer, job->operands.items[i]);
	if (err || (err = flat_table(printer, kind, &table)))
		return err;
	printer->command = report;
	if (has_flag(job, "-no_header") && printer->mode == PRINT_TEXT)
		print_bare(printer, &table);
	else
		printer_table(printer, &table);
	return NULL;
}

static struct error *run_prof(struct job *job)
{
	return has_flag(job, "-i") ? print_flat(job, FLAT_IMAGES, "images")
				   : print_flat(job, FLAT_PROCEDURES, "procedures");
}

static struct error *run_cat(struct job *job)
{
	return print_flat(job, FLAT_ADDRESSES, "rawcounts");
}

/* From `PROCEDURE [IMAGE]`. */
static struct error *join_place(const struct job *job, char **ret)
{
	const char *const *words = job->operands.items;

	if (job->operands.count < 1 || job->operands.count > 2)
		return error_new("usage: %s %s", job->tool->name, job->tool->synopsis);
	*ret = job->operands.count == 2 ? xasprintf("%s:%s", words[1], words[0])
					: xstrdup(words[0]);
	return NULL;
}

static struct error *run_list(struct job *job)
{
	const bool is_bare = has_flag(job, "-asm");
	const enum listing_form form = has_flag(job, "-source")		   ? FORM_SOURCE
				       : is_bare || has_flag(job, "-both") ? FORM_ASSEMBLY
									   : FORM_BEST;
	AUTO_FREE char *place = NULL;
	struct error *err = join_place(job, &place);

	if (err || (is_bare && (err = run_command(job, "dcc", "nosrc"))))
		return err;
	job->printer.command = "listing";
	return flat_list(&job->printer, place, form);
}

static const struct tool tools[] = {
	{ "dcpiprof", "[-i] [-keep PERCENT] [-no_header] [PLACE...]",
	  "Samples by procedure, or with -i by image.", " -i -no_header ", run_prof },
	{ "dcpilist", "[-best|-source|-asm|-both] PROCEDURE|0xFROM-0xTO [IMAGE]",
	  "A procedure's source or code, with the samples of each line.",
	  " -best -source -asm -both -order ", run_list },
	{ "dcpicat", "[-no_header] [PLACE...]", "The samples at each address.", " -no_header ",
	  run_cat },
};

static void print_help(const struct tool *tool)
{
	printf("Usage: %s [OPTION...] %s\n%s\n\n"
	       "  -db DIR          the database, or one experiment (default: $DCPIDB)\n"
	       "  -epoch CHOICE    " EPOCH_CHOICES "\n"
	       "                   (default: latest). Given twice, the two are compared\n"
	       "  -s METRIC        sort by this metric\n"
	       "  -n ROWS          at most so many rows\n"
	       "  -label NAME      only the samples under this label\n"
	       "  -filter, -metrics, -compare, -printmode VALUE: as in dwell print\n"
	       "\nA PLACE is " PLACE_SYNOPSIS ".\n",
	       tool->name, tool->synopsis, tool->summary);
}

static struct error *take_option(struct job *job, const char *option, const char *value)
{
	const char **slot = text_equal(option, "-db")  ? &job->database
			    : text_equal(option, "-s") ? &job->event
						       : NULL;
	struct call call = { .words = { value } };
	struct error *err = NULL;

	for (size_t i = 0; i < ARRAY_SIZE(settings); i++)
		if (text_equal(option, settings[i][0]))
			err = command_find(settings[i][1], &call.command);
	if (err || (!slot && !call.command && !text_equal(option, "-epoch")))
		return err ?: error_new("unknown option %s; try -help", option);
	if (!value)
		return error_new("%s needs a value", option);
	if (slot)
		*slot = value;
	else if (call.command)
		vector_push(&job->settings, call);
	else
		vector_push(&job->epochs, value);
	return NULL;
}

static struct error *parse(struct job *job, char **words)
{
	struct error *err = NULL;

	for (; *words && !err; words++) {
		const char *option = *words + text_starts_with(*words, "--");
		AUTO_FREE char *spaced = xasprintf(" %s ", option);

		if (**words != '-')
			vector_push(&job->operands, *words);
		else if (strstr(job->tool->flags, spaced) || strstr(" -help -h ", spaced))
			vector_push(&job->flags, option);
		else if (!(err = take_option(job, option, words[1])))
			words++;
	}
	return err;
}

static struct error *open_epochs(struct job *job)
{
	const char *database = job->database ?: getenv("DCPIDB");
	text_list paths = { 0 };

	if (!database || !*database)
		return error_new("no database: give -db DIR, or set DCPIDB");
	/* What is no database as a whole is an experiment, or has its own choice of epochs. */
	if (!job->epochs.count && epochs_are_named(database) && !access(database, F_OK))
		vector_push(&job->epochs, "latest");
	if (!job->epochs.count)
		vector_push(&job->paths, xstrdup(database));
	else if (access(database, R_OK))
		return error_from_errno(errno, "cannot open the database %s", database);
	vector_for_each (epoch, &job->epochs)
		vector_push(&job->paths, xasprintf("%s@%s", database, *epoch));
	vector_for_each (path, &job->paths)
		vector_push(&paths, *path);

	struct error *err = defaults_open(&job->printer, &paths);
	vector_deinit(&paths);
	return err;
}

/* The clock stands in for a cycle counter. */
static struct error *sort_by_event(struct job *job)
{
	const struct session *session = job->printer.model->session;
	const bool wants_clock =
		text_equal(job->event, "cycles") && session_find_metric(session, "cycles") < 0;
	const char *name = wants_clock ? "totalcpu" : job->event;
	const int metric = session_find_metric(session, name);
	struct model *model = job->printer.model;

	if (metric < 0)
		return session_unknown_metric(session, name);
	for (model->sort = 0; model->sort < model->measures.count; model->sort++)
		if (model->measures.items[model->sort].metric == (size_t)metric)
			return NULL;
	vector_push(&model->measures,
		    (struct measure){ (size_t)metric, FLAVOR_EXCLUSIVE, true, true });
	model_complete_ratios(model);
	return NULL;
}

static struct error *run(struct job *job)
{
	struct error *err = open_epochs(job);

	job->printer.hides_echoes = true;
	if (!err && job->epochs.count > 1)
		err = run_command(job, "compare", "delta");
	for (size_t i = 0; !err && i < job->settings.count; i++)
		err = command_run(&job->printer, &job->settings.items[i]);
	if (!err && job->event)
		err = sort_by_event(job);
	return err ?: job->tool->run(job);
}

static struct error *find_tool(const char *name, const struct tool **ret)
{
	AUTO_DEINIT(buffer_deinit) struct buffer known = { 0 };

	for (size_t i = 0; i < ARRAY_SIZE(tools); i++) {
		*ret = &tools[i];
		if (name && text_equal(name, tools[i].name))
			return NULL;
		buffer_printf(&known, " %s", tools[i].name);
	}
	return error_new("give one of:%s", buffer_string(&known));
}

struct error *dcpi_main(const char *program UNUSED, int argc, char **argv)
{
	AUTO_DEINIT(job_deinit) struct job job = { .printer = { .out = stdout } };
	struct error *err = find_tool(argc > 1 ? argv[1] : NULL, &job.tool);

	if (err)
		return err;
	job.printer.program = job.tool->name;
	progress_begin();
	if (!(err = parse(&job, argv + 2)) && (has_flag(&job, "-help") || has_flag(&job, "-h")))
		print_help(job.tool);
	else
		printer_fail(&job.printer, err ?: run(&job));
	return printer_finish(&job.printer);
}
