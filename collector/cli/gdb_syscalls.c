#include "config.h"

#include "collector/cli/gdb_syscalls.h"

#include "collector/cli/commands.h"
#include "collector/sources/syscalls/source.h"
#include "collector/sources/syscalls/tracepoints.h"

/* `dwell gdb-tracepoints` succeeds if an agent would need no help from GDB. */
int gdb_tracepoints_main(int argc UNUSED, char **argv UNUSED)
{
	return error_report("dwell", tracepoints_check());
}

void gdb_syscalls_take(struct collection *collection, const char *text)
{
	struct call_report report;
	uint8_t bytes[sizeof(report)];

	if (strlen(text) != 2 * sizeof(bytes)) {
		collection_message(
			collection, SEVERITY_WARNING,
			"GDB's catchpoint for system calls was deleted or disabled: they "
			"are not recorded until the next collector command");
		calls_end_all(collection, collection->drained_at);
		return;
	}
	for (size_t i = 0; i < sizeof(bytes); i++)
		bytes[i] = (uint8_t)((text[2 * i] - 'a') * 16 + text[2 * i + 1] - 'a');
	memcpy(&report, bytes, sizeof(report));
	syscalls_from_debugger(collection, &report);
}
