/* Deadlocks, each of which unfolds to its threads' locks, and those to their stacks. */
#include "config.h"

#include "viewer/tui/pages.h"
#include "viewer/tui/pages/trace_report.h"
#include "viewer/views/deadlocks.h"

const struct page_ops deadlocks_page = {
	.name = "deadlocks",
	.title = "Deadlocks",
	.summary = "actual and potential deadlocks, with their locks and stacks",
	.keys = report_keys_folding,
	REPORT_PAGE(.build = deadlocks_build, .columns = { { "threads", "Threads" } }),
};
