/* From the selection to the listings that show it, and the rows in them. */
#include "config.h"

#include "collector/base/file.h"
#include "collector/base/text.h"
#include "viewer/listing/target.h"
#include "viewer/tui/pages.h"
#include "viewer/tui/pages/listing.h"
#include "viewer/views/compared_source.h"

static struct symbols *symbols_of(const struct listing_page *listing)
{
	return app_model(listing->page.app)->session->symbols;
}

typedef bool row_test(const struct code_pane *pane, size_t row, const void *context);

/* A row's own cost counts for more than that of its calls. False if no row passes. */
static bool select_best(struct code_pane *pane, row_test *passes, const void *context)
{
	const enum entry_kind kind =
		pane->kind == LISTING_SOURCE ? ENTRY_SOURCE : ENTRY_INSTRUCTION;
	double best = -1;

	for (size_t i = 0; i < pane->code.rows.count; i++) {
		const struct entry *entry = &pane->code.rows.items[i].entry;
		const double heat = entry->exclusive_share + entry->inclusive_share;

		if (entry->kind == kind && heat > best && (!passes || passes(pane, i, context))) {
			best = heat;
			pane->list.cursor = i;
		}
	}
	return best >= 0;
}

static bool is_at_line(const struct code_pane *pane, size_t row, const void *context)
{
	const struct source_line *wanted = context;
	const struct source_line source = pane->code.rows.items[row].entry.source;

	return source.line == wanted->line && same_file(source.file, wanted->file);
}

/* Also through the calls that were inlined there. */
static bool comes_from_line(const struct code_pane *pane, size_t row, const void *context)
{
	const struct source_line *wanted = context;
	struct symbols *symbols = app_model(pane->list.page->app)->session->symbols;
	source_frames frames = { 0 };
	bool is_found = false;

	debug_info_frames(symbols_debug_info(symbols, pane->code.target.module),
			  pane->code.rows.items[row].entry.address, &frames);
	vector_for_each (frame, &frames)
		is_found |= frame->source.line == wanted->line &&
			    same_file(frame->source.file, wanted->file);
	vector_deinit(&frames);
	return is_found;
}

static bool is_of_target(const struct code_pane *pane, size_t row, const void *context UNUSED)
{
	const struct entry *entry = &pane->code.rows.items[row].entry;
	const struct listing_target *target = &pane->code.target;

	if (pane->kind == LISTING_SOURCE)
		return entry->source.line >= pane->code.parts.first_line &&
		       entry->source.line <= pane->code.parts.last_line;
	return entry->inlined && entry->inlined->declared.line == target->definition.line &&
	       same_file(entry->inlined->declared.file, target->definition.file);
}

static bool is_linked_to(const struct code_pane *pane, size_t row, const void *context UNUSED)
{
	return pane->links[row] == pane->linked;
}

void listing_select_hottest(struct listing_page *listing)
{
	select_best(listing_active_pane(listing), NULL, NULL);
}

void listing_link_cursors(struct listing_page *listing)
{
	struct code_pane *code = &listing->code, *source = &listing->source;

	if (!code->links)
		return;
	if (listing->is_in_code && code->links[code->list.cursor] != SIZE_MAX)
		source->list.cursor = code->links[code->list.cursor];
	code->linked = source->list.cursor;
	if (!is_linked_to(code, code->list.cursor, NULL) && !listing->is_in_code)
		select_best(code, is_linked_to, NULL);
}

/* An instruction belongs to the innermost of its lines that the source pane has. */
static void link_panes(struct listing_page *listing)
{
	struct code_pane *code = &listing->code;
	const struct code_rows *source = &listing->source.code;
	struct debug_info *info = symbols_debug_info(symbols_of(listing), code->code.target.module);
	AUTO_DEINIT(map_deinit) struct map rows = { 0 };
	source_frames frames = { 0 };

	for (size_t i = 0; i < source->rows.count; i++)
		if (source->rows.items[i].entry.kind == ENTRY_SOURCE)
			map_insert(&rows, source->rows.items[i].entry.source.line)->value = i;
	code->links = xcalloc(code->code.rows.count, sizeof(*code->links));
	for (size_t i = 0; i < code->code.rows.count; i++) {
		code->links[i] = SIZE_MAX;
		debug_info_frames(info, code->code.rows.items[i].entry.address, &frames);
		vector_for_each (frame, &frames) {
			const struct map_entry *row = map_find(&rows, frame->source.line);

			if (row && same_file(frame->source.file, source->target.file))
				code->links[i] = row->value;
		}
	}
	vector_deinit(&frames);
}

static function_id costliest_with_code(struct model *model)
{
	function_list functions = model_functions(model);
	function_id found = TOTAL_FUNCTION;

	for (size_t i = 0; !found && i < functions.count; i++)
		if (symbols_function(model->session->symbols, functions.items[i])->module)
			found = functions.items[i];
	vector_deinit(&functions);
	return found;
}

/* The address may be in another function of the module, such as one that never ran. */
static void aim_at_address(struct symbols *symbols, uint64_t address, struct listing_target *target)
{
	struct image *image = symbols_image(symbols, target->module);

	if (!image)
		return;

	const struct code_range range = image_function_at(image, address);
	const struct source_line definition =
		debug_info_definition(symbols_debug_info(symbols, target->module), range.start);
	*target = (struct listing_target){ .module = target->module,
					   .file = definition.file,
					   .is_function = true,
					   .address = range.start,
					   .size = range.end - range.start,
					   .definition = definition };
}

