#include "config.h"

#include "viewer/analysis/deadlocks.h"
#include "viewer/analysis/races.h"
#include "viewer/cli/recording.h"
#include "viewer/cli/view_host.h"
#include "viewer/print/line.h"
#include "viewer/print/text.h"

typedef struct error *job(struct printer *printer, const void *context);

/* What the printer would say on the terminal goes to @output, where it cannot spoil the screen. */
static struct error *capture(struct host *host, job *run, const void *context,
			     struct buffer *output)
{
	struct printer *printer = ((struct view_host *)host)->printer;
	AUTO_FREE char *text = NULL;
	size_t size = 0;
	FILE *const real_out = stdout, *const real_err = stderr;
	FILE *memory = open_memstream(&text, &size);

	if (!memory)
		return error_from_errno(errno, "cannot run a command");
	if (!printer->out_path)
		printer->out = memory;
	stdout = stderr = memory;
	printer->is_after_report = printer->has_echoed = false;
	struct error *err = run(printer, context);
	stdout = real_out;
	stderr = real_err;
	if (!printer->out_path)
		printer->out = stdout;
	fclose(memory);
	buffer_append(output, text, size);

	/* The new model is made before the old one goes, so the two differ in address. */
	host->generation += printer->model != host->model;
	host->model = printer->model;
	host->tabs = printer->workspace.tabs[((struct view_host *)host)->tabs];
	host->has_quit = printer->is_done;
	return err;
}

static struct error *run_setting(struct printer *printer, const void *context)
{
	const char *const *words = context;
	struct call call = { .words = { words[1] } };

	printer->hides_echoes = true;
	struct error *err = command_find(words[0], &call.command) ?: command_run(printer, &call);
	printer->hides_echoes = false;
	return err;
}

static struct error *set(struct host *host, const char *command, const char *word,
			 struct buffer *warnings)
{
	return capture(host, run_setting, (const char *[]){ command, word }, warnings);
}

static struct error *run_typed(struct printer *printer, const void *context)
{
	AUTO_FREE char *line = xstrdup(context);
	struct call call;
	struct error *err = line_parse(line, &call);

	return err || !call.command ? err : command_run(printer, &call);
}

static struct error *run_line(struct host *host, const char *line, struct buffer *output)
{
	return capture(host, run_typed, line, output);
}

static struct error *run_reload(struct printer *printer, const void *context UNUSED)
{
	return workspace_reload(printer);
}

static struct error *reload(struct host *host, struct buffer *output)
{
	return capture(host, run_reload, NULL, output);
}

static void write_report(struct host *host, const struct table *table, FILE *out)
{
	if (table)
		text_print_table(out, table);
	text_print_quality(out, host->model->session);
}

static const char *tabs_of(const struct printer *printer, enum tab_set tabs)
{
	const struct session *session = printer->model->session;

	if (!printer->workspace.tabs[tabs] && tabs == TABS_THREADS &&
	    (races_were_sought(session) || deadlocks_were_sought(session)))
		return "races:deadlocks:functions:callers-callees:source:header";
	return printer->workspace.tabs[tabs];
}

struct view_host view_host_of(struct printer *printer, enum tab_set tabs)
{
	const struct host host = {
		.model = printer->model,
		.listings = &printer->listings,
		.tabs = tabs_of(printer, tabs),
		.set = set,
		.complete = commands_starting_with,
		.run_line = run_line,
		.reload = reload,
		.control = recording_control,
		.write_report = write_report,
	};

	return (struct view_host){ host, printer, tabs };
}
