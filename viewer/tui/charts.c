#include "config.h"

#include "viewer/tui/charts.h"

#include <inttypes.h>

#include "collector/base/clock.h"
#include "collector/base/file.h"
#include "collector/base/text.h"

enum {
	LEVELS = 8,
	NS_DIGITS = 9,
	TICK_GAP = 3,
};

static const struct {
	const char *name, *letter;
	enum hue hue;
} states[STATE_COUNT] = {
	[STATE_USER] = { "user", "#", HUE_GREEN },
	[STATE_SYSTEM] = { "system", "s", HUE_BLUE },
	[STATE_WAIT] = { "wait CPU", "w", HUE_YELLOW },
	[STATE_LOCK] = { "lock", "L", HUE_RED },
	[STATE_SLEEP] = { "sleep", "_", HUE_GREY },
	[STATE_IOWAIT] = { "I/O", "i", HUE_CYAN },
	[STATE_TEXT_FAULT] = { "text fault", "t", HUE_MAGENTA },
	[STATE_DATA_FAULT] = { "data fault", "d", HUE_MAGENTA },
	[STATE_STOP] = { "stopped", "x", HUE_GREY },
};

struct short_text chart_amount(enum unit unit, double value)
{
	static const char *const times[] = { " ns", " us", " ms", " s", NULL };
	static const char *const sizes[] = { " B", " KiB", " MiB", " GiB", " TiB", NULL };
	static const char *const counts[] = { "", "k", "M", "G", "T", NULL };
	const char *const *first = unit == UNIT_NANOSECONDS ? times
				   : unit == UNIT_BYTES	    ? sizes
							    : counts;
	const char *const *suffix = first;
	struct short_text out;

	for (; value >= 1000 && suffix[1]; suffix++)
		value /= unit == UNIT_BYTES ? 1024 : 1000;
	const bool is_whole = value >= 100 || (suffix == first && value == (double)(int)value);
	snprintf(out.text, sizeof(out.text), "%.*f%s",
		 is_whole      ? 0
		 : value >= 10 ? 1
			       : 2,
		 value, *suffix);
	return out;
}

struct short_text chart_time(uint64_t time, uint64_t precision)
{
	struct short_text out;
	int length = snprintf(out.text, sizeof(out.text), "%" PRIu64 ".%09" PRIu64,
			      time / NS_PER_SECOND, time % NS_PER_SECOND);

	for (int dropped = 0; dropped < NS_DIGITS && precision >= 10; dropped++, precision /= 10)
		length--;
	out.text[length - (out.text[length - 1] == '.')] = '\0';
	return out;
}

const char *chart_level(double share)
{
	static const char *const blocks[] = { "\u2581", "\u2582", "\u2583", "\u2584",
					      "\u2585", "\u2586", "\u2587", "\u2588" };
	static const char *const letters[] = { "_", ".", ".", ":", ":", "=", "#", "#" };
	const int level = MAX((int)(MIN(share, 1) * LEVELS + 0.5), 1) - 1;

	return share > 0 ? glyph(blocks[level], letters[level]) : " ";
}

enum hue chart_state_hue(enum thread_state state)
{
	return states[state].hue;
}

const char *chart_state_name(enum thread_state state)
{
	return states[state].name;
}

const char *chart_state_glyph(enum thread_state state, double share)
{
	if (!theme_has_colour())
		return states[state].letter;
	if (state == STATE_STOP)
		return glyph("\u2592", "x");
	if (state == STATE_SLEEP)
		return glyph(share < 1 ? "\u2581" : "\u2591", "_");
	return glyph(chart_level(share), states[state].letter);
}

int chart_legend(const struct canvas *line, int x, struct paint paint, const char *mark,
		 const char *name)
{
	if (x + canvas_measure(mark) + 1 + canvas_measure(name) > line->width)
		return x;
	x = canvas_put(line, 0, x, paint, mark);
	return canvas_put(line, 0, x + 1, theme_style(STYLE_FAINT), name) + 2;
}

