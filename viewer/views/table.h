/*
 * What a view makes and a front end draws. Cells hold values, not text, so that a front end may
 * format them its own way. All text in a table is safe on a terminal.
 */
#pragma once

#include "viewer/symbols/symbols.h"

enum cell_type {
	CELL_BLANK,
	CELL_TEXT,
	CELL_COUNT,
	CELL_BYTES,
	CELL_TIME,	  /* in nanoseconds */
	CELL_PERCENT,	  /* in `real` */
	CELL_RATIO,	  /* the same */
	CELL_CHANGE,	  /* in `change` */
	CELL_TIME_CHANGE, /* the same, in nanoseconds */
	CELL_REAL, /* in `real`: a plain number with a fraction, such as cycles per instruction */
};

struct cell {
	enum cell_type type;
	union {
		uint64_t number;
		int64_t change;
		double real;
		const char *text;
	};
};

struct column {
	const char *key;     /* names it to a program, such as `e%totalcpu` */
	const char *heading; /* NULL if it shares the heading of the column before */
	const char *unit;
	bool is_sort_key;
};

enum row_role {
	ROW_PLAIN,
	ROW_CALLER,
	ROW_CENTRE, /* the function that a callers-callees panel is about */
	ROW_CALLEE,
	ROW_ENTRY, /* this and the rest are for TABLE_STACKS */
	ROW_CAPTION,
	ROW_FRAME,
};

/* A frame of a call stack. Texts that are not known are NULL. */
struct row_frame {
	const char *name; /* all of it in one line */
	const char *function, *file, *object;
	uint64_t offset; /* in the function */
	uint32_t line;
	bool is_inlined;
};

struct row {
	const char *name; /* must outlive the table */
	function_id function;
	enum row_role role;
	uint32_t depth;		       /* in a tree */
	bool has_sibling;	       /* in a tree: a later one */
	bool opens_section;	       /* a panel, an experiment or a sample begins here */
	location_id location;	       /* this and the frame are for TABLE_STACKS */
	const struct row_frame *frame; /* or NULL */
};

enum table_style {
	TABLE_METRICS, /* the columns, then the name */
	TABLE_TREE,    /* the same, with the names drawn as a tree */
	TABLE_PANEL,   /* the same, with a rule above the rows of each role */
	TABLE_LIST,    /* columns under ruled headings, without names */
	TABLE_FIELDS,  /* the name, then one cell; a blank one makes the name a line of its own */
	TABLE_STACKS,  /* call stacks with values: see stack_rows.h */
};

struct table {
	enum table_style style;
	const char *title; /* or NULL */
	VECTOR(struct column) columns;
	text_list sides; /* in a comparison, by column: whose values it has, or NULL */
	VECTOR(struct row) rows;
	VECTOR(struct cell) cells;
	size_t cells_per_line; /* TABLE_STACKS as text: 0 puts them all after the name */
	size_t omitted;	       /* entries beyond the limit */
	text_list notes;       /* sentences on how to read the numbers, which follow the rows */
	VECTOR(char *) strings;
	struct map frames; /* owns those of the rows */
};

void table_deinit(struct table *table);

/* Printable text that lives as long as the table. */
PRINTF_LIKE(2, 3) const char *table_text(struct table *table, const char *format, ...);
void table_add_columns(struct table *table, const struct column *columns, size_t count);
/* Add a row after the last column. Returns its blank cells, valid until the next row. */
struct cell *table_add_row(struct table *table, struct row row);
/* For TABLE_FIELDS. */
void table_add_field(struct table *table, const char *name, struct cell value);
void table_add_section(struct table *table, const char *heading);

static inline const struct cell *table_cells(const struct table *table, size_t row)
{
	return &table->cells.items[row * table->columns.count];
}

static inline const char *table_side(const struct table *table, size_t column)
{
	return column < table->sides.count ? table->sides.items[column] : NULL;
}

/* A change without its sign. */
struct cell cell_magnitude(const struct cell *change);
struct cell cell_of_unit(enum unit unit, uint64_t value);

static inline struct cell cell_of_text(const char *text)
{
	return (struct cell){ .type = CELL_TEXT, .text = text };
}
