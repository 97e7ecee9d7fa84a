/* The first page: a briefing, laid out on a sheet that scrolls. Each line leads to a view. */
#include "config.h"

#include "collector/base/text.h"
#include "viewer/tui/figures.h"
#include "viewer/tui/list_page.h"
#include "viewer/tui/notes.h"
#include "viewer/tui/pages.h"
#include "viewer/tui/pages/calltree.h"
#include "viewer/views/briefing.h"

enum {
	COLUMNS_FOR_TWO = 130,
	STATE_WIDTH = 39,
	FEWEST_ROWS = 3,
	MOST_TEXT_LINES = 4,
	BAR_WIDTH = 8,
	LABEL_WIDTH = 10,
	TITLE = -1, /* this and the next are in place of a brief's index */
	STATE_BAR = -2,
};

/* Where something is on the sheet. */
struct spot {
	enum topic topic;
	int index;
	int y, x, height, width;
	int skipped; /* briefs that are left out before it */
};

struct overview {
	struct page page;
	struct briefing briefing;
	VECTOR(struct spot) spots;
	enum topic topic; /* this and the index are the selection */
	int index, top;
	struct canvas shown;
};

static const struct state_look {
	const char *metric;
	enum hue hue;
	const char *letter; /* for want of colour */
} looks[] = {
	{ "user", HUE_GREEN, "#" },	    { "system", HUE_BLUE, "s" },
	{ "wait", HUE_YELLOW, "w" },	    { "lock", HUE_RED, "L" },
	{ "sleep", HUE_GREY, "_" },	    { "iowait", HUE_CYAN, "i" },
	{ "textpfault", HUE_MAGENTA, "t" }, { "datapfault", HUE_MAGENTA, "d" },
};

static int count_of(const struct overview *overview, enum topic topic)
{
	return (int)overview->briefing.briefs[topic].count;
}

static const struct brief *brief_at(const struct overview *overview, enum topic topic, int index)
{
	return &overview->briefing.briefs[topic].items[index];
}

static struct error *fill(struct page *page)
{
	struct overview *overview = (struct overview *)page;

	if (!overview->spots.count)
		overview->topic = TOPIC_ADVICE;
	briefing_make(app_model(page->app), &overview->briefing);
	if (!count_of(overview, overview->topic))
		overview->topic = TOPIC_ADVICE;
	overview->index = MIN(overview->index, count_of(overview, overview->topic) - 1);
	for (int i = 0; page->app->focus.function && i < count_of(overview, overview->topic); i++)
		if (brief_at(overview, overview->topic, i)->function == page->app->focus.function &&
		    overview->topic != TOPIC_ADVICE)
			overview->index = i;
	return NULL;
}

static void deinit(struct page *page)
{
	briefing_deinit(&((struct overview *)page)->briefing);
	vector_deinit(&((struct overview *)page)->spots);
}

/* @next is where the next spot goes. */
static void place(struct overview *overview, struct spot *next, int index, int height)
{
	next->index = index;
	next->height = height;
	vector_push(&overview->spots, *next);
	next->y += height;
	next->skipped = 0;
}

static void place_states(struct overview *overview, struct spot *next)
{
	const int count = count_of(overview, TOPIC_STATES),
		  across = MAX(next->width / STATE_WIDTH, 1);

	place(overview, next, STATE_BAR, 1);
	for (int i = 0; i < count; i++) {
		struct spot spot = { TOPIC_STATES, .y = next->y + i / across,
				     .x = i % across * (next->width / across),
				     .width = next->width / across };

		place(overview, &spot, i, 1);
	}
	next->y += (count + across - 1) / across;
}

