/* Source, disassembly, and both together. */
#include "config.h"

#include "viewer/tui/pages/listing.h"

#include "viewer/tui/editor.h"
#include "viewer/tui/pages.h"

enum {
	SIDE_BY_SIDE_FROM = 140, /* columns */
	LINES_FOR_DETAILS = 8,
};

/* Of the hottest row's inclusive value, for a row to be worth a stop. */
#define WARM 0.05

static struct listing_page *listing_of(const struct page *page)
{
	return (struct listing_page *)page;
}

static void deinit(struct page *page)
{
	struct listing_page *listing = listing_of(page);

	code_pane_deinit(&listing->source);
	code_pane_deinit(&listing->code);
	free(listing->excuse);
	free(listing->file);
}

static void draw_both(struct listing_page *listing, struct canvas *canvas)
{
	const bool is_wide = canvas->width >= SIDE_BY_SIDE_FROM;
	const struct canvas code = is_wide ? canvas_take_right(canvas, canvas->width / 2)
					   : canvas_take_bottom(canvas, canvas->height / 2);
	const struct canvas border = canvas_take_right(canvas, is_wide);

	for (int y = 0; y < border.height; y++)
		canvas_put(&border, y, 0, theme_style(STYLE_FAINT),
			   y ? glyph("\u2502", "|") : glyph("\u252c", "+"));
	code_pane_draw(&listing->source, canvas);
	code_pane_draw(&listing->code, &code);
}

static void draw(struct page *page, const struct canvas *canvas)
{
	struct listing_page *listing = listing_of(page);
	struct code_pane *active = listing_active_pane(listing);
	struct canvas rest = *canvas;
	const struct canvas excuse = canvas_take_top(&rest, listing->excuse && canvas->height > 1);
	const struct canvas details = canvas_take_bottom(&rest, rest.height >= LINES_FOR_DETAILS);

	canvas_put(&excuse, 0, 1, theme_style(STYLE_ALERT), listing->excuse ?: "");
	listing->source.list.is_inactive = listing->is_in_code;
	listing->code.list.is_inactive = !listing->is_in_code;
	if (listing->code.links)
		draw_both(listing, &rest);
	else
		code_pane_draw(active, &rest);
	code_pane_describe(active, &details);
	list_tell_position(&active->list, page);
}

static void step_to_hot_row(struct listing_page *listing, int step)
{
	struct code_pane *pane = listing_active_pane(listing);
	const size_t count = pane->code.rows.count;

	for (size_t i = 0, row = pane->list.cursor; i < count; i++) {
		row = (row + count + (size_t)step) % count;

		const double share = pane->code.rows.items[row].entry.inclusive_share;
		if (share > 0 && share >= WARM * pane->code.hottest) {
			pane->list.cursor = row;
			return;
		}
	}
	app_say(listing->page.app, "Nothing here has events");
}

/* As a page of its own, so that there is a way back. */
static void open_at(struct listing_page *listing, function_id function, uint64_t address)
{
	struct page *opened = app_open(listing->page.app, listing->page.ops);

	opened->focus = (struct focus){ .function = function, .address = address };
	/* After a reload, the function is found again by this. */
	string_replace(&opened->function_name,
		       symbols_function(app_model(opened->app)->session->symbols, function)->name);
}

static void follow(struct listing_page *listing)
{
	const struct code_row *row = code_pane_selected(listing_active_pane(listing));

	if (row->callee)
		open_at(listing, row->callee, 0);
	else if (row->entry.target)
		open_at(listing, listing->function, row->entry.target);
	else if (listing->is_in_code)
		app_say(listing->page.app, "This is no call or jump with a known target");
	else if (listing->code.links)
		listing->is_in_code = true;
	else if (row->function)
		app_open(listing->page.app, &source_disasm_page);
	else
		app_say(listing->page.app, "No call from this line has events");
}

