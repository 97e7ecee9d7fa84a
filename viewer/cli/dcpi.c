#include "config.h"

#include "viewer/cli/dcpi.h"

#include "collector/base/text.h"
#include "viewer/cli/postscript.h"
#include "viewer/print/commands.h"
#include "viewer/print/defaults.h"
#include "viewer/print/flat.h"
#include "viewer/print/resolve.h"
#include "viewer/print/stalls.h"
#include "viewer/reader/epochs.h"
#include "viewer/reader/progress.h"
#include "viewer/views/layout.h"

struct job {
	const struct tool *tool;
	struct printer printer;
	const char *database, *event, *stall;
	text_list epochs, counts, operands, flags;
	size_t sets; /* of dcpidiff, begun so far */
	unsigned quantities;
	bool has_sides, has_counts;
	VECTOR(struct call) settings;
	epoch_list paths;
};

struct tool {
	const char *name, *synopsis, *summary;
	const char *flags; /* its own options that take no value, each between blanks */
	struct error *(*run)(struct job *job);
	bool needs_counts;
};

/* Options with a value that are a setting of `dwell print`. */
static const char *const settings[][2] = {
	{ "-keep", "keep" },	   { "-n", "limit" },	      { "-label", "filters" },
	{ "-filter", "filters" },  { "-metrics", "metrics" }, { "-printmode", "printmode" },
	{ "-compare", "compare" }, { "-cutoff", "cutoff" },   { "-clockrate", "clockrate" },
};

/* What dcpidiff's -compare takes beside the modes of `dwell print`. */
static const struct {
	const char *name;
	unsigned quantities;
} comparables[] = {
	{ "cpi", 1 << QUANTITY_CPI },
	{ "frequency", 1 << QUANTITY_EXECUTIONS },
	{ "stalls", 1 << QUANTITY_STALLS },
	{ "static_stalls", 1 << QUANTITY_STATIC_STALLS },
	{ "dynamic_stalls", 1 << QUANTITY_DYNAMIC_STALLS },
	{ "all", (1 << QUANTITY_COUNT) - 1 },
};

enum {
	TOP_STALLS = 100,
};

