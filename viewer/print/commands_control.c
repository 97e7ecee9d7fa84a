/* Commands about the program itself. */
#include "config.h"

#include <sys/resource.h>

#include "collector/base/clock.h"
#include "collector/base/text.h"
#include "viewer/print/commands.h"
#include "viewer/print/prompt.h"
#include "viewer/print/script.h"

static struct error *run_script(struct printer *printer, const struct call *call)
{
	AUTO_DEINIT(script_deinit) struct script script = { stdin, .name = "standard input" };
	struct error *err = NULL;

	if (!text_equal(call->words[0], "-")) {
		err = script_open(call->words[0], &script);
	} else if (isatty(STDIN_FILENO)) {
		prompt_run(printer);
		return NULL;
	}
	return err ?: script_run(printer, &script);
}

static struct error *run_quit(struct printer *printer, const struct call *call UNUSED)
{
	printer->is_done = true;
	return NULL;
}

static struct error *run_procstats(struct printer *printer, const struct call *call UNUSED)
{
	const struct session *session = printer->model->session;
	AUTO_DEINIT(table_deinit) struct table table = { .style = TABLE_FIELDS };
	struct rusage usage = { 0 };
	size_t stacks = 0;

	getrusage(RUSAGE_SELF, &usage);
	vector_for_each (experiment, &session->experiments)
		stacks += (*experiment)->stacks.count;
	table_add_section(&table, "Processing statistics:");
	table_add_field(&table, "Experiments",
			cell_of_unit(UNIT_NUMBER, session->experiments.count));
	table_add_field(&table, "Stack nodes", cell_of_unit(UNIT_NUMBER, stacks));
	table_add_field(&table, "Functions named",
			cell_of_unit(UNIT_NUMBER, symbols_function_count(session->symbols)));
	table_add_field(&table, "CPU time",
			cell_of_unit(UNIT_NANOSECONDS, clock_read(CLOCK_PROCESS_CPUTIME_ID)));
	table_add_field(&table, "Peak resident set",
			cell_of_unit(UNIT_BYTES, (uint64_t)usage.ru_maxrss * 1024));
	printer_table(printer, &table);
	return NULL;
}

static struct error *run_version(struct printer *printer, const struct call *call UNUSED)
{
	fprintf(printer->out, "dwell print %s\n", PACKAGE_VERSION);
	return NULL;
}

static void describe(const struct printer *printer, const struct command *command)
{
	const bool is_typed = printer->nesting || printer->has_prompt;
	AUTO_FREE char *usage = xasprintf("%s %s", command->name, command->synopsis);

	fprintf(printer->out, "  %s%-24s %s", is_typed ? "" : "-", usage,
		command->summary ?: "accepted for the sake of Studio's scripts");
	if (command->alias)
		fprintf(printer->out, "; also %s", command->alias);
	fputc('\n', printer->out);
}

static struct error *run_help(struct printer *printer, const struct call *call)
{
	if (call->words[0]) {
		const struct command *command;
		struct error *err = command_find_typed(call->words[0], &command);

		if (!err)
			describe(printer, command);
		return err;
	}
	fputs("Usage: dwell print [-command [argument]... | -]... [experiment or group...]\n"
	      "Print reports on experiments, summed. With none named, the newest in the current\n"
	      "directory is used. Commands run from left to right, and may be shortened.\n"
	      "With -, or with no command, they are read from standard input, without the dash.\n"
	      "With none there either, the overview and the top functions are printed.\n",
	      printer->out);
	for (const struct command_topic *const *topic = command_topics; *topic; topic++) {
		fprintf(printer->out, "\n%s:\n", (*topic)->title);
		for (size_t i = 0; i < (*topic)->count; i++)
			if ((*topic)->commands[i].summary)
				describe(printer, &(*topic)->commands[i]);
	}
	fputs("\nExamples:\n"
	      "  dwell print\n"
	      "  dwell print -limit 10 -functions -callers-callees test.1.er\n"
	      "  dwell print -metrics total:i.lock -sort i.total -functions\n"
	      "  dwell print -printmode csv -outfile functions.csv -functions\n"
	      "  dwell print -script nightly.txt test.1.er\n",
	      printer->out);
	return NULL;
}

static const struct command commands[] = {
	{ "script", "FILE", "run the commands in FILE, one on each line", ARGUMENT_WORD,
	  .run = run_script },
	{ "procstats", "", "the time and memory that dwell print has taken", .run = run_procstats },
	{ "version", "", "Dwell's version; also -V", .needs_no_experiment = true,
	  .run = run_version },
	{ "help", "[COMMAND]", "this text, or one line of it", ARGUMENT_OPTIONAL_WORD,
	  .needs_no_experiment = true, .run = run_help },
	{ "quit", "", "run no more commands", .alias = "exit", .run = run_quit },
};

const struct command_topic control_topic = COMMAND_TOPIC("Control", commands);
