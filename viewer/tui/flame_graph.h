/* What the pages of flame graphs share: the drawing, the cursor, zooming and searching. */
#pragma once

#include "viewer/analysis/flame.h"
#include "viewer/tui/app.h"

struct flame_graph;

struct frame_look {
	struct paint paint;
	const char *mark; /* one character before the name, or NULL */
};

/* How a page differs. */
struct flame_style {
	struct frame_look (*look)(const struct flame_graph *graph, const struct flame_frame *frame);
	/* Each draws a line: what the colours mean, and the numbers of the selected frame. */
	void (*draw_legend)(const struct flame_graph *graph, const struct canvas *line);
	void (*describe)(const struct flame_graph *graph, const struct flame_frame *frame,
			 struct buffer *text);
};

/* The start of the page's state. Frames go by their index. */
struct flame_graph {
	struct page page;
	const struct flame_style *style;
	struct flame flame;
	char **labels; /* by function, and then NULL */
	enum unit unit;

	uint32_t cursor, zoom;
	uint32_t tip;	    /* the way up: a frame that the cursor came down from */
	uint32_t base;	    /* the lowest level that is shown */
	struct canvas area; /* where the frames were last drawn */

	bool *matches; /* by function; NULL until the search has been counted */
	unsigned search_count;
	uint64_t matched;
};

#define FLAME_GRAPH_KEYS \
	{ "Enter", "zoom in on this frame; so does +", "zoom" }, \
		{ "-", "zoom out by one caller", "out" }, { "0", "show all again", NULL }, \
		{ "Up, Down", "to a callee; to the caller", NULL }, \
		{ "{ }", "to the frame beside this one, however narrow", NULL }, \
	{ \
		"*", "to the top of the widest path", NULL \
	}

/* Lay out a new tree, and find the user's place in it. It takes over @labels. */
void flame_graph_show(struct flame_graph *graph, const struct node *nodes, size_t count,
		      const uint64_t *values, char **labels);
/* Append @value with its unit. */
void flame_graph_format(const struct flame_graph *graph, uint64_t value, struct buffer *text);
/* Of the whole graph, from 0 to 1. */
double flame_graph_share(const struct flame_graph *graph, uint64_t value);
/* Whether @frame takes less than a column. */
bool flame_graph_is_narrow(const struct flame_graph *graph, const struct flame_frame *frame);
/* The frame that is drawn in a column of a level, or NULL. */
const struct flame_frame *flame_graph_at(const struct flame_graph *graph, uint32_t depth, int x);
/* Bring `matches` and `matched` up to date with the last search. */
void flame_graph_match(struct flame_graph *graph);

void flame_graph_deinit(struct page *page);
void flame_graph_draw(struct page *page, const struct canvas *canvas);
bool flame_graph_handle(struct page *page, const struct input *input);
void flame_graph_tell_focus(const struct page *page, struct focus *focus);
bool flame_graph_search(struct page *page, const regex_t *pattern, int step);