/* A list of functions gets @rows lines. Of the path, the start and the end are kept. */
static void place_topic(struct overview *overview, struct spot *next, enum topic topic, int rows)
{
	const int count = count_of(overview, topic);
	const bool is_text = topic == TOPIC_ADVICE || topic == TOPIC_DATA;

	next->topic = topic;
	if (!count)
		return;
	if (topic != TOPIC_RUN) {
		next->y += overview->shown.height >= 36;
		place(overview, next, TITLE, 1);
	}
	if (topic == TOPIC_STATES) {
		place_states(overview, next);
		return;
	}
	for (int i = 0; i < (topic == TOPIC_HOTTEST ? MIN(count, rows) : count); i++) {
		const int lines = is_text ? notes_wrap(&(struct canvas){ .width = next->width - 2 },
						       theme_style(STYLE_PLAIN),
						       brief_at(overview, topic, i)->text)
					  : 1;

		if (topic == TOPIC_PATH && i == 1 && count > rows)
			i += next->skipped = count - rows;
		place(overview, next, i, MIN(MAX(lines, 1), MOST_TEXT_LINES));
	}
}

/* Returns the height of the sheet. */
static int lay_out(struct overview *overview, int rows)
{
	const int width = overview->shown.width;
	struct spot left = { .width = width };

	overview->spots.count = 0;
	place_topic(overview, &left, TOPIC_RUN, rows);
	place_topic(overview, &left, TOPIC_STATES, rows);

	struct spot right = { .y = left.y, .x = width / 2 + 1, .width = width - width / 2 - 1 };
	struct spot *second = width >= COLUMNS_FOR_TWO ? &right : &left;
	left.width = second == &left ? width : width / 2 - 1;
	place_topic(overview, &left, TOPIC_ADVICE, rows);
	place_topic(overview, &left, TOPIC_HOTTEST, rows);
	place_topic(overview, second, TOPIC_PATH, second == &left ? rows : 2 * rows);
	place_topic(overview, second, TOPIC_TRACING, rows);
	place_topic(overview, second, TOPIC_DATA, rows);
	return MAX(left.y, right.y);
}

/* The lists grow while all fits on the screen. */
static int fit(struct overview *overview)
{
	int rows = FEWEST_ROWS;

	while (rows < overview->shown.height &&
	       lay_out(overview, rows + 1) <= overview->shown.height)
		rows++;
	return lay_out(overview, rows);
}

/* The selected brief's spot, or else the nearest before it. */
static const struct spot *selected(const struct overview *overview)
{
	const struct spot *found = overview->spots.items;

	vector_for_each (spot, &overview->spots)
		if (spot->topic == overview->topic && spot->index >= 0 &&
		    spot->index <= overview->index)
			found = spot;
	return found;
}

static void fill_state(const struct canvas *canvas, int x, int width, const struct brief *state)
{
	const struct state_look *look = looks;

	while (look < &looks[ARRAY_SIZE(looks) - 1] && !text_equal(look->metric, state->metric))
		look++;
	canvas_fill(canvas, 0, x, width, theme_ink(look->hue),
		    theme_has_colour() ? glyph("\u2587", look->letter) : look->letter);
}

static void draw_state_bar(const struct overview *overview, const struct canvas *line)
{
	double sum = 0;
	int x = 0;

	vector_for_each (state, &overview->briefing.briefs[TOPIC_STATES]) {
		const int end = (int)((sum += state->share) * (line->width - 2) + 0.5);

		fill_state(line, 1 + x, end - x, state);
		x = end;
	}
}

static struct paint shade(struct paint paint, bool is_selected)
{
	return is_selected ? theme_selected(paint) : paint;
}

static void draw_function(const struct spot *spot, const struct brief *brief, bool is_selected,
			  struct paint text, const struct canvas *line)
{
	const struct paint heat = shade(theme_heat(brief->share), is_selected);
	const struct paint faint = shade(theme_style(STYLE_FAINT), is_selected);
	int x = canvas_printf(line, 0, 1, heat, "%10s %6s ", brief->amount,
			      figure_of_share(brief->share).text);

	canvas_bar(line, 0, x, BAR_WIDTH, heat, brief->share);
	x += BAR_WIDTH + 1;
	if (spot->topic == TOPIC_PATH && spot->index)
		x = canvas_put(line, 0, x, faint, glyph("\u2514 ", "> "));
	if (spot->skipped)
		x = canvas_printf(line, 0, x, faint, "(%d more) %s ", spot->skipped,
				  glyph("\u203a", ">"));
	if (brief->is_recursive)
		x = canvas_put(line, 0, x, shade(theme_ink(HUE_GREEN), is_selected),
			       glyph("\u21bb ", "@ "));
	canvas_name(line, 0, x, text, brief->text);
}

