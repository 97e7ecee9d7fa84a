/* MPI: charts by function and by rank, and who sent how much to whom. */
#include "config.h"

#include <inttypes.h>

#include "collector/base/text.h"
#include "viewer/tui/notes.h"
#include "viewer/tui/pages.h"
#include "viewer/tui/pages/trace_report.h"
#include "viewer/views/mpi.h"

#define BY_TIME \
	.columns = { { "mpitime", "Time" }, \
		     { "mpicalls", "Calls" }, \
		     { "mpibytessent", "Sent" }, \
		     { "mpibytesrcvd", "Received" } }
#define BY_BYTES \
	.columns = { { "mpibytessent mpibytesrcvd", "Bytes" }, \
		     { "mpibytessent", "Sent" }, \
		     { "mpicalls", "Calls" }, \
		     { "mpitime", "Time" } }

enum {
	WIDE_CELL = 10, /* with its number */
	NARROW_CELL = 2,
	MARGIN = 10,
};

struct matrix_page {
	struct trace_page trace;
	struct table table;
	bool is_of_messages;
	int sender, receiver; /* the selected row and column */
};

static const struct key_help chart_keys[] = {
	{ "s", "sort by time or by bytes", "sort" },
	{ "Enter, Space, Left, Right", "fold or unfold", "unfold" },
	TRACE_KEY_HELP,
	{ 0 },
};

static const struct key_help matrix_keys[] = {
	{ "Arrows", "select a sender and a receiver", NULL },
	{ "s", "bytes or messages", "bytes/messages" },
	TRACE_KEY_HELP,
	{ 0 },
};

static const char *bar_filter(struct table *table, size_t row)
{
	const char *name = table->rows.items[row].name;

	if (table->rows.items[row].depth != 1 || *name == '<')
		return NULL;
	return text_starts_with(name, "Rank ")
		       ? table_text(table, "RANK == %s", text_after(name, " "))
		       : table_text(table, "MPICALL == %s", name);
}

static const char *pair_filter(struct table *table, size_t row)
{
	const struct cell *cells = table_cells(table, row);

	return table_text(table, "RANK == %" PRIu64 " && MPIPEER == %" PRIu64 " && MPIWAY == sent",
			  cells[2].number, cells[3].number);
}

static struct error *fill(struct page *page)
{
	struct matrix_page *self = (struct matrix_page *)page;

	trace_join_family(&self->trace);
	return view_build(self->is_of_messages ? &mpi_message_matrix_view : &mpi_matrix_view,
			  app_model(page->app), &(struct view_request){ 0 }, &self->table);
}

static void deinit(struct page *page)
{
	table_deinit(&((struct matrix_page *)page)->table);
}

static uint64_t amount_at(const struct matrix_page *self, int sender, int receiver)
{
	return table_cells(&self->table, (size_t)sender)[receiver + 1].number;
}

static const char *ranks_at(const struct matrix_page *self, int index)
{
	return self->table.columns.items[index + 1].heading;
}

static struct short_text describe(const struct matrix_page *self, uint64_t amount)
{
	struct short_text result = trace_bytes(amount);

	if (self->is_of_messages)
		snprintf(result.text, sizeof(result.text), "%" PRIu64, amount);
	return result;
}

static void draw_cell(const struct matrix_page *self, const struct canvas *place, uint64_t amount,
		      double share, bool is_selected)
{
	static const char *const shades[][2] = {
		{ "\u2591", ":" }, { "\u2592", "+" }, { "\u2593", "*" }, { "\u2588", "#" }
	};
	const size_t shade = (size_t)(share * 3.999);
	const struct paint paint = is_selected ? theme_style(STYLE_SELECTED_BLOCK)
				   : amount    ? theme_block(HUE_ORANGE, share)
					       : theme_style(STYLE_FAINT);

	if (place->width == WIDE_CELL)
		canvas_printf(place, 0, 0, paint, "%*s ", WIDE_CELL - 1,
			      amount ? describe(self, amount).text : ".");
	else if (!amount || theme_has_colour())
		canvas_put(place, 0, 0, paint, amount ? "  " : ". ");
	else
		canvas_fill(place, 0, 0, place->width,
			    is_selected ? paint : theme_style(STYLE_PLAIN),
			    glyph(shades[shade][0], shades[shade][1]));
}

/* The first of @count, of which @room are shown, so that @selected is. */
static int first_shown(int selected, int count, int room)
{
	return MAX(0, MIN(selected - room / 2, count - room));
}

