/* Lays out a table's columns as aligned text, the same for reports and screens. */
#pragma once

#include "collector/base/buffer.h"
#include "viewer/views/table.h"

enum {
	HEADING_LINES = 3, /* two of words, one of units */
};

struct column_place {
	size_t start, width;
	size_t first_line; /* how much of the heading goes on its first line */
};

struct layout {
	const struct table *table;
	struct column_place *places;
	size_t name_start;
	size_t name_width; /* of fields: the longest name that has a value */
};

struct layout layout_of(const struct table *table);
void layout_deinit(struct layout *layout);

/* These replace the contents of @line. */
void layout_heading(const struct layout *layout, size_t index, struct buffer *line);
/* The line above the headings of a comparison; else empty. */
void layout_sides(const struct layout *layout, struct buffer *line);
/* A row up to where its name starts. */
void layout_cells(const struct layout *layout, size_t row, struct buffer *line);

/* Append a value. An exact zero is `0.`, padded to keep the points aligned. */
void cell_format(const struct cell *cell, struct buffer *out);
/* Append blanks until @line is @length long. */
void line_pad(struct buffer *line, size_t length);
