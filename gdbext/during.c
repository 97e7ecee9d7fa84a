#include "config.h"

#include "gdbext/during.h"

#include "collector/base/text.h"
#include "gdbext/report.h"

struct error *during_check(struct host *host, const struct request *request)
{
	if (!request_is_command(request, "during") || request->words.list.count != 2 ||
	    session_is_open(host->current) || !request->program)
		return NULL;

	const char *function = request->words.list.items[1];
	if (!*function || text_equal(function, "off"))
		return NULL;

	AUTO_FREE char *pid = xasprintf("%d", request->pid);
	return report_run_viewer(
		(const char *[]){ "gdb-during", function, pid, request->program, NULL },
		&host->unsaid);
}
