#include "config.h"

#include "viewer/print/defaults.h"

#include <sys/stat.h>

#include "collector/base/file.h"
#include "collector/base/text.h"
#include "viewer/print/line.h"
#include "viewer/print/script.h"

#define DEFAULTS_FILE ".er.rc"

enum {
	MAX_FILE_SIZE = 1 << 20
};

struct entry {
	struct call call;
	char *line; /* has the words */
	char *place;
};

typedef VECTOR(struct entry) entry_list;

static void entries_deinit(entry_list *entries)
{
	vector_for_each (entry, entries) {
		free(entry->line);
		free(entry->place);
	}
	vector_deinit(entries);
}

static bool accumulates(const struct command *command)
{
	static const char *const names[] = { "dmetrics", "dsort", "addpath", "pathmap" };

	for (size_t i = 0; i < ARRAY_SIZE(names); i++)
		if (text_equal(command->name, names[i]))
			return true;
	return text_ends_with(command->name, "_define");
}

static bool is_overruled(const entry_list *entries, const struct command *command)
{
	if (accumulates(command))
		return false;
	vector_for_each (entry, entries)
		if (entry->call.command == command)
			return true;
	return false;
}

/* The file may have come with someone else's directory, so it gets no say beyond settings. */
static struct error *add_line(entry_list *entries, const struct script *script, const char *text)
{
	AUTO_FREE char *place = xasprintf("%s, line %zu", script->name, script->number);
	AUTO_FREE char *line = xstrdup(text);
	struct call call;
	struct error *err = line_parse(line, &call);

	if (!err && call.command && !call.command->is_default)
		err = error_new("%s is not allowed in " DEFAULTS_FILE "%s", call.command->name,
				text_equal(call.command->name, "metrics") ? "; use dmetrics"
				: text_equal(call.command->name, "sort")  ? "; use dsort"
									  : "");
	/* One that only asks for a setting must not overrule the line that makes it. */
	if (!err && call.command && call.command->show && !call.words[0])
		return NULL;
	if (!err && call.command && !is_overruled(entries, call.command))
		vector_push(entries, (struct entry){ call, TAKE(line), TAKE(place) });
	return err ? error_wrap(err, "%s", place) : NULL;
}

static struct error *read_file(struct printer *printer, const char *path, entry_list *entries)
{
	AUTO_DEINIT(script_deinit) struct script script = { 0 };
	struct stat status;
	char *line;

	if (!path || stat(path, &status))
		return NULL;
	if (!S_ISREG(status.st_mode) || status.st_size > MAX_FILE_SIZE)
		return error_new("%s is not a regular file of at most %d bytes", path,
				 MAX_FILE_SIZE);
	const size_t first = entries->count;
	struct error *err = script_open(path, &script);
	while (!err && !(err = script_read(&script, &line)) && line)
		printer_warn(printer, add_line(entries, &script, line));
	for (size_t i = first; i < entries->count; i++)
		entries->items[i].call.rank = first + 1;
	return err;
}

/* The strongest first. */
static void read_files(struct printer *printer, entry_list *entries)
{
	AUTO_FREE char *here = realpath(".", NULL), *home = realpath(getenv("HOME") ?: "", NULL);
	AUTO_FREE char *own =
		home && !text_equal(home, here ?: "") ? path_join(home, DEFAULTS_FILE) : NULL;

	printer_warn(printer, read_file(printer, DEFAULTS_FILE, entries));
	printer_warn(printer, read_file(printer, own, entries));
	printer_warn(printer, read_file(printer, DWELL_SYSCONFDIR "/dwell/er.rc", entries));
}

enum stage {
	BEFORE_LOADING,
	SETTING,
	ADDING, /* so that `setpath` does not undo a stronger `addpath` */
};

static enum stage stage_of(const struct command *command)
{
	return command->needs_no_experiment ? BEFORE_LOADING
	       : accumulates(command)	    ? ADDING
					    : SETTING;
}

static void run_stage(struct printer *printer, const entry_list *entries, enum stage stage)
{
	printer->is_quiet = printer->is_in_defaults = true;
	vector_for_each (entry, entries)
		if (stage_of(entry->call.command) == stage)
			printer_warn(printer, error_wrap(command_run(printer, &entry->call), "%s",
							 entry->place));
	printer->is_quiet = printer->is_in_defaults = false;
}

struct error *defaults_open(struct printer *printer, const text_list *paths)
{
	AUTO_DEINIT(entries_deinit) entry_list entries = { 0 };

	read_files(printer, &entries);
	run_stage(printer, &entries, BEFORE_LOADING);
	struct error *err = workspace_open(printer, paths);
	if (err)
		return err;
	run_stage(printer, &entries, SETTING);
	run_stage(printer, &entries, ADDING);
	return NULL;
}