static void draw_brief(const struct overview *overview, const struct spot *spot, bool is_selected,
		       struct canvas area)
{
	const struct brief *brief = brief_at(overview, spot->topic, spot->index);
	const regex_t *pattern = overview->page.app->pattern;
	const bool matches = pattern && regexec(pattern, brief->text, 0, NULL, 0) == 0;
	const struct paint plain = shade(theme_style(STYLE_PLAIN), is_selected);
	const struct paint text = matches ? shade(theme_style(STYLE_MATCH), is_selected) : plain;

	for (int y = 0; y < area.height; y++)
		canvas_fill(&area, y, 0, area.width, plain, " ");
	canvas_put(&area, 0, 0, plain, is_selected ? ">" : "");
	if (spot->topic == TOPIC_RUN) {
		const struct canvas facts = canvas_take_right(
			&area, MIN(canvas_measure(brief->amount ?: "") + 2, area.width * 2 / 3));

		canvas_put(&area, 0, 1, shade(theme_style(STYLE_STRONG), is_selected), brief->text);
		canvas_put(&facts, 0, 1, plain, brief->amount ?: "");
	} else if (spot->topic == TOPIC_STATES) {
		fill_state(&area, 1, 2, brief);
		canvas_printf(&area, 0, 4, text, "%-16s%10s %6s", brief->text, brief->amount,
			      figure_of_share(brief->share).text);
	} else if (brief->amount) {
		draw_function(spot, brief, is_selected, text, &area);
	} else if (brief->label) {
		canvas_put(&area, 0, 1, shade(theme_style(STYLE_STRONG), is_selected),
			   brief->label);
		canvas_put(&area, 0, 1 + LABEL_WIDTH, text, brief->text);
	} else {
		const struct canvas words = canvas_part(&area, 0, 2, area.height, area.width);

		canvas_put(
			&area, 0, 1,
			shade(theme_style(brief->is_alarm ? STYLE_ALERT : STYLE_KEY), is_selected),
			brief->is_alarm ? "!" : glyph("\u2022", "*"));
		notes_wrap(&words, text, brief->text);
	}
}

static void draw(struct page *page, const struct canvas *canvas)
{
	struct overview *overview = (struct overview *)page;

	overview->shown = *canvas;
	const int height = fit(overview);
	const struct spot *cursor = selected(overview);
	overview->index = cursor->index;
	overview->top = MIN(overview->top, MIN(cursor->y - 2, height - canvas->height));
	overview->top = MAX(overview->top, MAX(cursor->y + cursor->height - canvas->height, 0));
	vector_for_each (spot, &overview->spots) {
		const struct canvas area =
			canvas_part(canvas, spot->y - overview->top, spot->x,
				    spot->y < overview->top ? 0 : spot->height, spot->width);

		if (spot->index == TITLE)
			canvas_rule(&area, 0, overview->briefing.titles[spot->topic]);
		else if (spot->index == STATE_BAR)
			draw_state_bar(overview, &area);
		else
			draw_brief(overview, spot, spot == cursor, area);
	}
	if (overview->top + canvas->height < height)
		snprintf(page->position, sizeof(page->position), "%s below",
			 count_of(overview, TOPIC_DATA) ? "warnings" : "more");
}

static void select_spot(struct overview *overview, const struct spot *spot)
{
	overview->topic = spot->topic;
	overview->index = spot->index;
}

/* In the order of reading, as far as there is anything to select. */
static void move(struct overview *overview, int steps)
{
	const struct spot *spots = overview->spots.items;
	const int step = steps < 0 ? -1 : 1;

	for (long i = selected(overview) - spots + step;
	     steps && i >= 0 && i < (long)overview->spots.count; i += step) {
		if (spots[i].index >= 0) {
			select_spot(overview, &spots[i]);
			steps -= step;
		}
	}
}

