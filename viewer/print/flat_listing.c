/* Listings of a function in an image, or of a range of addresses. */
#include "config.h"

#include <inttypes.h>

#include "collector/base/text.h"
#include "viewer/listing/target.h"
#include "viewer/print/commands.h"
#include "viewer/print/flat.h"
#include "viewer/views/blocks.h"

static struct error *run(struct printer *printer, const char *name, const char *word)
{
	struct call call = { .words = { word } };

	return command_find(name, &call.command) ?: call.command->run(printer, &call);
}

static struct error *print_counts(struct printer *printer, struct place *place)
{
	const struct flat_request request = { FLAT_ADDRESSES, { place, 1, 1 }, 0, printer->limit };
	AUTO_DEINIT(table_deinit) struct table table = { 0 };
	struct error *err = flat_build(printer->model, &request, &table);

	if (!err)
		printer_table(printer, &table);
	return err;
}

/* Of several builds, that of the last epoch. A function itself goes before its inlined copies. */
static size_t preference(const struct session *session, const struct function *function)
{
	size_t latest = 0;

	for (size_t i = 0; i < session->experiments.count; i++)
		for (size_t j = 0; j < session->experiments.items[i]->objects.count; j++)
			if (session->modules.items[i][j] == function->module)
				latest = i;
	return 1 + 2 * latest + !function->is_inlined;
}

/* *@ret is TOTAL_FUNCTION if none was recorded. */
static struct error *find_function(struct model *model, const struct place *place, function_id *ret)
{
	const struct symbols *symbols = model->session->symbols;
	struct error *err = model_load_profile(model);
	function_id rival = TOTAL_FUNCTION;
	size_t best = 0;

	*ret = TOTAL_FUNCTION;
	for (function_id id = 0; !err && model->labels[id]; id++) {
		const struct function *function = symbols_function(symbols, id);
		const size_t rank = function->module && place_has_function(place, function)
					    ? preference(model->session, function)
					    : 0;

		if (rank &&
		    text_equal(function->object_path, symbols_function(symbols, *ret)->object_path
							      ?: function->object_path))
			rival = rank == best ? id : rank > best ? TOTAL_FUNCTION : rival;
		else if (rank)
			return error_new("'%s' is in several images: give one, as in %s:%s",
					 place->function, basename(function->object_path),
					 place->function);
		if (rank > best) {
			best = rank;
			*ret = id;
		}
	}
	if (rival)
		return error_new(
			"'%s' names several functions: give the whole name or the addresses of one, such as %s at 0x%" PRIx64,
			place->function, model->labels[rival],
			symbols_function(symbols, rival)->address);
	return err;
}

/* A bare name is a function here, even if an image has it too. */
static struct error *parse(const struct printer *printer, const char *text, struct place *place)
{
	struct error *err = place_parse(printer->model->session, text, place);

	if (!err && !place->function && !place->has_range) {
		free(TAKE(place->image));
		place->function = xstrdup(text);
	}
	return err;
}

static struct error *label_at(struct model *model, const struct place *place, function_id *ret_id,
			      char **ret)
{
	struct error *err = find_function(model, place, ret_id);

	if (!err && !*ret_id && place->image)
		return error_new("no function '%s' was recorded in %s", place->function,
				 place->image);
	if (!err)
		*ret = xstrdup(*ret_id ? model->labels[*ret_id] : place->function);
	return err;
}

static bool has_source(struct printer *printer, function_id id)
{
	const struct session *session = printer->model->session;
	struct listing_target target;
	AUTO(error_destroy) struct error *err = target_of_function(session->symbols, id, &target);

	if (err || !target.file)
		return false;

	AUTO_DEINIT(listing_deinit)
	struct listing listing =
		listing_start(session, &target, &printer->listings, LISTING_SOURCE);
	return listing_file(&listing, target.file)->lines.count;
}

/* Leaves the instructions in the range, with the lines that lead up to each. */
static void cut_to_range(const struct place *place, const entry_list *entries, struct table *table)
{
	const size_t width = table->columns.count;
	size_t kept = 0, start = 0;

	for (size_t i = 0; i < entries->count; i++) {
		if (entries->items[i].kind != ENTRY_INSTRUCTION)
			continue;
		for (size_t row = start; row <= i; row++) {
			if (row && !place_has_address(place, entries->items[i].address))
				continue;
			table->rows.items[kept] = table->rows.items[row];
			memmove(&table->cells.items[kept++ * width], table_cells(table, row),
				width * sizeof(struct cell));
		}
		start = i + 1;
	}
	table->rows.count = kept;
	table->cells.count = kept * width;
}

