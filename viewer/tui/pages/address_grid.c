#include "config.h"

#include "viewer/tui/pages/address_grid.h"

#include <inttypes.h>

enum {
	LABEL_WIDTH = 14,
	WIDTH_FOR_LABELS = 46,
	MOST_COLUMNS = 128,
	COARSEST = 50,
	WHEEL_STEP = 3,
};

void grid_deinit(struct address_grid *grid)
{
	vector_deinit(&grid->ranges);
}

static uint64_t rows_of(const struct address_grid *grid, const struct address_range *range)
{
	return ((range->end - range->start - 1) >> grid->bits) / grid->columns + 1;
}

static uint64_t row_count(const struct address_grid *grid)
{
	uint64_t rows = 0;

	vector_for_each (range, &grid->ranges)
		rows += rows_of(grid, range);
	return rows;
}

/* Empty beyond the last. */
static struct address_range row_at(const struct address_grid *grid, uint64_t row)
{
	const uint64_t size = grid->columns << grid->bits;

	vector_for_each (range, &grid->ranges) {
		if (row < rows_of(grid, range)) {
			const uint64_t start = range->start + row * size;

			return (struct address_range){ start,
						       start + MIN(size, range->end - start) };
		}
		row -= rows_of(grid, range);
	}
	return (struct address_range){ 0 };
}

struct spot {
	uint64_t row, column;
};

/* Of the cell that has the cursor, or of the nearest. */
static struct spot find_cursor(const struct address_grid *grid)
{
	uint64_t row = 0;

	vector_for_each (range, &grid->ranges) {
		if (grid->cursor < range->end || range == &vector_last(&grid->ranges)) {
			const uint64_t address =
				MIN(MAX(grid->cursor, range->start), range->end - 1);
			const uint64_t cell = (address - range->start) >> grid->bits;

			return (struct spot){ row + cell / grid->columns, cell % grid->columns };
		}
		row += rows_of(grid, range);
	}
	return (struct spot){ 0 };
}

static struct address_range cell_at(const struct address_grid *grid, struct spot spot)
{
	const struct address_range row = row_at(grid, spot.row);

	if (row.start == row.end)
		return row;
	const uint64_t column = MIN(spot.column, (row.end - row.start - 1) >> grid->bits);
	const uint64_t start = row.start + (column << grid->bits);
	return (struct address_range){ start,
				       start + MIN(UINT64_C(1) << grid->bits, row.end - start) };
}

struct address_range grid_selected(const struct address_grid *grid)
{
	return grid->columns ? cell_at(grid, find_cursor(grid)) : (struct address_range){ 0 };
}

static void choose_scale(struct address_grid *grid)
{
	/* With more ranges than lines, coarser cells would not make them fit. */
	const uint64_t wanted = MAX((uint64_t)grid->area.height, grid->ranges.count * 3 / 2);

	for (grid->columns = MOST_COLUMNS; grid->columns > (uint64_t)MAX(grid->area.width, 1);)
		grid->columns /= 2;
	for (grid->bits = grid->finest; grid->bits < COARSEST && row_count(grid) > wanted;)
		grid->bits++;
	grid->zoom = MIN(grid->zoom, grid->bits - grid->finest);
	grid->bits -= grid->zoom;
}

void grid_draw(struct address_grid *grid, const struct canvas *canvas, bool has_cursor,
	       grid_painter *paint, const void *context)
{
	const int left = canvas->width >= WIDTH_FOR_LABELS ? LABEL_WIDTH : 1;
	const uint64_t height = (uint64_t)MAX(canvas->height, 1);
	const struct canvas labels = canvas_part(canvas, 0, 1, canvas->height, left - 1);
	struct grid_cell cells[MOST_COLUMNS];

	grid->area = canvas_part(canvas, 0, left, canvas->height, canvas->width);
	choose_scale(grid);

	const struct spot cursor = find_cursor(grid);
	const uint64_t rows = row_count(grid);
	grid->top = MAX(MIN(grid->top, cursor.row), cursor.row - MIN(cursor.row, height - 1));
	grid->top = MIN(grid->top, rows - MIN(rows, height));
	for (int y = 0; y < canvas->height && grid->top + (uint64_t)y < rows; y++) {
		const struct address_range row = row_at(grid, grid->top + (uint64_t)y);
		const size_t count = ((row.end - row.start - 1) >> grid->bits) + 1;
		const bool is_current = has_cursor && grid->top + (uint64_t)y == cursor.row;

		canvas_printf(&labels, y, 0, theme_style(is_current ? STYLE_KEY : STYLE_FAINT),
			      "%012" PRIx64, row.start);
		paint(context, row, UINT64_C(1) << grid->bits, cells, count);
		if (is_current)
			cells[cursor.column] =
				(struct grid_cell){ "@", theme_block(HUE_YELLOW, 1) };
		for (size_t x = 0; x < count; x++)
			canvas_fill(&grid->area, y, (int)x, 1, cells[x].paint, cells[x].glyph);
	}
}

static void move_rows(struct address_grid *grid, int64_t rows)
{
	struct spot spot = find_cursor(grid);

	spot.row = MIN((uint64_t)MAX((int64_t)spot.row + rows, 0), row_count(grid) - 1);
	grid->cursor = cell_at(grid, spot).start;
}

static void move_back(struct address_grid *grid)
{
	const struct spot spot = find_cursor(grid);

	if (spot.column)
		grid->cursor = cell_at(grid, (struct spot){ spot.row, spot.column - 1 }).start;
	else if (spot.row)
		grid->cursor = cell_at(grid, (struct spot){ spot.row - 1, MOST_COLUMNS }).start;
}

static bool move(struct address_grid *grid, enum motion motion)
{
	const int page = MAX(grid->area.height, 1);

	if (motion == MOTION_FIRST || motion == MOTION_LAST)
		grid->cursor = motion == MOTION_FIRST ? 0 : UINT64_MAX;
	else if (motion == MOTION_RIGHT)
		grid->cursor = grid_selected(grid).end;
	else if (motion == MOTION_LEFT)
		move_back(grid);
	else if (motion != MOTION_NONE)
		move_rows(grid, (int)motion_rows(motion, page, 0));
	return motion != MOTION_NONE;
}

bool grid_handle(struct address_grid *grid, const struct input *input)
{
	int y, x;

	if (!grid->columns || !grid->ranges.count)
		return false;
	if (input->key == '+' || input->key == '=')
		grid->zoom++;
	else if (input->key == '-' || input->key == '0')
		grid->zoom = input->key == '-' && grid->zoom ? grid->zoom - 1 : 0;
	else if (input->key == INPUT_WHEEL_UP || input->key == INPUT_WHEEL_DOWN)
		move_rows(grid, input->key == INPUT_WHEEL_UP ? -WHEEL_STEP : WHEEL_STEP);
	else if (input->key == INPUT_CLICK && canvas_holds(&grid->area, input, &y, &x))
		grid->cursor =
			cell_at(grid,
				(struct spot){ MIN(grid->top + (uint64_t)y, row_count(grid) - 1),
					       (uint64_t)x })
				.start;
	else
		return move(grid, input_motion(input->key));
	return true;
}

int grid_legend(const struct canvas *line, int x, struct grid_cell cell, const char *meaning)
{
	x = canvas_put(line, 0, x, cell.paint, cell.glyph);
	return canvas_put(line, 0, x + 1, theme_style(STYLE_FAINT), meaning) + 2;
}
