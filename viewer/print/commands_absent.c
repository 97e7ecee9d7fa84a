/* The rest of er_print's commands, so that a script that has them gets a plain answer. */
#include "config.h"

#include "viewer/print/commands.h"

#define ABSENT(name, synopsis, argument, what) \
	{ \
		name, synopsis, NULL, argument, .run = say_no_##what \
	}
#define IGNORED(name, synopsis, argument) \
	{ \
		name, synopsis, NULL, argument, .is_default = true, .run = ignore \
	}

#define DEFINE_ANSWER(what, data) \
	static struct error *say_no_##what(struct printer *printer, \
					   const struct call *call UNUSED) \
	{ \
		return command_say_absent(printer, data); \
	}

/* It is an answer rather than a failure: scripts ask for everything that there might be. */
struct error *command_say_absent(struct printer *printer, const char *data)
{
	AUTO_DEINIT(table_deinit) struct table table = { .style = TABLE_FIELDS };

	table_add_section(&table, table_text(&table, "The experiment has no %s data", data));
	printer_table(printer, &table);
	return NULL;
}

DEFINE_ANSWER(races, "race detection")

static struct error *ignore(struct printer *printer UNUSED, const struct call *call UNUSED)
{
	return NULL;
}

static const struct command commands[] = {
	ABSENT("races", "", ARGUMENT_NONE, races),
	ABSENT("rdetail", "[ID|all]", ARGUMENT_EXPERIMENT, races),
	ABSENT("rsummary", "[ID|all]", ARGUMENT_EXPERIMENT, races),
	/* Settings of Studio's graphical analyzer, which shares .er.rc. */
	IGNORED("tlmode", "MODE", ARGUMENT_TEXT),
	IGNORED("tldata", "DATA", ARGUMENT_TEXT),
};

const struct command_topic absent_topic = COMMAND_TOPIC("For Studio's scripts", commands);
