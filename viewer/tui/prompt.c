#include "config.h"

#include "viewer/tui/prompt.h"

#include "collector/base/text.h"
#include "viewer/tui/chrome.h"

enum {
	MAX_ANSWER_SIZE = 1 << 16,
	MAX_CANDIDATES = 20,
};

struct editor {
	struct buffer text, remark;
	size_t cursor;
	int recalled; /* from the history, or -1 */
};

static void editor_deinit(struct editor *editor)
{
	buffer_deinit(&editor->text);
	buffer_deinit(&editor->remark);
}

static size_t step(struct editor *editor, int direction)
{
	const char *text = buffer_string(&editor->text);
	size_t at = editor->cursor;

	if (direction < 0 ? !at : !text[at])
		return at;
	do
		at += (size_t)direction;
	while (at && (text[at] & 0xc0) == 0x80);
	return at;
}

static void draw(struct app *app, const char *label, struct editor *editor)
{
	const struct canvas line = chrome_draw(app).last_line;
	const char *text = buffer_string(&editor->text);
	const size_t next = step(editor, 1);
	AUTO_FREE char *before = xstrndup(text, editor->cursor);
	AUTO_FREE char *under = xstrndup(text + editor->cursor, next - editor->cursor);

	canvas_clear(&line);
	int x = canvas_put(&line, 0, 1, theme_style(STYLE_KEY), label);
	x = canvas_put(&line, 0, x, theme_style(STYLE_PLAIN),
		       canvas_skip(before, x + canvas_measure(before) + 2 - line.width));
	x = canvas_put(&line, 0, x, (struct paint){ .attributes = PAINT_REVERSE },
		       *under ? under : " ");
	x = canvas_put(&line, 0, x, theme_style(STYLE_PLAIN), text + next);
	canvas_put(&line, 0, x + 2, theme_style(STYLE_FAINT), buffer_string(&editor->remark));
	canvas_show();
}

/* Put @inserted in place of what lies between the cursor and @other. */
static void splice(struct editor *editor, size_t other, const char *inserted)
{
	const size_t from = MIN(editor->cursor, other), to = MAX(editor->cursor, other);
	AUTO_FREE char *rest = xstrdup(buffer_string(&editor->text) + to);

	editor->text.size = from;
	buffer_printf(&editor->text, "%s%s", inserted, rest);
	editor->cursor = from + strlen(inserted);
}

static void set_text(struct editor *editor, const char *text)
{
	editor->cursor = editor->text.size;
	splice(editor, 0, text);
}

static size_t word_start(const struct editor *editor)
{
	size_t at = editor->cursor;

	while (at && editor->text.data[at - 1] == ' ')
		at--;
	while (at && editor->text.data[at - 1] != ' ')
		at--;
	return at;
}

static void edit(struct editor *editor, int key)
{
	if (key == INPUT_LEFT || key == CONTROL('b'))
		editor->cursor = step(editor, -1);
	else if (key == INPUT_RIGHT || key == CONTROL('f'))
		editor->cursor = step(editor, 1);
	else if (key == INPUT_HOME || key == CONTROL('a'))
		editor->cursor = 0;
	else if (key == INPUT_END || key == CONTROL('e'))
		editor->cursor = editor->text.size;
	else if (key == INPUT_BACKSPACE)
		splice(editor, step(editor, -1), "");
	else if (key == INPUT_DELETE || key == CONTROL('d'))
		splice(editor, step(editor, 1), "");
	else if (key == CONTROL('u') || key == CONTROL('k'))
		splice(editor, key == CONTROL('u') ? 0 : editor->text.size, "");
	else if (key == CONTROL('w'))
		splice(editor, word_start(editor), "");
	else if (key >= ' ' && key <= UINT8_MAX && editor->text.size < MAX_ANSWER_SIZE)
		splice(editor, editor->cursor, (const char[]){ (char)key, '\0' });
}

static void recall(struct editor *editor, const struct prompt_history *history, int direction)
{
	const int wanted = editor->recalled + direction;

	if (wanted < -1 || wanted >= PROMPT_HISTORY_SIZE ||
	    (wanted >= 0 && !history->lines[wanted]))
		return;
	editor->recalled = wanted;
	set_text(editor, wanted < 0 ? "" : history->lines[wanted]);
}

static void remember(struct prompt_history *history, const char *text)
{
	if (!*text || (history->lines[0] && text_equal(history->lines[0], text)))
		return;
	free(history->lines[PROMPT_HISTORY_SIZE - 1]);
	memmove(history->lines + 1, history->lines, (PROMPT_HISTORY_SIZE - 1) * sizeof(char *));
	history->lines[0] = xstrdup(text);
}

/* As far as the candidates agree; the remark then names them. */
static void complete(struct app *app, const struct question *question, struct editor *editor)
{
	text_list lines = { 0 };

	question->complete(app, buffer_string(&editor->text), &lines);

	size_t shared = lines.count ? strlen(lines.items[0]) : 0;
	for (size_t i = 0; i < lines.count; i++) {
		while (strncmp(lines.items[0], lines.items[i], shared) != 0)
			shared--;
		if (lines.count > 1 && i < MAX_CANDIDATES)
			buffer_printf(&editor->remark, "%s  ", lines.items[i]);
	}
	if (shared > editor->text.size) {
		AUTO_FREE char *agreed = xstrndup(lines.items[0], shared);

		set_text(editor, agreed);
	}
	vector_deinit(&lines);
}

char *prompt_ask(struct app *app, const struct question *question)
{
	AUTO_DEINIT(editor_deinit) struct editor editor = { .recalled = -1 };
	int key;

	set_text(&editor, question->initial ?: "");
	for (;;) {
		if (!input_is_waiting())
			draw(app, question->label, &editor);
		if ((key = input_read(WAIT_FOREVER).key) == INPUT_ENTER)
			break;
		if (key == INPUT_ESCAPE || key == CONTROL('c') || key == INPUT_GONE ||
		    (key == INPUT_BACKSPACE && !editor.text.size))
			return NULL;
		editor.remark.size = 0;
		if (key == INPUT_TAB && question->complete)
			complete(app, question, &editor);
		else if ((key == INPUT_UP || key == INPUT_DOWN) && question->history)
			recall(&editor, question->history, key == INPUT_UP ? 1 : -1);
		else
			edit(&editor, key);
		if (question->on_change)
			buffer_append_string(&editor.remark,
					     question->on_change(app, buffer_string(&editor.text))
						     ?: "");
	}
	if (question->history)
		remember(question->history, buffer_string(&editor.text));
	return buffer_take_string(&editor.text);
}