/* With counts to go with the times, it has frequencies and CPI too. */
static struct error *list_part(struct printer *printer, const struct place *place,
			       const struct listing_target *target, enum listing_form form,
			       study_list *studies)
{
	AUTO_DEINIT(listing_parts_deinit) struct listing_parts parts = { 0 };
	AUTO_DEINIT(table_deinit) struct table table = { 0 };
	struct listing_request request = {
		form == FORM_SOURCE ? LISTING_SOURCE : LISTING_DISASSEMBLY,
		*target,
		&printer->listings,
		.parts = &parts,
		.has_fields = printer->mode != PRINT_TEXT && printer->mode != PRINT_HTML,
	};

	request.target.is_alone = true;
	struct error *err = model_load_locations(printer->model)
				    ?: listings_build(printer->model, printer->model->located,
						      &request, &table);
	if (!err && studies->count)
		err = blocks_annotate(studies,
				      symbols_resolve(printer->model->session->symbols,
						      target->module,
						      &(struct frame){ .offset = target->address }),
				      &parts.entries, form == FORM_PATHS, &table);
	if (err)
		return err;
	if (place->has_range)
		cut_to_range(place, &parts.entries, &table);
	printer_table(printer, &table);
	return NULL;
}

static struct error *list_function(struct printer *printer, struct place *place,
				   enum listing_form form, study_list *studies)
{
	struct symbols *symbols = printer->model->session->symbols;
	AUTO_FREE char *label = NULL;
	function_id id;
	struct error *err = label_at(printer->model, place, &id, &label);

	if (err)
		return err;
	if (form == FORM_BEST && (!id || has_source(printer, id)))
		form = FORM_SOURCE;
	if (form == FORM_BEST && !symbols_image(symbols, symbols_function(symbols, id)->module))
		return print_counts(printer, place);
	if (!studies->count || !id || symbols_function(symbols, id)->is_inlined)
		return run(printer, form == FORM_SOURCE ? "fsource" : "fdisasm", label);

	struct listing_target target;
	return target_of_function(symbols, id, &target)
		       ?: list_part(printer, place, &target, form, studies);
}

/* Addresses mean something only in one build. */
static struct error *find_module(const struct session *session, const char *name,
				 struct module **ret)
{
	for (size_t i = 0; i < session->experiments.count; i++) {
		for (size_t j = 1; j < session->experiments.items[i]->objects.count; j++) {
			struct module *module = session->modules.items[i][j];

			if (!object_is_called(session->experiments.items[i]->objects.items[j].path,
					      name))
				continue;
			if (*ret && *ret != module)
				return error_new(
					"several images or builds are called %s: give its path, or choose the epochs of one",
					name);
			*ret = module;
		}
	}
	return NULL;
}

static struct error *list_range(struct printer *printer, struct place *place,
				enum listing_form form, study_list *studies)
{
	struct symbols *symbols = printer->model->session->symbols;
	const size_t reports = printer->reports;
	struct module *module = NULL;
	struct error *err = find_module(printer->model->session, place->image, &module);

	if (err || form == FORM_SOURCE)
		return err ?: error_new("a range of addresses is listed as code, not as source");
	if (!module || !symbols_image(symbols, module))
		return form == FORM_BEST
			       ? print_counts(printer, place)
			       : error_new("the code of %s is not recorded", place->image);
	if ((err = model_load_locations(printer->model)))
		return err;

	target_list targets = targets_of_module(symbols, module);
	vector_for_each (target, &targets)
		if (!err && target->address <= place->last &&
		    target->address + target->size > place->first)
			err = list_part(printer, place, target, form, studies);
	vector_deinit(&targets);
	if (!err && printer->reports == reports)
		return error_new("%s has no function from 0x%" PRIx64 " to 0x%" PRIx64,
				 place->image, place->first, place->last);
	return err;
}

struct error *flat_find_function(struct printer *printer, const char *text, function_id *ret)
{
	AUTO_DEINIT(place_deinit) struct place place = { 0 };
	AUTO_FREE char *label = NULL;
	struct error *err = parse(printer, text, &place);

	if (err || place.has_range)
		return err ?: error_new("give a procedure, not a range of addresses");
	err = label_at(printer->model, &place, ret, &label);
	return err || *ret ? err : error_new("no function '%s' was recorded", place.function);
}

struct error *flat_list(struct printer *printer, const char *text, enum listing_form form)
{
	AUTO_DEINIT(place_deinit) struct place place = { 0 };
	AUTO_DEINIT(studies_deinit) study_list studies = { 0 };
	const bool has_counts =
		form == FORM_PATHS || (pairing_is_possible(printer->model->session) &&
				       !studies_are_compared(printer->model));
	struct error *err = parse(printer, text, &place);

	if (err || (has_counts && (err = studies_open(printer->model, false, &studies))))
		return err;
	return (place.has_range ? list_range : list_function)(printer, &place, form, &studies);
}