static void job_deinit(struct job *job)
{
	vector_deinit(&job->epochs);
	vector_deinit(&job->counts);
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

static bool has_setting(const struct job *job, const char *name)
{
	vector_for_each (setting, &job->settings)
		if (text_equal(setting->command->name, name))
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

static struct error *add_places(struct job *job)
{
	struct error *err = NULL;

	for (size_t i = 0; !err && i < job->operands.count; i++)
		err = flat_add_place(&job->printer, job->operands.items[i]);
	return err;
}

static struct error *print_flat(struct job *job, enum flat_kind kind, const char *report)
{
	AUTO_DEINIT(table_deinit) struct table table = { 0 };
	struct printer *printer = &job->printer;
	struct error *err = add_places(job);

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
	const enum listing_form form = has_flag(job, "-order")		   ? FORM_PATHS
				       : has_flag(job, "-source")	   ? FORM_SOURCE
				       : is_bare || has_flag(job, "-both") ? FORM_ASSEMBLY
									   : FORM_BEST;
	AUTO_FREE char *place = NULL;
	struct error *err = join_place(job, &place);

	if (!err && form == FORM_PATHS && has_flag(job, "-source"))
		return error_new("-order lists instructions, so it does not go with -source");
	if (err || (is_bare && (err = run_command(job, "dcc", "nosrc"))))
		return err;
	/* Frequency and CPI take the place of the counts' many metrics. */
	if (job->has_counts && !job->event && !has_setting(job, "metrics"))
		job->printer.model->measures.count =
			MIN(job->printer.model->measures.count, (size_t)1);
	job->printer.command = "listing";
	return flat_list(&job->printer, place, form);
}

static struct error *find_procedure(struct printer *printer, const char *const words[2],
				    function_id *ret)
{
	if (!words[1])
		return resolve_latest_function(printer->model, words[0], NULL, ret);
	AUTO_FREE char *place = xasprintf("%s:%s", words[1], words[0]);
	return flat_find_function(printer, place, ret);
}

/* Of several images the last names the procedure; the other sets have theirs by its name. */
static struct error *print_blocks(struct job *job, enum block_form form)
{
	const size_t count = job->operands.count;

	if (!count || count > 1 + MAX(job->sets, (size_t)1))
		return error_new("usage: %s %s", job->tool->name, job->tool->synopsis);
	const char *const words[] = { job->operands.items[0],
				      count > 1 ? vector_last(&job->operands) : NULL };
	job->printer.command = form == BLOCKS_LINES ? "block_lines" : "blocks";
	return stalls_print_blocks(&job->printer, find_procedure, words, form, job->quantities);
}

static struct error *run_calc(struct job *job)
{
	return print_blocks(job, has_flag(job, "-lines") ? BLOCKS_LINES : BLOCKS_LIST);
}

static struct error *run_diff(struct job *job)
{
	if (!studies_are_compared(job->printer.model))
		return error_new("there is only one set to compare: give -set or -epoch twice");
	job->quantities = job->quantities ?: 1 << QUANTITY_CPI;
	return run_calc(job);
}

static struct error *run_postscript(struct job *job)
{
	if (has_flag(job, "-dot"))
		return print_blocks(job, BLOCKS_GRAPH);
	FILE *graph = tmpfile();
	if (!graph)
		return error_from_errno(errno, "cannot make a temporary file");
	job->printer.out = graph;
	struct error *err = print_blocks(job, BLOCKS_GRAPH) ?: postscript_from_dot(graph);
	job->printer.out = stdout;
	fclose(graph);
	return err;
}

static struct error *run_top(struct job *job)
{
	struct error *err = add_places(job);

	if (!has_setting(job, "limit"))
		job->printer.limit = TOP_STALLS;
	return err ?: run_command(job, "topstalls", NULL);
}

static struct error *run_split(struct job *job)
{
	return add_places(job)
		       ?: run_command(job, job->stall ? "stall_functions" : "whatcg", job->stall);
}

static const struct tool tools[] = {
	{ "dcpiprof", "[-i] [-keep PERCENT] [-no_header] [PLACE...]",
	  "Samples by procedure, or with -i by image.", " -i -no_header ", run_prof, false },
	{ "dcpilist", "[-best|-source|-asm|-both] [-order] PROCEDURE|0xFROM-0xTO [IMAGE]",
	  "A procedure's source or code, with the samples of each line.",
	  " -best -source -asm -both -order ", run_list, false },
	{ "dcpicat", "[-no_header] [PLACE...]", "The samples at each address.", " -no_header ",
	  run_cat, false },
	{ "dcpicalc", "[-cutoff PERCENT] [-lines] PROCEDURE [IMAGE]",
	  "A procedure's basic blocks, with frequencies, CPI and the causes of stalls.", " -lines ",
	  run_calc, true },
	{ "dcpi2ps", "[-cutoff PERCENT] [-dot] PROCEDURE [IMAGE] >FILE",
	  "Those blocks as a graph in PostScript, drawn by Graphviz; or as its DOT.", " -dot ",
	  run_postscript, true },
	{ "dcpitopstalls", "[PLACE...]",
	  "The 100 instructions that stall most, with the likely cause.", "", run_top, true },
	{ "dcpiwhatcg", "[-stall CAUSE] [PLACE...]",
	  "The cycles by cause, or the procedures by one cause.", "", run_split, true },
	{ "dcpidiff",
	  "[-compare WHAT] [-lines] PROCEDURE -set [OPTION...] [IMAGE] -set [OPTION...] [IMAGE]",
	  "A procedure in two sets by block, or by line. Each set has its own -db, -epoch and -counts.\n"
	  "WHAT is cpi, frequency, stalls, static_stalls, dynamic_stalls or all.",
	  " -lines -set ", run_diff, true },
};

static void print_help(const struct tool *tool)
{
	printf("Usage: %s [OPTION...] %s\n%s\n\n"
	       "  -db DIR          the database, or one experiment (default: $DCPIDB)\n"
	       "  -epoch CHOICE    " EPOCH_CHOICES "\n"
	       "                   (default: latest). Given twice, the two are compared\n"
	       "  -counts NAME.er  a count experiment of the same build and work, for stalls and CPI\n"
	       "  -s METRIC        sort by this metric\n"
	       "  -n ROWS          at most so many rows\n"
	       "  -label NAME      only the samples under this label\n"
	       "  -filter, -metrics, -compare, -printmode, -clockrate VALUE: as in dwell print\n"
	       "\nA PLACE is " PLACE_SYNOPSIS ".\n",
	       tool->name, tool->synopsis, tool->summary);
}

static bool take_comparable(struct job *job, const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(comparables); i++) {
		if (text_equal(name, comparables[i].name)) {
			job->quantities |= comparables[i].quantities;
			return true;
		}
	}
	return false;
}

/* Turn the options so far into paths. Only the database carries over to another set. */
static struct error *end_set(struct job *job)
{
	const char *database = job->database ?: getenv("DCPIDB");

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
	vector_for_each (counts, &job->counts)
		vector_push(&job->paths, xstrdup(*counts));
	job->has_sides |= job->epochs.count > 1 || job->sets > 1;
	job->has_counts |= job->counts.count > 0;
	job->epochs.count = job->counts.count = 0;
	return NULL;
}

static struct error *take_option(struct job *job, const char *option, const char *value)
{
	const char **slot = text_equal(option, "-db")  ? &job->database
			    : text_equal(option, "-s") ? &job->event
			    : text_equal(option, "-stall") && job->tool->run == run_split
				    ? &job->stall
				    : NULL;
	text_list *list = text_equal(option, "-epoch")	  ? &job->epochs
			  : text_equal(option, "-counts") ? &job->counts
							  : NULL;
	struct call call = { .words = { value } };
	struct error *err = NULL;

	if (value && job->tool->run == run_diff && text_equal(option, "-compare") &&
	    take_comparable(job, value))
		return NULL;
	for (size_t i = 0; i < ARRAY_SIZE(settings); i++)
		if (text_equal(option, settings[i][0]))
			err = command_find(settings[i][1], &call.command);
	if (err || (!slot && !call.command && !list))
		return err ?: error_new("unknown option %s; try -help", option);
	if (!value)
		return error_new("%s needs a value", option);
	if (slot)
		*slot = value;
	else if (call.command)
		vector_push(&job->settings, call);
	else
		vector_push(list, value);
	return NULL;
}

static struct error *parse(struct job *job, char **words)
{
	struct error *err = NULL;

	for (; *words && !err; words++) {
		const char *option = *words + text_starts_with(*words, "--");
		AUTO_FREE char *spaced = xasprintf(" %s ", option);

		if (**words != '-') {
			vector_push(&job->operands, *words);
		} else if (text_equal(option, "-set") && strstr(job->tool->flags, spaced)) {
			err = job->sets ? end_set(job) : NULL;
			job->sets++;
		} else if (strstr(job->tool->flags, spaced) || strstr(" -help -h ", spaced)) {
			vector_push(&job->flags, option);
		} else if (!(err = take_option(job, option, words[1]))) {
			words++;
		}
	}
	return err;
}

static struct error *open_epochs(struct job *job)
{
	struct error *err = end_set(job);
	text_list paths = { 0 };

	if (err)
		return err;
	vector_for_each (path, &job->paths)
		vector_push(&paths, *path);
	err = defaults_open(&job->printer, &paths);
	vector_deinit(&paths);
	if (!err && !job->has_counts && (job->tool->needs_counts || has_flag(job, "-order")) &&
	    !pairing_is_possible(job->printer.model->session))
		return error_new(
			"frequencies come from a run under 'dwell collect -c on': give its experiment with -counts");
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
	if (!err && job->has_sides)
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