static void move_sideways(struct overview *overview, int step)
{
	const struct spot *from = selected(overview), *best = NULL;

	if (!from)
		return;
	vector_for_each (spot, &overview->spots) {
		const int gap = step > 0 ? spot->x - from->x - from->width
					 : from->x - spot->x - spot->width;

		if (spot->index >= 0 && gap >= 0 &&
		    (spot->topic == TOPIC_STATES) == (from->topic == TOPIC_STATES) &&
		    (!best || abs(spot->y - from->y) * 1000 + abs(spot->x - from->x) <
				      abs(best->y - from->y) * 1000 + abs(best->x - from->x)))
			best = spot;
	}
	select_spot(overview, best ?: from);
}

static bool select_clicked(struct overview *overview, const struct input *input)
{
	int y, x;

	if (!canvas_holds(&overview->shown, input, &y, &x))
		return false;
	y += overview->top;
	vector_for_each (spot, &overview->spots) {
		if (spot->index >= 0 && y >= spot->y && y < spot->y + spot->height &&
		    x >= spot->x && x < spot->x + spot->width) {
			select_spot(overview, spot);
			return true;
		}
	}
	return false;
}

static void follow(struct overview *overview)
{
	struct app *app = overview->page.app;
	const struct brief *brief = brief_at(overview, overview->topic, overview->index);
	const struct page_ops *ops = page_named(brief->view);

	if (!ops || !page_is_offered(ops, app_model(app)))
		ops = &functions_page;
	if (overview->topic == TOPIC_PATH)
		calltree_open_folded(app);
	else
		app_open(app, ops);
	if (!brief->metric || (ops != &functions_page && ops != &calltree_page))
		return;

	AUTO_FREE char *spec = xasprintf("ei.%%%s", brief->metric);
	if (app_set(app, "metrics", spec))
		app_say(app,
			"Every view now shows this metric; m and then d go back to the usual ones");
}

static bool handle(struct page *page, const struct input *input)
{
	struct overview *overview = (struct overview *)page;
	const int height = overview->shown.height, all = (int)overview->spots.count;
	const enum motion motion = input->key == INPUT_WHEEL_UP	    ? MOTION_UP
				   : input->key == INPUT_WHEEL_DOWN ? MOTION_DOWN
								    : input_motion(input->key);
	const bool is_click = input->key == INPUT_CLICK || input->key == INPUT_DOUBLE_CLICK;

	if (is_click && !select_clicked(overview, input))
		return false;
	if (is_activation(input))
		follow(overview);
	else if (motion == MOTION_LEFT || motion == MOTION_RIGHT)
		move_sideways(overview, motion == MOTION_LEFT ? -1 : 1);
	else if (motion != MOTION_NONE)
		move(overview, motion_rows(motion, height, all));
	else
		return is_click;
	return true;
}

static void tell_focus(const struct page *page, struct focus *focus)
{
	const struct overview *overview = (const struct overview *)page;

	focus->function = brief_at(overview, overview->topic, overview->index)->function;
}

static bool search(struct page *page, const regex_t *pattern, int step)
{
	struct overview *overview = (struct overview *)page;
	const size_t count = overview->spots.count;
	size_t at = (size_t)(selected(overview) - overview->spots.items) + count + (size_t)step;

	for (size_t tried = 0; tried < count; tried++, at += count + (size_t)(step ?: 1)) {
		const struct spot *spot = &overview->spots.items[at %= count];

		if (spot->index >= 0 &&
		    regexec(pattern, brief_at(overview, spot->topic, spot->index)->text, 0, NULL,
			    0) == 0) {
			select_spot(overview, spot);
			return true;
		}
	}
	return false;
}

static const struct table *table(const struct page *page)
{
	return &((const struct overview *)page)->briefing.table;
}

const struct page_ops overview_page = {
	.name = "overview",
	.never_compares = true,
	.title = "Overview",
	.summary = "what was run, where the time went, and what to look at next",
	.key = 'O',
	.keys = (const struct key_help[]){ { "Enter", "the view that shows more of this line",
					     "look closer" },
					   { 0 } },
	.size = sizeof(struct overview),
	.fill = fill,
	.deinit = deinit,
	.draw = draw,
	.handle = handle,
	.tell_focus = tell_focus,
	.search = search,
	.table = table,
};