/* The build of the last side is likeliest to be what is on disk. */
static function_id latest_build(const struct comparison *comparison, function_id function)
{
	vector_for_each (node, &vector_last(&comparison->sides).profile->nodes)
		if (node->function &&
		    comparison->matches[node->function] == comparison->matches[function])
			return node->function;
	return function;
}

static struct error *fill_source(struct listing_page *listing, struct listing_target target,
				 struct source_line *place)
{
	const struct listing_wishes *wishes = listing->page.ops->details;
	struct model *model = app_model(listing->page.app);
	AUTO(comparison_destroy) struct comparison *comparison = NULL;
	struct error *err = NULL;

	if (compare_is_active(model) && !wishes->wants_code) {
		if ((err = compare_load(model, true, &comparison)))
			return err;

		const function_id latest = latest_build(comparison, listing->function);
		if (latest != listing->function &&
		    (err = target_of_function(symbols_of(listing), latest, &target)))
			return err;
		if (place->file && target.file &&
		    text_equal(path_base(place->file), path_base(target.file)))
			place->file = target.file;
	}
	if (place->file && !wishes->wants_code)
		target.file = place->file;
	if (!target.file)
		return error_new("%s has no line numbers for it; build with -g",
				 path_base(symbols_object(target.module)->path));
	target.is_alone = wishes->wants_code;
	return code_pane_fill(&listing->source, &listing->page,
			      &(struct listing_request){ LISTING_SOURCE, target,
							 listing->page.app->host->listings,
							 .comparison = comparison });
}

static struct error *fill_code(struct listing_page *listing, struct listing_target target)
{
	struct listing_settings settings = *listing->page.app->host->listings;

	target.is_alone = true;
	settings.styles[LISTING_DISASSEMBLY].hides_source |= !code_pane_is_empty(&listing->source);
	return model_load_locations(app_model(listing->page.app))
		       ?: code_pane_fill(&listing->code, &listing->page,
					 &(struct listing_request){ LISTING_DISASSEMBLY, target,
								    .settings = &settings });
}

/* Either pane stands in for the other. */
static struct error *fill_panes(struct listing_page *listing, const struct listing_target *target,
				struct source_line *place)
{
	const struct listing_wishes *wishes = listing->page.ops->details;
	AUTO(error_destroy)
	struct error *no_source =
		wishes->wants_source ? fill_source(listing, *target, place) : NULL;
	const bool lacks_text = listing->source.code.parts.lacks_text;

	if (!wishes->wants_code && !no_source && !lacks_text)
		return NULL;

	AUTO(error_destroy) struct error *no_code = fill_code(listing, *target);
	if (no_code && code_pane_is_empty(&listing->source))
		return TAKE(no_code);
	if (no_code)
		listing->excuse = xasprintf("No disassembly: %s", no_code->message);
	else if (no_source)
		listing->excuse = xasprintf("No source: %s", no_source->message);
	else if (lacks_text)
		listing->excuse = xstrdup("No source, so this is the disassembly");
	if (!no_code && lacks_text)
		code_pane_clear(&listing->source);
	return NULL;
}

static void select_first_rows(struct listing_page *listing, struct source_line place,
			      uint64_t address)
{
	struct code_pane *source = &listing->source, *code = &listing->code;
	const size_t row = address ? code_rows_find(&code->code, address) : SIZE_MAX;

	listing->is_in_code = code_pane_is_empty(source) || row != SIZE_MAX;
	if (!select_best(source, is_at_line, &place) && !select_best(source, is_of_target, NULL))
		select_best(source, NULL, NULL);
	if (row != SIZE_MAX)
		code->list.cursor = row;
	else if (!(place.line && select_best(code, comes_from_line, &place)) &&
		 !select_best(code, is_of_target, NULL))
		select_best(code, NULL, NULL);
}

static struct error *fill(struct listing_page *listing, const struct focus *focus)
{
	struct model *model = app_model(listing->page.app);
	const size_t source_rows = listing->source.code.rows.count;
	const size_t code_rows = listing->code.code.rows.count;
	struct listing_target target;

	code_pane_clear(&listing->source);
	code_pane_clear(&listing->code);
	free(TAKE(listing->excuse));
	free(listing->file);
	listing->file = focus->file ? xstrdup(focus->file) : NULL;
	listing->function = focus->function ?: costliest_with_code(model);
	if (!listing->function)
		return error_new("no function with code has events");

	struct source_line place = { listing->file, focus->line };
	struct error *err = target_of_function(symbols_of(listing), listing->function, &target)
				    ?: model_load_locations(model);
	if (err)
		return err;
	if (!listing->was_filled)
		listing->follows_address = focus->address;
	if (listing->follows_address && focus->address)
		aim_at_address(symbols_of(listing), focus->address, &target);
	if ((err = fill_panes(listing, &target, &place)))
		return err;
	if (code_pane_is_empty(&listing->source) && code_pane_is_empty(&listing->code))
		return error_new("there is nothing to list");
	if (source_rows != listing->source.code.rows.count ||
	    code_rows != listing->code.code.rows.count)
		select_first_rows(listing, place, focus->address);
	if (!code_pane_is_empty(&listing->source) && !code_pane_is_empty(&listing->code))
		link_panes(listing);
	listing_link_cursors(listing);
	listing->was_filled = true;
	return NULL;
}

struct error *listing_page_fill(struct page *page)
{
	page->tab = &source_page;

	struct error *err = fill((struct listing_page *)page, &page->app->focus);

	/* It may be inside an instruction, where no breakpoint must go. */
	if (err)
		page->focus.address = page->app->focus.address = 0;
	return err;
}
