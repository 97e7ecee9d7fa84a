/* What the pages share that draw against time. */
#pragma once

#include "viewer/analysis/timeline.h"
#include "viewer/tui/canvas.h"

struct short_text {
	char text[32];
};

/* Three digits and a unit, such as "1.50 ms", "12.0 MiB" or "3.40k". */
struct short_text chart_amount(enum unit unit, double value);
/* In seconds, with the digits that tell times @precision apart. */
struct short_text chart_time(uint64_t time, uint64_t precision);

/* One character, of which the lower @share is filled. A share above 0 always shows. */
const char *chart_level(double share);
enum hue chart_state_hue(enum thread_state state);
const char *chart_state_name(enum thread_state state);
/* A character for a state that takes @share of a cell: a level, or a letter if that is clearer. */
const char *chart_state_glyph(enum thread_state state, double share);
/* Draw an entry of a legend if it fits whole, and return the column for the next. */
int chart_legend(const struct canvas *line, int x, struct paint paint, const char *mark,
		 const char *name);

/* Ticks and their times; a column is a slice. */
void chart_axis(const struct canvas *line, const struct slicing *slicing);
/* The sample points of @experiment, with their labels. */
void chart_points(const struct canvas *line, const struct slicing *slicing,
		  const struct experiment *experiment);
const char *chart_point_glyph(const struct point *point);

/* Such as "redis-server, PID 17 (_f1)". The caller frees it. */
char *chart_process_name(const struct experiment *experiment);
