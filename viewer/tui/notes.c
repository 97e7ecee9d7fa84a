#include "config.h"

#include "viewer/tui/notes.h"

#include "collector/base/buffer.h"

int notes_wrap(const struct canvas *canvas, struct paint paint, const char *text)
{
	int y = 0;

	for (; *text; y++) {
		const size_t fitting =
			(size_t)(canvas_skip(text, MAX(canvas->width - 2, 1)) - text);
		const char *blank = text[fitting] ? memrchr(text, ' ', fitting + 1) : NULL;
		const size_t length = blank && blank > text ? (size_t)(blank - text) : fitting;

		if (y == canvas->height - 1)
			canvas_put(canvas, y, 1, paint, text);
		else if (y < canvas->height)
			canvas_printf(canvas, y, 1, paint, "%.*s", (int)length, text);
		text += length + strspn(text + length, " ");
	}
	return y;
}

void notes_draw(const struct table *table, struct canvas *canvas)
{
	AUTO_DEINIT(buffer_deinit) struct buffer text = { 0 };
	const struct paint paint = theme_ink(HUE_YELLOW);

	vector_for_each (note, &table->notes)
		buffer_printf(&text, "%s%s%s", text.size ? " " : "", *note,
			      **note && (*note)[strlen(*note) - 1] == '.' ? "" : ".");

	const int needed =
		notes_wrap(&(struct canvas){ .width = canvas->width }, paint, buffer_string(&text));
	const struct canvas part = canvas_take_bottom(canvas, MIN(needed, canvas->height / 4));
	notes_wrap(&part, paint, buffer_string(&text));
}
