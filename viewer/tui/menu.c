#include "config.h"

#include "viewer/tui/menu.h"

#include "collector/base/text.h"
#include "viewer/tui/chrome.h"

enum {
	PADDING = 2, /* the border and a blank, on each side */
	DETAIL_GAP = 2,
	SHIFT_STEP = 16,
};

void menu_clear(struct menu *menu)
{
	vector_for_each (item, &menu->items) {
		free(item->label);
		free(item->detail);
	}
	menu->items.count = 0;
}

void menu_deinit(struct menu *menu)
{
	menu_clear(menu);
	vector_deinit(&menu->items);
}

void menu_add(struct menu *menu, const char *label, const char *detail)
{
	vector_push(&menu->items,
		    (struct menu_item){ text_printable(label), text_printable(detail ?: "") });
}

struct widths {
	int detail_x, all;
};

static struct widths measure(const struct menu *menu)
{
	struct widths widths = { 0, canvas_measure(menu->title) + PADDING };

	vector_for_each (item, &menu->items) {
		const int width = canvas_measure(item->label);

		if (*item->detail)
			widths.detail_x = MAX(widths.detail_x, width + DETAIL_GAP);
		widths.all = MAX(widths.all, width);
	}
	vector_for_each (item, &menu->items)
		widths.all = MAX(widths.all, widths.detail_x + canvas_measure(item->detail));
	return widths;
}

static void draw_box(const struct canvas *box, const char *title, bool has_more)
{
	const struct paint paint = theme_style(STYLE_FAINT);
	const int bottom = box->height - 1, right = box->width - 1;

	canvas_clear(box);
	canvas_rule(box, 0, title);
	canvas_rule(box, bottom, has_more ? "more" : NULL);
	for (int y = 0; y <= bottom; y++) {
		canvas_fill(box, y, 0, 1, paint,
			    !y		  ? glyph("\u250c", "+")
			    : y == bottom ? glyph("\u2514", "+")
					  : glyph("\u2502", "|"));
		canvas_fill(box, y, right, 1, paint,
			    !y		  ? glyph("\u2510", "+")
			    : y == bottom ? glyph("\u2518", "+")
					  : glyph("\u2502", "|"));
	}
}

static void draw_item(const struct menu *menu, size_t index, int detail_x,
		      const struct canvas *line)
{
	const struct menu_item *item = &menu->items.items[index];
	struct paint label = theme_style(menu->is_text && *item->detail ? STYLE_KEY : STYLE_PLAIN);
	struct paint detail = theme_style(menu->is_text ? STYLE_PLAIN : STYLE_FAINT);

	if (!menu->is_text && index == menu->cursor) {
		label = detail = theme_style(STYLE_SELECTED);
		canvas_fill(line, 0, 0, line->width, label, " ");
		canvas_put(line, 0, 0, label, ">");
	}
	canvas_put(line, 0, 1, label, canvas_skip(item->label, menu->shift));
	canvas_put(line, 0, 1 + MAX(detail_x - menu->shift, 0), detail,
		   canvas_skip(item->detail, menu->shift - detail_x));
}

/* Returns where the items are. */
static struct canvas draw(struct app *app, struct menu *menu, struct widths widths)
{
	static const struct key_help leave[] = { { "Esc", "", "close" }, { 0 } };
	const struct screen_parts screen = chrome_draw(app);
	const size_t count = menu->items.count;
	const int width = MIN(widths.all + 2 * PADDING, screen.page.width);
	const int height = (int)MIN(count + 2, (size_t)screen.page.height);
	const struct canvas box = canvas_part(&screen.page, (screen.page.height - height) / 3,
					      (screen.page.width - width) / 2, height, width);
	const struct canvas inside = canvas_part(&box, 1, 1, height - 2, width - 2);
	const size_t shown = (size_t)MAX(inside.height, 1);

	if (menu->is_text)
		menu->top = menu->cursor = MIN(menu->cursor, count - MIN(count, shown));
	menu->top =
		MIN(MAX(menu->top, menu->cursor + 1 - MIN(menu->cursor + 1, shown)), menu->cursor);
	menu->shift = MIN(menu->shift, MAX(widths.all + 1 - inside.width, 0));
	draw_box(&box, menu->title, menu->top + shown < count);
	for (int y = 0; y < inside.height && menu->top + (size_t)y < count; y++) {
		const struct canvas line = canvas_part(&inside, y, 0, 1, inside.width);

		draw_item(menu, menu->top + (size_t)y, widths.detail_x, &line);
	}
	canvas_clear(&screen.last_line);
	chrome_draw_hints(&screen.last_line, chrome_draw_hints(&screen.last_line, 1, menu->keys),
			  leave);
	canvas_show();
	return inside;
}

static bool move(struct menu *menu, int key, long page)
{
	const long all = (long)menu->items.count;
	const enum motion motion = key == INPUT_WHEEL_UP	 ? MOTION_UP
				   : key == INPUT_WHEEL_DOWN	 ? MOTION_DOWN
				   : key == ' ' && menu->is_text ? MOTION_PAGE_DOWN
								 : input_motion(key);

	menu->cursor =
		(size_t)MAX(MIN((long)menu->cursor + motion_rows(motion, page, all), all - 1), 0);
	if (motion == MOTION_LEFT || motion == MOTION_RIGHT)
		menu->shift =
			MAX(menu->shift + (motion == MOTION_LEFT ? -SHIFT_STEP : SHIFT_STEP), 0);
	return motion != MOTION_NONE || key == INPUT_REDRAW || key == INPUT_TIMEOUT;
}

int menu_run(struct app *app, struct menu *menu)
{
	const struct widths widths = measure(menu);

	for (;;) {
		const struct canvas inside = draw(app, menu, widths);
		const struct input input = input_read(WAIT_FOREVER);
		const int key = input.key;
		int y, x;

		if (move(menu, key, inside.height))
			continue;
		if (key == 'q' || key == CONTROL('c') || key == INPUT_GONE || !menu->items.count)
			return INPUT_ESCAPE;
		if (key != INPUT_CLICK && key != INPUT_DOUBLE_CLICK)
			return key;
		if (!canvas_holds(&inside, &input, &y, &x))
			return INPUT_ESCAPE;
		menu->cursor = MIN(menu->top + (size_t)y, menu->items.count - 1);
		return INPUT_ENTER;
	}
}

void menu_show_text(struct app *app, const char *title, const char *text)
{
	AUTO_DEINIT(menu_deinit) struct menu menu = { .title = title, .is_text = true };
	AUTO_FREE char *copy = xstrdup(text);

	for (char *rest = copy; rest && *rest;)
		menu_add(&menu, strsep(&rest, "\n"), NULL);
	menu_run(app, &menu);
}