static void edit(struct listing_page *listing)
{
	const struct code_pane *pane = listing_active_pane(listing);
	const struct source_line source = code_pane_selected(pane)->entry.source;
	const char *found_at =
		same_file(source.file, pane->code.target.file) ? pane->code.parts.found_at : NULL;

	if (source.file && source.line)
		app_fail(listing->page.app, editor_open(found_at ?: source.file, source.line));
	else
		app_say(listing->page.app, "This row has no source line");
}

static bool handle_list(struct listing_page *listing, const struct input *input)
{
	const struct code_pane *other = listing->is_in_code ? &listing->source : &listing->code;
	int y, x;

	if (is_mouse(input->key) && listing->code.links &&
	    canvas_holds(&other->list.rows, input, &y, &x))
		listing->is_in_code = !listing->is_in_code;
	if (list_handle(&listing_active_pane(listing)->list, input))
		return true;
	if (is_activation(input))
		follow(listing);
	return is_activation(input);
}

static bool handle(struct page *page, const struct input *input)
{
	struct listing_page *listing = listing_of(page);

	if (input->key == '{' || input->key == '}')
		step_to_hot_row(listing, input->key == '{' ? -1 : 1);
	else if (input->key == '*')
		listing_select_hottest(listing);
	else if (input->key == 'e')
		edit(listing);
	else if (input->key == ' ' && listing->code.links)
		listing->is_in_code = !listing->is_in_code;
	else if (input->key == 'x')
		app_open(page->app, page->ops == &source_page	       ? &source_disasm_page
				    : page->ops == &source_disasm_page ? &disasm_page
								       : &source_page);
	else if (!handle_list(listing, input))
		return false;
	listing_link_cursors(listing);
	return true;
}

static void tell_focus(const struct page *page, struct focus *focus)
{
	struct listing_page *listing = listing_of(page);
	const struct code_pane *pane = listing_active_pane(listing);
	const struct code_row *row = code_pane_selected(pane);
	const bool is_alone = pane->code.target.is_alone;
	/* Other views have no values for a function that was met after their sums were made. */
	const bool is_known = row->function && model_label(app_model(page->app), row->function);

	focus->function = is_known && !is_alone ? row->function : listing->function;
	focus->line = row->entry.source.line;
	focus->file = focus->line ? row->entry.source.file : NULL;
	focus->address = row->entry.address;
}

static bool search(struct page *page, const regex_t *pattern, int step)
{
	const bool is_found =
		list_search(&listing_active_pane(listing_of(page))->list, pattern, step);

	listing_link_cursors(listing_of(page));
	return is_found;
}

static const struct table *table(const struct page *page)
{
	return &listing_active_pane(listing_of(page))->code.table;
}

static const struct key_help keys[] = {
	{ "{ }", "the previous or next hot line", "hot" },
	{ "*", "the hottest line", NULL },
	{ "Enter", "follow the call or the jump", "follow" },
	{ "x", "source, both, or disassembly", "mode" },
	{ "Space", "with both: go to the other one", NULL },
	{ "e", "open this line in $VISUAL or $EDITOR", "edit" },
	{ 0 },
};

#define LISTING_OPS(source, code) \
	.keys = keys, .size = sizeof(struct listing_page), \
	.details = &(const struct listing_wishes){ source, code }, .fill = listing_page_fill, \
	.deinit = deinit, .draw = draw, .handle = handle, .tell_focus = tell_focus, \
	.search = search, .table = table

const struct page_ops source_page = {
	.name = "source",
	.title = "Source",
	.summary = "the selected function's source, with each line's cost",
	.key = 'a',
	LISTING_OPS(true, false),
};

const struct page_ops disasm_page = {
	.name = "disasm",
	.title = "Disassembly",
	.summary = "its instructions, with the cost of each",
	.key = 'd',
	.has_no_tab = true,
	LISTING_OPS(false, true),
};

const struct page_ops source_disasm_page = {
	.name = "source-disasm",
	.title = "Source+Disasm",
	.summary = "its source and its instructions together",
	.has_no_tab = true,
	LISTING_OPS(true, true),
};
