/* Stalls: the worst instructions, the split by cause, and one function's blocks. */
#include "config.h"

#include "viewer/tui/list_page.h"
#include "viewer/tui/pages.h"
#include "viewer/views/blocks.h"

struct stall_page {
	struct list_page base;
	enum stall_cause cause; /* the ranking is of this alone, unless it is STALL_ISSUE */
	bool by_line;
};

/* Rows have code in them, which shortening a function's name would mangle. */
static void draw_name(const struct list *list, size_t index, const struct canvas *canvas)
{
	const char *name = list->table.rows.items[index].name;
	const regex_t *pattern = list->page->app->pattern;
	const bool is_block = list->page->ops == &blocks_page && *name == 'B';
	const struct paint paint =
		theme_style(pattern && regexec(pattern, name, 0, NULL, 0) == 0 ? STYLE_MATCH
			    : is_block					       ? STYLE_STRONG
									       : STYLE_PLAIN);

	canvas_put(canvas, 0, 0, list_paint(list, index, paint), canvas_skip(name, list->shift));
}

static const struct list_style with_bars = { .draw_name = draw_name };
static const struct list_style without_bars = { .draw_name = draw_name, .has_no_bars = true };

static bool is_offered(const struct page_ops *ops UNUSED, const struct model *model)
{
	return pairing_is_possible(model->session);
}

static uint64_t address_of(const struct page *page, const struct row *row)
{
	const struct symbols *symbols = app_model(page->app)->session->symbols;

	return row->frame ? symbols_function(symbols, row->function)->address + row->frame->offset
			  : 0;
}

static void tell_focus(const struct page *page, struct focus *focus)
{
	const struct row *row = list_selected(&((const struct list_page *)page)->list);

	list_page_tell_focus(page, focus);
	if (row && row->frame) {
		focus->file = row->frame->file;
		focus->line = row->frame->line;
		focus->address = address_of(page, row);
	}
}

static struct error *fill_report(struct page *page)
{
	const bool is_split = page->ops == &whatcg_page;
	const struct stall_request request = { .layout = LAYOUT_NARROW,
					       .cause = ((struct stall_page *)page)->cause };
	struct error *err = (is_split ? stall_split : stall_top)(app_model(page->app), &request,
								 &list_of(page)->table);

	if (!err)
		list_update(list_of(page), page, is_split ? &with_bars : &without_bars);
	return err;
}

static struct error *hottest_function(const struct study *study, function_id *ret)
{
	const struct join *join = &study->join;
	double most = -1;

	for (function_id id = 0; id < join->functions.count; id++) {
		if (join->functions.items[id].instructions &&
		    join->functions.items[id].spent.cycles > most) {
			most = join->functions.items[id].spent.cycles;
			*ret = id;
		}
	}
	return most < 0 ? error_new("no function was counted") : NULL;
}

/* The instruction that was selected, which follows its block's row; or else the costliest. */
static void select_first(struct page *page)
{
	struct list *list = list_of(page);
	const uint64_t wanted = page->app->focus.address;
	double most = -1;

	for (size_t i = 0; i < list->table.rows.count; i++) {
		const struct cell *share = &table_cells(&list->table, i)[1];

		if (wanted && address_of(page, &list->table.rows.items[i]) == wanted) {
			list->cursor = i;
			most = 200;
		} else if (share->type == CELL_PERCENT && share->real > most) {
			list->cursor = i;
			most = share->real;
		}
	}
}

static struct error *fill_blocks(struct page *page)
{
	struct model *model = app_model(page->app);
	AUTO_DEINIT(studies_deinit) study_list studies = { 0 };
	struct block_request request = { page->app->focus.function, LAYOUT_NARROW,
					 .by_line = ((struct stall_page *)page)->by_line };
	struct error *err = studies_open(model, studies_are_compared(model), &studies);

