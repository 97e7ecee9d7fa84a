/* Commands about the program itself. */
#include "config.h"

#include "viewer/print/commands.h"

static struct error *run_version(struct printer *printer, const struct call *call UNUSED)
{
	fprintf(printer->out, "dwell print %s\n", PACKAGE_VERSION);
	return NULL;
}

static void print_topic(FILE *out, const struct command_topic *topic)
{
	fprintf(out, "\n%s:\n", topic->title);
	for (size_t i = 0; i < topic->count; i++) {
		const struct command *command = &topic->commands[i];
		AUTO_FREE char *usage = xasprintf("%s %s", command->name, command->synopsis);

		if (command->summary)
			fprintf(out, "  -%-22s %s\n", usage, command->summary);
	}
}

static struct error *run_help(struct printer *printer, const struct call *call UNUSED)
{
	fputs("Usage: dwell print [-command [argument]]... [experiment or group...]\n"
	      "Print reports on experiments, summed. With none named, the newest in the current\n"
	      "directory is used. With no command, the top functions are printed.\n\n"
	      "Commands run from left to right, and may be shortened.\n",
	      printer->out);
	for (const struct command_topic *const *topic = command_topics; *topic; topic++)
		print_topic(printer->out, *topic);
	fputs("\nExamples:\n"
	      "  dwell print\n"
	      "  dwell print -limit 10 -functions -callers-callees test.1.er\n"
	      "  dwell print -metrics total:i.lock -sort i.total -functions\n"
	      "  dwell print -header -sample_detail test.1.er\n",
	      printer->out);
	return NULL;
}

static const struct command commands[] = {
	{ "version", "", "Dwell's version; also -V", .needs_no_experiment = true,
	  .run = run_version },
	{ "help", "", "this text", .needs_no_experiment = true, .run = run_help },
};

const struct command_topic control_topic = COMMAND_TOPIC("Control", commands);
