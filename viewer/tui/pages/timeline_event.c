/* The timeline's panel: the fields and the call stack of the event under the cursor. */
#include "config.h"

#include <inttypes.h>

#include "collector/base/clock.h"
#include "collector/base/file.h"
#include "collector/base/text.h"
#include "viewer/tui/pages/timeline.h"

enum {
	MARGIN = 1,
	MOST_FIELDS_WIDTH = 64,
};

static char *value_text(const struct field *field, uint64_t value)
{
	const char *text = map_get(&field->value_texts, value);

	if (!text && value < field->value_names.count && *field->value_names.items[value])
		text = field->value_names.items[value];
	if (text)
		return text_printable(text);
	if (field->unit == UNIT_ADDRESS)
		return xasprintf("0x%" PRIx64, value);
	if (field->unit == UNIT_NANOSECONDS)
		return xstrdup(chart_amount(UNIT_NANOSECONDS, (double)value).text);
	return xasprintf("%" PRId64 "%s", (int64_t)value,
			 field->unit == UNIT_BYTES ? " bytes" : "");
}

/* Derived fields would take a reading of all events. */
static bool is_shown(const struct lane *lane, size_t field)
{
	return !(lane->kind->fields.items[field].flags & FIELD_DERIVED) &&
	       !(lane->has_states && field == CLOCK_FIELD_WALL);
}

/* By the names that filters know them by. A long path keeps its end. */
static void draw_fields(const struct timeline_view *view, const struct canvas *canvas)
{
	const struct lane *lane = timeline_lane(view);
	const struct field *fields = lane->kind->fields.items;
	int y = 0, name_width = 0;

	for (size_t i = 0; i < lane->kind->fields.count; i++)
		if (is_shown(lane, i))
			name_width = MAX(name_width, canvas_measure(fields[i].name));
	for (size_t i = 0; i < lane->kind->fields.count; i++) {
		if (!is_shown(lane, i))
			continue;
		AUTO_FREE char *value = value_text(&fields[i], view->event.fields[i]);
		const int x = MARGIN + name_width + 1,
			  excess = x + canvas_measure(value) - canvas->width;

		canvas_put(canvas, y, MARGIN, theme_style(STYLE_FAINT), fields[i].name);
		if (excess > 0 && *value == '/')
			canvas_printf(canvas, y++, x, theme_style(STYLE_PLAIN), "%s%s",
				      glyph("\u2026", "<"), canvas_skip(value, excess + 1));
		else
			canvas_put(canvas, y++, x, theme_style(STYLE_PLAIN), value);
	}
	if (y > canvas->height)
		canvas_fill(canvas, canvas->height - 1, 0, 1, theme_style(STYLE_KEY),
			    glyph("\u25be", "v"));
}

static void draw_frame(const struct row_frame *frame, bool is_selected, const struct canvas *line)
{
	const struct paint plain = theme_style(STYLE_PLAIN), faint = theme_style(STYLE_FAINT);
	AUTO_FREE char *place =
		frame->file && frame->line
			? xasprintf("%s:%" PRIu32, path_base(frame->file), frame->line)
			: xstrdup(path_base(frame->object ?: ""));

	if (is_selected) {
		canvas_fill(line, 0, 0, line->width, theme_selected(plain), " ");
		canvas_fill(line, 0, 0, 1, theme_selected(plain), ">");
	}
	const int x = canvas_name(line, 0, MARGIN, is_selected ? theme_selected(plain) : plain,
				  frame->function);
	if (x + 2 + canvas_measure(place) <= line->width)
		canvas_put(line, 0, x + 2, is_selected ? theme_selected(faint) : faint, place);
}

static void draw_stack(struct timeline_view *view)
{
	const size_t height = (size_t)MAX(view->frames.height, 1);

	view->top_frame = MIN(view->top_frame, view->frame);
	view->top_frame = MAX(view->top_frame, view->frame + 1 - MIN(view->frame + 1, height));
	for (size_t y = 0; y < height && view->top_frame + y < timeline_frame_count(view); y++) {
		const size_t index = view->top_frame + y;
		const struct canvas line =
			canvas_part(&view->frames, (int)y, 0, 1, view->frames.width);

		draw_frame(timeline_frame(view, index)->frame,
			   view->is_in_stack && index == view->frame, &line);
	}
}

void timeline_draw_event(struct timeline_view *view, const struct canvas *canvas)
{
	const struct timeline_event *event = &view->event;
	const struct lane *lane = timeline_lane(view);
	const int width = MIN(canvas->width * 3 / 8, MOST_FIELDS_WIDTH);
	const struct canvas fields = canvas_part(canvas, 1, 0, canvas->height, width);
	AUTO_DEINIT(buffer_deinit) struct buffer caption = { 0 };

	view->frames = canvas_part(canvas, 1, width, canvas->height, canvas->width);
	if (!event->exists) {
		canvas_rule(canvas, 0, "No event here");
		canvas_put(canvas, 1, MARGIN, theme_style(STYLE_FAINT),
			   "Press . for the next event of this row, or , for the one before");
		return;
	}
	buffer_printf(&caption, "%s, %s at %s s", lane->kind->name, view->filter_title,
		      chart_time(event->start, MIN(view->slicing.step, NS_PER_US)).text);
	if (event->cpu != NO_CPU)
		buffer_printf(&caption, ", CPU %" PRIu64, event->cpu - 1);
	if (timeline_frame_count(view) > (size_t)view->frames.height)
		buffer_printf(&caption, ", frame %zu of %zu", view->frame + 1,
			      timeline_frame_count(view));
	canvas_rule(canvas, 0, buffer_string(&caption));
	draw_fields(view, &fields);
	draw_stack(view);
}
