#include "config.h"

#include "viewer/print/script.h"

#include "collector/base/text.h"
#include "viewer/print/line.h"
#include "viewer/reader/progress.h"

enum {
	MAX_LINE_SIZE = 1 << 20,
	MAX_NESTING = 64,
	MAX_FAILURES = 100,
};

struct error *script_open(const char *path, struct script *ret)
{
	*ret = (struct script){ .file = fopen(path, "re"), .name = path };
	return ret->file ? NULL : error_from_errno(errno, "cannot open %s", path);
}

void script_deinit(struct script *script)
{
	if (script->file && script->file != stdin)
		fclose(script->file);
	buffer_deinit(&script->line);
}

struct error *script_read(struct script *script, char **ret)
{
	int c = getc(script->file);

	*ret = NULL;
	script->line.size = 0;
	script->number++;
	if (c == '\n' && script->is_after_return)
		c = getc(script->file);
	for (; c != EOF && c != '\n' && c != '\r'; c = getc(script->file)) {
		if (!c)
			return error_new("%s, line %zu: this is not text; save it as UTF-8",
					 script->name, script->number);
		if (script->line.size == MAX_LINE_SIZE)
			return error_new("%s, line %zu: longer than the limit of %d bytes",
					 script->name, script->number, MAX_LINE_SIZE);
		buffer_append_byte(&script->line, c);
	}
	script->is_after_return = c == '\r';
	if (ferror(script->file))
		return error_from_errno(errno, "cannot read %s", script->name);
	if (c == EOF && !script->line.size)
		return NULL;
	*ret = buffer_string(&script->line);
	/* On any line, since scripts get joined with cat. */
	*ret += text_byte_order_mark(*ret);
	return NULL;
}

static struct error *run_lines(struct printer *printer, struct script *script)
{
	const size_t failures_before = printer->failures;

	while (!printer->is_done && !printer->is_abandoned && !progress_is_cancelled()) {
		struct call call;
		char *line;
		struct error *err = script_read(script, &line);

		if (err || !line)
			return err;
		if (!(err = line_parse(line, &call)) && call.command)
			err = command_run(printer, &call);
		printer_fail(printer,
			     error_wrap(err, "%s, line %zu", script->name, script->number));
		if (printer->failures - failures_before >= MAX_FAILURES && err)
			return error_new("%s: giving up after %d errors", script->name,
					 MAX_FAILURES);
	}
	return NULL;
}

struct error *script_run(struct printer *printer, struct script *script)
{
	if (printer->nesting == MAX_NESTING) {
		/* Going on with the outer ones could take 2^64 steps. */
		printer->is_abandoned = true;
		return error_new("scripts are nested deeper than the limit of %d", MAX_NESTING);
	}
	printer->nesting++;
	struct error *err = run_lines(printer, script);
	if (!--printer->nesting)
		printer->is_abandoned = false;
	return err;
}