	if (!err && request.function == TOTAL_FUNCTION)
		err = hottest_function(&vector_last(&studies), &request.function);
	if (err || (err = (request.by_line ? blocks_sum : blocks_list)(model, &studies, &request,
								       &list_of(page)->table)))
		return err;
	list_update(list_of(page), page, &without_bars);
	select_first(page);
	return NULL;
}

static void draw_top(struct page *page, const struct canvas *canvas)
{
	struct canvas rest = *canvas;
	const struct row *row = list_selected(list_of(page));
	const struct canvas foot = canvas_take_bottom(&rest, row && canvas->height > 4);

	if (row)
		canvas_printf(&foot, 0, 1, theme_style(STYLE_STRONG), "Culprit: %s",
			      row->frame->name ?: "none found");
	list_page_draw(page, &rest);
}

static void draw_blocks(struct page *page, const struct canvas *canvas)
{
	struct canvas rest = *canvas;
	const struct canvas top = canvas_take_top(&rest, canvas->height > 4);

	canvas_put(&top, 0, 1, theme_style(STYLE_STRONG), list_of(page)->table.title);
	list_page_draw(page, &rest);
}

static bool handle_split(struct page *page, const struct input *input)
{
	if (list_handle(list_of(page), input))
		return true;
	if (!is_activation(input))
		return false;
	const size_t row = list_of(page)->cursor;
	const enum stall_cause cause = row ? (enum stall_cause)(row - 1) : STALL_ISSUE;
	if (row && (cause == STALL_ISSUE || cause > STALL_UNEXPLAINED))
		app_say(page->app, "These cycles are not stalls of any one instruction");
	else
		((struct stall_page *)app_open(page->app, &topstalls_page))->cause = cause;
	return true;
}

static bool handle(struct page *page, const struct input *input)
{
	const bool is_top = page->ops == &topstalls_page;

	if (list_handle(list_of(page), input))
		return true;
	if (input->key == 'x' && is_top)
		return app_open(page->app, &whatcg_page);
	if (input->key == 'x') {
		const bool by_line = ((struct stall_page *)page)->by_line;

		((struct stall_page *)app_open(page->app, &blocks_page))->by_line = !by_line;
		return true;
	}
	return is_activation(input) && list_selected(list_of(page)) &&
	       app_open(page->app, is_top ? &blocks_page : &disasm_page);
}

#define STALL_OPS \
	.size = sizeof(struct stall_page), .is_offered = is_offered, .deinit = list_page_deinit, \
	.search = list_page_search, .table = list_page_table

const struct page_ops topstalls_page = {
	.name = "topstalls",
	.title = "Stalls",
	.summary = "instructions by cycles above their ideal, with the likely cause",
	.keys = (const struct key_help[]){ { "Enter", "the blocks of its function", "blocks" },
					   { "x", "all cycles by cause", "causes" },
					   { 0 } },
	.fill = fill_report,
	.draw = draw_top,
	.handle = handle,
	.tell_focus = tell_focus,
	STALL_OPS,
};

const struct page_ops whatcg_page = {
	.name = "whatcg",
	.title = "Causes",
	.summary = "all cycles, split by the cause of stalls",
	.has_no_tab = true,
	.keys = (const struct key_help[]){ { "Enter", "the stalls of that cause", "stalls" },
					   { 0 } },
	.fill = fill_report,
	.draw = list_page_draw,
	.handle = handle_split,
	STALL_OPS,
};

const struct page_ops blocks_page = {
	.name = "blocks",
	.title = "Blocks",
	.summary = "a function's basic blocks, with frequencies and CPI",
	.has_no_tab = true,
	.keys = (const struct key_help[]){ { "Enter", "open the disassembly there", "listing" },
					   { "x", "by block or by line", "blocks/lines" },
					   { 0 } },
	.fill = fill_blocks,
	.draw = draw_blocks,
	.handle = handle,
	.tell_focus = tell_focus,
	STALL_OPS,
};