/* The least of 1, 2, 5, 10... that is at least @least. */
static uint64_t round_up(uint64_t least)
{
	uint64_t power = 1;

	while (power * 5 < least && power <= UINT64_MAX / 100)
		power *= 10;
	return power * (least <= power ? 1 : least <= 2 * power ? 2 : 5);
}

void chart_axis(const struct canvas *line, const struct slicing *slicing)
{
	const uint64_t end = slicing->start + slicing->step * slicing->count;
	const size_t width = strlen(chart_time(end, slicing->step * 10).text) + 1 + TICK_GAP;
	const uint64_t tick = round_up(slicing->step * width);

	for (uint64_t i = (slicing->start + tick - 1) / tick; i <= (end - 1) / tick && end; i++) {
		const int x = (int)((i * tick - slicing->start) / slicing->step);
		const struct short_text time = chart_time(i * tick, tick);

		canvas_fill(line, 0, x, 1, theme_style(STYLE_FAINT), glyph("\u258f", "|"));
		if (x + canvas_measure(time.text) + 2 <= line->width)
			canvas_printf(line, 0, x + 1, theme_style(STYLE_HEADING), "%ss", time.text);
	}
}

const char *chart_point_glyph(const struct point *point)
{
	switch (point->cause) {
	case CAUSE_PAUSE:
		return glyph("\u2016", "P");
	case CAUSE_RESUME:
		return glyph("\u25b8", "R");
	case CAUSE_DEBUGGER_STOP:
		return glyph("\u25a0", "!");
	case CAUSE_MANUAL:
	case CAUSE_SIGNAL:
		return glyph("\u25be", "v");
	default:
		return glyph("\u2577", ",");
	}
}

static int importance(const struct point *point)
{
	if (!point)
		return 0;
	if (*point->label)
		return 3;
	return point->cause == CAUSE_PERIODIC || point->cause == CAUSE_START ||
			       point->cause == CAUSE_END
		       ? 1
		       : 2;
}

void chart_points(const struct canvas *line, const struct slicing *slicing,
		  const struct experiment *experiment)
{
	AUTO_FREE const struct point **columns = xcalloc(slicing->count + 1, sizeof(*columns));

	vector_for_each (point, &experiment->points) {
		const uint64_t x = (point->time - slicing->start) / slicing->step;

		if (point->time >= slicing->start && x < slicing->count &&
		    importance(point) >= importance(columns[x]))
			columns[x] = point;
	}
	/* A label names the sample that its point ends, and so stands before it. */
	for (int x = 0, free_from = 0; x < (int)slicing->count; x++) {
		const bool is_notable = importance(columns[x]) > 1;

		if (!columns[x])
			continue;
		const struct paint paint = theme_ink(is_notable ? HUE_ORANGE : HUE_GREY);
		canvas_fill(line, 0, x, 1, paint, chart_point_glyph(columns[x]));
		if (!is_notable)
			continue;
		AUTO_FREE char *label = text_printable(columns[x]->label);
		const int width = MIN(canvas_measure(label), x - free_from);
		const struct canvas room = canvas_part(line, 0, x - width, 1, width);
		canvas_put(&room, 0, 0, paint, label);
		free_from = MIN(x + 2, line->width);
	}
}

char *chart_process_name(const struct experiment *experiment)
{
	const struct run *run = &experiment->run;
	const char *program = *run->executable || !run->arguments.count ? run->executable
									: run->arguments.items[0];
	AUTO_FREE char *name =
		experiment->rank != NO_RANK
			? xasprintf("Rank %" PRId64 ": %s, PID %" PRIu64 " on %s", experiment->rank,
				    path_base(program), run->pid, run->host)
			: xasprintf("%s, PID %" PRIu64 " (%s)", path_base(program), run->pid,
				    *run->lineage ? run->lineage : path_base(experiment->path));

	return text_printable(name);
}
