/* Where reports go, and in what form. */
#include "config.h"

#include "collector/base/text.h"
#include "viewer/print/commands.h"

static struct error *run_limit(struct printer *printer, const struct call *call)
{
	const char *word = call->words[0];
	uint64_t limit;

	if (!word && printer->limit)
		printer_echo(printer, "Print limit is %zu", printer->limit);
	else if (!word)
		printer_echo(printer, "There is no print limit");
	else if (text_to_unsigned(word, SIZE_MAX, &limit))
		printer->limit = limit;
	else
		return error_new("'%s' is not a number of entries; 0 lifts the limit", word);
	return NULL;
}

static const struct command commands[] = {
	{ "limit", "[N]", "at most N entries in later reports; 0 for all", ARGUMENT_COUNT,
	  .run = run_limit },
};

const struct command_topic output_topic = COMMAND_TOPIC("Output", commands);
