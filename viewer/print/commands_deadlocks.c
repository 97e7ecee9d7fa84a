/* The reports of deadlock detection. */
#include "config.h"

#include <strings.h>

#include "collector/base/text.h"
#include "viewer/analysis/deadlocks.h"
#include "viewer/print/commands.h"
#include "viewer/views/deadlocks.h"

static struct error *run_report(struct printer *printer, const struct call *call)
{
	const char *word = call->words[0];
	uint64_t id = 0;

	if (!deadlocks_were_sought(printer->model->session))
		return command_say_absent(printer, "deadlock detection");
	if (word && strcasecmp(word, "all") != 0 && (!text_to_unsigned(word, SIZE_MAX, &id) || !id))
		return error_new("there is no deadlock %s; give 'all' or an id from `deadlocks`",
				 word);
	return printer_view(printer, call->command->view,
			    &(struct view_request){ .limit = printer->limit, .entry = id });
}

static const struct command commands[] = {
	{ "deadlocks", "", "the lock that each thread of a deadlock holds, and the one it wants",
	  .view = &deadlock_list_view, .run = run_report },
	{ "ddetail", "[ID|all]", "the same with both stacks", ARGUMENT_EXPERIMENT,
	  .view = &deadlock_detail_view, .run = run_report },
	{ "dsummary", "[ID|all]", "the older name of ddetail", ARGUMENT_EXPERIMENT,
	  .view = &deadlock_detail_view, .run = run_report },
};

const struct command_topic deadlocks_topic = COMMAND_TOPIC("Deadlocks", commands);
