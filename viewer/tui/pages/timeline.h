/* The state of the timeline, which its files share. */
#pragma once

#include "viewer/analysis/profile.h"
#include "viewer/tui/app.h"
#include "viewer/tui/charts.h"

struct timeline_row {
	const struct lane *lane;
	char *name;
	bool is_heading; /* of the process that the lane is in */
	bool is_first;	 /* of its thread */
	bool is_folded;	 /* the other rows of its thread are left out */
	uint64_t process_weight, thread_weight;
	size_t order;
};

enum thread_order {
	ORDER_UNCHOSEN,
	ORDER_BY_NUMBER,
	ORDER_BY_WORK,
};

struct timeline_view {
	unsigned version; /* of the app, or 0 if it is not filled */
	enum thread_order order;
	int name_width;
	bool is_zoomed, has_caliper, is_in_stack;
	bool knows_event; /* the one under the cursor has been looked for */
	bool was_drawn;
	bool folds;	       /* at most one thread has more than one row */
	size_t unfolded_count; /* of rows */
	struct timeline timeline;
	VECTOR(struct timeline_row) rows;
	size_t row, top;
	struct lane_key {
		size_t experiment;
		uint64_t thread, kind;
	} chosen; /* the lane of `row`, to find it after a change */

	uint64_t time; /* of the cursor */
	struct slicing slicing;
	uint64_t caliper; /* the first, while the second is to come */

	struct timeline_event event;
	struct placer *placer;
	struct table stack;
	size_t frame, top_frame;
	char *filter, *filter_title; /* for the thread of `row` */

	struct canvas axis, names, plot, frames; /* where they were last drawn */
};

static inline const struct lane *timeline_lane(const struct timeline_view *view)
{
	return view->rows.count ? view->rows.items[view->row].lane : NULL;
}

/* The first row of `stack` stands for all of it. */
static inline size_t timeline_frame_count(const struct timeline_view *view)
{
	return MAX(view->stack.rows.count, 1) - 1;
}

static inline const struct row *timeline_frame(const struct timeline_view *view, size_t frame)
{
	return &view->stack.rows.items[frame + 1];
}

/* The interval that the calipers have put in the filter last. False if there is none. */
bool timeline_calipers(const struct app *app, struct period *ret);
/* Bring the cursor into the plot, and read the events that it takes to draw it. */
void timeline_prepare(struct app *app, struct timeline_view *view);

/* A @step is 1 for later and -1 for earlier. */
void timeline_set_caliper(struct app *app, struct timeline_view *view);
void timeline_fit_slices(struct timeline_view *view);
void timeline_move_to(struct timeline_view *view, uint64_t time);
/* To an event in the column where the selected lane has most to do. */
void timeline_move_to_busiest(struct app *app, struct timeline_view *view);
void timeline_pan(struct timeline_view *view, int step);
void timeline_zoom(struct timeline_view *view, bool is_inwards);
void timeline_zoom_to_calipers(struct app *app, struct timeline_view *view);
void timeline_step_to_event(struct app *app, struct timeline_view *view, int step);
void timeline_step_to_point(struct app *app, struct timeline_view *view, int step);
void timeline_find_event_again(struct app *app, struct timeline_view *view);
void timeline_move_by_column(struct timeline_view *view, int step);

/* Make the rows, and keep the cursor on its lane. */
void timeline_arrange(struct timeline_view *view);
bool timeline_is_of_chosen_thread(const struct timeline_view *view, const struct timeline_row *row);
void timeline_drop_rows(struct timeline_view *view);
void timeline_draw(struct page *page, struct timeline_view *view, const struct canvas *canvas);
/* The fields and the stack of the event under the cursor. */
void timeline_draw_event(struct timeline_view *view, const struct canvas *canvas);
