/* Annotated source and disassembly, and where their files are found. */
#include "config.h"

#include "collector/base/text.h"
#include "viewer/listing/target.h"
#include "viewer/print/commands.h"
#include "viewer/print/resolve.h"
#include "viewer/views/compared_source.h"
#include "viewer/views/listings.h"

static struct error *find_target(struct model *model, const char *name, const char *choice,
				 struct listing_target *ret)
{
	function_id function;
	AUTO(error_destroy)
	struct error *unknown = resolve_latest_function(model, name, choice, &function);

	if (!unknown)
		return target_of_function(model->session->symbols, function, ret);
	if (unknown->errnum != ENOENT)
		return TAKE(unknown);
	struct error *err = target_find(model->session, name, choice, ret);
	if (!err || err->errnum != ENOENT)
		return err;
	error_destroy(err);
	return error_wrap(TAKE(unknown), "no source file '%s' has code", name);
}

static void print_listing(struct printer *printer, const struct table *table)
{
	const char *warnings = strstr(table->title, "\nWarning: ");

	printer_table(printer, table);
	/* These modes leave out the title. */
	if (warnings && (printer->mode == PRINT_CSV || printer->mode == PRINT_DELIMITED))
		fprintf(stderr, "%s\n", warnings + 1);
}

static struct error *list(struct printer *printer, const struct call *call, enum listing_kind kind,
			  bool is_alone)
{
	struct model *model = printer->model;
	struct symbols *symbols = model->session->symbols;
	struct listing_request request = { kind, .settings = &printer->listings,
					   .has_fields = printer->mode != PRINT_TEXT &&
							 printer->mode != PRINT_HTML };
	AUTO_DEINIT(table_deinit) struct table table = { 0 };
	AUTO_FREE char *name = xstrdup(call->words[0]);
	const char *context = target_split_context(name);
	const bool compares = kind == LISTING_SOURCE && compare_is_active(model);
	AUTO(comparison_destroy) struct comparison *comparison = NULL;
	struct error *err =
		compares ? compare_load(model, true, &comparison) : model_load_locations(model);

	if (err || (err = find_target(model, name, call->words[1], &request.target)) ||
	    (context && (err = target_set_context(symbols, &request.target, context))))
		return err;
	request.target.is_alone = request.target.is_function && (is_alone || context);
	if (compares && !request.target.is_alone && !call->words[1])
		compared_source_retarget(model->session, &request.target);
	request.comparison = comparison;
	if (!(err = listings_build(model, model->located, &request, &table)))
		print_listing(printer, &table);
	return err;
}

static struct error *run_source(struct printer *printer, const struct call *call)
{
	return list(printer, call, LISTING_SOURCE, text_equal(call->command->name, "fsource"));
}

static struct error *run_disasm(struct printer *printer, const struct call *call)
{
	return list(printer, call, LISTING_DISASSEMBLY, text_equal(call->command->name, "fdisasm"));
}

/* A command's first letter says which listing it is for. */
static struct listing_style *style_of(struct printer *printer, const struct call *call)
{
	return &printer->listings
			.styles[*call->command->name == 's' ? LISTING_SOURCE : LISTING_DISASSEMBLY];
}

static struct error *run_commentary(struct printer *printer, const struct call *call)
{
	return listing_style_parse(style_of(printer, call), call->words[0]);
}

static struct error *run_cc(struct printer *printer, const struct call *call)
{
	struct listing_style *styles = printer->listings.styles;

	return listing_style_parse(&styles[LISTING_SOURCE], call->words[0])
		       ?: listing_style_parse(&styles[LISTING_DISASSEMBLY], call->words[0]);
}

static struct error *run_threshold(struct printer *printer, const struct call *call)
{
	return listing_style_set_threshold(style_of(printer, call), call->words[0]);
}

static struct error *run_setpath(struct printer *printer, const struct call *call)
{
	string_replace(&printer->listings.search_path, call->words[0]);
	return NULL;
}

static struct error *run_addpath(struct printer *printer, const struct call *call)
{
	listing_settings_add_path(&printer->listings, call->words[0]);
	return NULL;
}

static struct error *run_pathmap(struct printer *printer, const struct call *call)
{
	vector_push(&printer->listings.prefixes, xstrdup(call->words[0]));
	vector_push(&printer->listings.prefixes, xstrdup(call->words[1]));
	return NULL;
}

static void show_search_path(struct printer *printer)
{
	printer_echo(printer, "Search path: %s",
		     printer->listings.search_path ?: DEFAULT_SEARCH_PATH);
}

static void show_path_maps(struct printer *printer)
{
	char *const *prefixes = printer->listings.prefixes.items;

	if (!printer->listings.prefixes.count)
		printer_echo(printer, "There are no path maps");
	for (size_t i = 0; i < printer->listings.prefixes.count; i += 2)
		printer_echo(printer, "Path map: \"%s\" to \"%s\"", prefixes[i], prefixes[i + 1]);
}

static void show_thresholds(struct printer *printer)
{
	const struct listing_style *styles = printer->listings.styles;

	printer_echo(printer, "Thresholds: %u%% for source, %u%% for disassembly",
		     listing_style_threshold(&styles[LISTING_SOURCE]),
		     listing_style_threshold(&styles[LISTING_DISASSEMBLY]));
}

static const struct command commands[] = {
	{ "source", "FILE|FUNCTION [N]", "the file, with the metrics of each line",
	  ARGUMENT_FUNCTION, .alias = "src", .run = run_source },
	{ "disasm", "FILE|FUNCTION [N]", "the file's code, with the metrics of each instruction",
	  ARGUMENT_FUNCTION, .alias = "dis", .run = run_disasm },
	{ "fsource", "FUNCTION [N]", "as source, without the rest of the file", ARGUMENT_FUNCTION,
	  .run = run_source },
	{ "fdisasm", "FUNCTION [N]", "as disasm, without the rest of the file", ARGUMENT_FUNCTION,
	  .run = run_disasm },
	{ "sthresh", "PERCENT", "mark lines with so much of the largest value", ARGUMENT_WORD,
	  .is_default = true, .run = run_threshold, .show = show_thresholds },
	{ "dthresh", "PERCENT", "the same for instructions", ARGUMENT_WORD, .is_default = true,
	  .run = run_threshold, .show = show_thresholds },
	{ "scc", "CLASS:...", "the compiler commentary to show in source", ARGUMENT_WORD,
	  .is_default = true, .run = run_commentary },
	{ "dcc", "CLASS:...", "the same for disassembly; also hex, nosrc and asrc", ARGUMENT_WORD,
	  .is_default = true, .run = run_commentary },
	{ "cc", "CLASS:...", "both of those", ARGUMENT_WORD, .is_default = true, .run = run_cc },
	{ "setpath", "DIR:...", "where to look for source files and commentary", ARGUMENT_TEXT,
	  .is_default = true, .run = run_setpath, .show = show_search_path },
	{ "addpath", "DIR:...", "look there too", ARGUMENT_TEXT, .is_default = true,
	  .run = run_addpath, .show = show_search_path },
	{ "pathmap", "OLD NEW", "look under NEW for source files that were under OLD",
	  ARGUMENT_TWO_WORDS, .is_default = true, .run = run_pathmap, .show = show_path_maps },
};

const struct command_topic listings_topic = COMMAND_TOPIC("Source and disassembly", commands);
