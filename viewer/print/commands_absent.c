/* The rest of er_print's commands, so that a script that has them gets a plain answer. */
#include "config.h"

#include "viewer/print/commands.h"

#define IGNORED(name, synopsis, argument) \
	{ \
		name, synopsis, NULL, argument, .is_default = true, .run = ignore \
	}

/* It is an answer rather than a failure: scripts ask for everything that there might be. */
struct error *command_say_absent(struct printer *printer, const char *data)
{
	AUTO_DEINIT(table_deinit) struct table table = { .style = TABLE_FIELDS };

	table_add_section(&table, table_text(&table, "The experiment has no %s data", data));
	printer_table(printer, &table);
	return NULL;
}

static struct error *ignore(struct printer *printer UNUSED, const struct call *call UNUSED)
{
	return NULL;
}

static const struct command commands[] = {
	/* Settings of Studio's graphical analyzer, which shares .er.rc. */
	IGNORED("tlmode", "MODE", ARGUMENT_TEXT),
	IGNORED("tldata", "DATA", ARGUMENT_TEXT),
};

const struct command_topic absent_topic = COMMAND_TOPIC("For Studio's scripts", commands);