static void draw_grid(const struct matrix_page *self, struct canvas *canvas)
{
	const int count = (int)self->table.rows.count;
	const int width = MARGIN + count * WIDE_CELL <= canvas->width ? WIDE_CELL : NARROW_CELL;
	const int left = first_shown(self->receiver, count, (canvas->width - MARGIN) / width);
	const struct canvas heading = canvas_take_top(canvas, 1);
	const int top = first_shown(self->sender, count, canvas->height);
	uint64_t most = 1;

	for (int i = 0; i < count * count; i++)
		most = MAX(most, amount_at(self, i / count, i % count));
	for (int to = left; to < count; to += width == WIDE_CELL ? 1 : 4)
		canvas_printf(&heading, 0, MARGIN + (to - left) * width, theme_style(STYLE_HEADING),
			      "%*lu", width == WIDE_CELL ? width - 1 : 1,
			      strtoul(ranks_at(self, to), NULL, 10));
	for (int from = top; from < count; from++) {
		canvas_printf(canvas, from - top, 0, theme_style(STYLE_HEADING), "%*s", MARGIN - 1,
			      ranks_at(self, from));
		for (int to = left; to < count; to++) {
			const struct canvas place = canvas_part(
				canvas, from - top, MARGIN + (to - left) * width, 1, width);

			draw_cell(self, &place, amount_at(self, from, to),
				  (double)amount_at(self, from, to) / (double)most,
				  from == self->sender && to == self->receiver);
		}
	}
}

static void draw(struct page *page, const struct canvas *canvas)
{
	struct matrix_page *self = (struct matrix_page *)page;
	struct canvas rest = trace_draw_family(&self->trace, canvas);
	const struct canvas title = canvas_take_top(&rest, 1);
	const int last = (int)self->table.rows.count - 1;

	canvas_put(&title, 0, 0, theme_style(STYLE_STRONG), self->table.title);
	notes_draw(&self->table, &rest);
	if (last < 0)
		return;
	self->sender = MAX(0, MIN(self->sender, last));
	self->receiver = MAX(0, MIN(self->receiver, last));

	const struct canvas detail = canvas_take_bottom(&rest, 1);
	canvas_printf(&detail, 0, 1, theme_style(STYLE_PLAIN), "From %s to %s: %" PRIu64 " %s",
		      ranks_at(self, self->sender), ranks_at(self, self->receiver),
		      amount_at(self, self->sender, self->receiver),
		      self->is_of_messages ? "messages" : "bytes");
	draw_grid(self, &rest);
}

static bool handle(struct page *page, const struct input *input)
{
	struct matrix_page *self = (struct matrix_page *)page;
	const enum motion motion = input_motion(input->key);
	const int count = (int)self->table.rows.count;

	if (trace_handle_family(&self->trace, input))
		return true;
	if (input->key == 's') {
		self->is_of_messages = !self->is_of_messages;
		trace_fill_again(page);
	} else if (motion == MOTION_LEFT || motion == MOTION_RIGHT) {
		self->receiver =
			MAX(0, MIN(self->receiver + (motion == MOTION_LEFT ? -1 : 1), count - 1));
	} else if (motion != MOTION_NONE) {
		self->sender = MAX(0, MIN(self->sender + (int)motion_rows(motion, count / 2, count),
					  count - 1));
	}
	return input->key == 's' || motion != MOTION_NONE;
}

static const struct table *table_of(const struct page *page)
{
	return &((const struct matrix_page *)page)->table;
}

const struct page_ops mpi_functions_page = {
	.name = "mpi_functions",
	.title = "MPI",
	.summary = "time and bytes by MPI function",
	.keys = chart_keys,
	REPORT_PAGE(&mpi_functions_view, .filter_of = bar_filter, BY_TIME,
		    .resorted = &(const struct trace_report){ &mpi_function_bytes_view,
							      .filter_of = bar_filter, BY_BYTES }),
};

const struct page_ops mpi_ranks_page = {
	.name = "mpi_ranks",
	.title = "MPI by rank",
	.summary = "time and bytes of MPI calls by rank",
	.has_no_tab = true,
	.keys = chart_keys,
	REPORT_PAGE(&mpi_ranks_view, .filter_of = bar_filter, BY_TIME,
		    .resorted = &(const struct trace_report){ &mpi_rank_bytes_view,
							      .filter_of = bar_filter, BY_BYTES }),
};

const struct page_ops mpi_pairs_page = {
	.name = "mpi_pairs",
	.title = "MPI pairs",
	.summary = "messages by sender and receiver, as a list",
	.has_no_tab = true,
	.keys = report_keys,
	REPORT_PAGE(&mpi_pairs_view, .filter_of = pair_filter,
		    .columns = { { "bytes", "Bytes" }, { "messages", "Messages" } }),
};

const struct page_ops mpi_matrix_page = {
	.name = "mpi_matrix",
	.title = "MPI matrix",
	.summary = "messages by sender and receiver, as a heat map",
	.has_no_tab = true,
	.keys = matrix_keys,
	.size = sizeof(struct matrix_page),
	.is_offered = trace_is_offered,
	.fill = fill,
	.deinit = deinit,
	.draw = draw,
	.handle = handle,
	.table = table_of,
};
