#include "config.h"

#include "viewer/tui/breakpoints.h"

#include <fcntl.h>
#include <inttypes.h>
#include <string.h>

#include "collector/base/file.h"
#include "collector/base/text.h"
#include "viewer/listing/stem.h"

static void breakpoint_deinit(struct breakpoint *breakpoint)
{
	free(breakpoint->title);
	free(breakpoint->symbol);
	free(breakpoint->file);
}

void breakpoints_deinit(struct app *app)
{
	vector_for_each (breakpoint, &app->breakpoints)
		breakpoint_deinit(breakpoint);
	vector_deinit(&app->breakpoints);
}

static struct breakpoint *find(const struct app *app, const char *symbol, const char *file,
			       uint32_t line)
{
	vector_for_each (breakpoint, &app->breakpoints)
		if (breakpoint->line == line && text_equal(breakpoint->symbol, symbol) &&
		    text_equal(breakpoint->file, file))
			return breakpoint;
	return NULL;
}

/* GDB knows an inlined template neither by its symbol nor with its return type. */
static const char *without_return_type(const char *name)
{
	const char *start = name;

	for (const char *at = name; at && *at; at = name_skip_part(at)) {
		if (text_starts_with(at, "operator") || (*at == '(' && at > start && at[-1] != ':'))
			break;
		if (*at == ' ')
			start = at + 1;
	}
	return start;
}

/* Its `symbol` is NULL if GDB could not know it. */
static struct breakpoint at_function(struct symbols *symbols, function_id id)
{
	const struct function function = *symbols_function(symbols, id);
	const char *symbol =
		function.is_inlined ? without_return_type(function.name) : function.symbol;

	if (!function.module || !symbol ||
	    symbols_object(function.module)->type == STORED_GENERATED)
		return (struct breakpoint){ 0 };

	const char *file = function.unit_name ? symbols_definition(symbols, id).file : NULL;
	const char *version = strstr(symbol, "@@") ?: strchr(symbol, '\0');
	return (struct breakpoint){ xstrdup(function.name),
				    xstrndup(symbol, (size_t)(version - symbol)),
				    xstrdup(file ?: ""), 0 };
}

static struct breakpoint at_line(const char *file, uint32_t line)
{
	return (struct breakpoint){ xasprintf("%s:%" PRIu32, path_base(file), line), xstrdup(""),
				    xstrdup(file), line };
}

static bool has_function(const struct app *app, function_id function)
{
	struct symbols *symbols = app_model(app)->session->symbols;

	vector_for_each (marked, &app->breakpoints) {
		if (!text_equal(marked->title, symbols_function(symbols, function)->name))
			continue;
		AUTO_DEINIT(breakpoint_deinit)
		struct breakpoint own = at_function(symbols, function);

		return own.symbol && find(app, own.symbol, own.file, 0);
	}
	return false;
}

bool breakpoints_has_line(const struct app *app, const char *file, uint32_t line)
{
	return file && find(app, "", file, line);
}

bool breakpoints_has_row(const struct app *app, const struct row *row)
{
	return row->frame && row->frame->line
		       ? breakpoints_has_line(app, row->frame->file, row->frame->line)
		       : has_function(app, row->function);
}

/* After each change, so that it does not matter how we end. gdbext/analyzer.c reads it. */
static struct error *save(const struct app *app)
{
	const char *path = app->host->breakpoint_file;
	AUTO_DEINIT(buffer_deinit) struct buffer fields = { 0 };
	AUTO_CLOSE int fd = open(path, O_WRONLY | O_TRUNC | O_CLOEXEC);

	vector_for_each (breakpoint, &app->breakpoints) {
		buffer_append(&fields, breakpoint->symbol, strlen(breakpoint->symbol) + 1);
		buffer_append(&fields, breakpoint->file, strlen(breakpoint->file) + 1);
		buffer_printf(&fields, "%" PRIu32, breakpoint->line);
		buffer_append_byte(&fields, 0);
	}
	if (fd < 0 || !write_all(fd, fields.data, fields.size))
		return error_from_errno(errno, "cannot tell GDB");
	return NULL;
}

void breakpoints_switch(struct app *app, int key UNUSED)
{
	if (!app->host->breakpoint_file) {
		app_say(app, "b marks a breakpoint, when this is opened by collector view in GDB");
		return;
	}

	const struct focus *focus = app_focus(app);
	struct breakpoint chosen =
		focus->file && focus->line
			? at_line(focus->file, focus->line)
			: at_function(app_model(app)->session->symbols, focus->function);
	if (!chosen.symbol || focus->filter) {
		breakpoint_deinit(&chosen);
		app_fail(app, error_new("select a line, or a function that has a symbol"));
		return;
	}

	struct breakpoint *marked = find(app, chosen.symbol, chosen.file, chosen.line);
	if (marked) {
		const struct breakpoint *last = &vector_last(&app->breakpoints);

		breakpoint_deinit(&chosen);
		breakpoint_deinit(marked);
		memmove(marked, marked + 1, (size_t)(last - marked) * sizeof(*marked));
		app->breakpoints.count--;
	} else {
		vector_push(&app->breakpoints, chosen);
	}
	app_fail(app, save(app));
}

void breakpoints_draw_mark(const struct canvas *canvas, int y, int x)
{
	canvas_put(canvas, y, x, theme_ink(HUE_RED), glyph("\u25cf", "*"));
}

void breakpoints_draw(const struct app *app, const struct canvas *line)
{
	AUTO_DEINIT(buffer_deinit) struct buffer titles = { 0 };
	const int x = canvas_put(line, 0, 0, theme_block(HUE_RED, 1), " Break at ");

	/* The latest first, where it is not cut off. */
	for (size_t i = app->breakpoints.count; i--;)
		buffer_printf(&titles, "%s%s", app->breakpoints.items[i].title, i ? ", " : "");
	canvas_put(line, 0, x + 1, theme_style(STYLE_STRONG), buffer_string(&titles));
}

const struct key_help *breakpoints_hints(const struct app *app)
{
	static const struct key_help hints[] = { { "b", "", "break" }, { 0 } };

	return app->host->breakpoint_file ? hints : NULL;
}
