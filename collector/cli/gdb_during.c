/* `dwell gdb-during FUNCTION PID PROGRAM` checks a name for GDB while no experiment is open. */
#include "config.h"

#include <limits.h>
#include <stdio.h>

#include "collector/base/text.h"
#include "collector/cli/commands.h"
#include "collector/sources/during/finder.h"

int gdb_during_main(int argc, char **argv)
{
	AUTO_DEINIT(reply_deinit) struct reply reply = { 0 };
	uint64_t pid;

	if (argc != 4 || !text_to_unsigned(argv[2], INT_MAX, &pid))
		return error_report("dwell", error_new("only Dwell's GDB extension runs this"));

	AUTO(error_destroy) struct error *err = finder_check(argv[1], (pid_t)pid, argv[3], &reply);
	if (err)
		fprintf(stderr, "%s\n", err->message);
	fputs(buffer_string(&reply.output), stdout);
	return err ? EXIT_FAILURE : EXIT_SUCCESS;
}
