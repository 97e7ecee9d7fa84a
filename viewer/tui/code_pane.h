/* Annotated source or disassembly in a part of the screen. */
#pragma once

#include "viewer/tui/list.h"
#include "viewer/views/code_rows.h"

/* All zeroes is an empty pane. */
struct code_pane {
	struct list list; /* has a row for each of `code.rows` */
	struct code_rows code;
	enum listing_kind kind;
	char *title;
	int line_width, address_width;
	bool is_compact;       /* the list has one column for each measure */
	bool has_wide_indents; /* which a compact list halves */

	/* For a disassembly beside its source: by row, the row of the source, or SIZE_MAX. */
	size_t *links;
	size_t linked; /* the row of the source whose instructions are marked */
};

/* The pane is empty after an error. Its cursor keeps its number. */
MUST_CHECK struct error *code_pane_fill(struct code_pane *pane, const struct page *page,
					const struct listing_request *request);
void code_pane_clear(struct code_pane *pane);
void code_pane_deinit(struct code_pane *pane);

static inline bool code_pane_is_empty(const struct code_pane *pane)
{
	return !pane->code.rows.count;
}

/* The pane must not be empty. */
static inline const struct code_row *code_pane_selected(const struct code_pane *pane)
{
	return &pane->code.rows.items[pane->list.cursor];
}

/* Its title, its warnings and its rows. */
void code_pane_draw(struct code_pane *pane, const struct canvas *canvas);
/* A line with the selected row's place and numbers. */
void code_pane_describe(const struct code_pane *pane, const struct canvas *line);
