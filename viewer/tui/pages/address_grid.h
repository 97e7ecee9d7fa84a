/* Stretches of addresses as rows of cells, with a cursor and a zoom: the maps of heap and pages. */
#pragma once

#include <stdint.h>

#include "collector/base/vector.h"
#include "viewer/tui/canvas.h"

struct address_range {
	uint64_t start, end;
};

struct grid_cell {
	const char *glyph;
	struct paint paint;
};

/* Tell how the @count cells from @start look. Only the last may be cut short, by @end. */
typedef void grid_painter(const void *context, struct address_range row, uint64_t cell_size,
			  struct grid_cell *cells, size_t count);

/* All zeroes is an empty grid. */
struct address_grid {
	VECTOR(struct address_range) ranges; /* rising and not empty; each starts a row */
	uint64_t cursor;		     /* an address */
	unsigned finest;		     /* the smallest cell has 2^this bytes */
	unsigned zoom;			     /* 0 fits all that it can on the screen */

	/* As last drawn. */
	struct canvas area;
	unsigned bits;
	uint64_t columns, top;
};

void grid_deinit(struct address_grid *grid);
void grid_draw(struct address_grid *grid, const struct canvas *canvas, bool has_cursor,
	       grid_painter *paint, const void *context);
/* The cell under the cursor, as last drawn. Empty if there is none. */
struct address_range grid_selected(const struct address_grid *grid);
/* Motions, the mouse, and + - 0. */
bool grid_handle(struct address_grid *grid, const struct input *input);
/* One entry of a legend. Returns where the next goes. */
int grid_legend(const struct canvas *line, int x, struct grid_cell cell, const char *meaning);
