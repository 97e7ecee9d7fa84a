/* The subcommands of `dwell`. Each gets its own name as argv[0] and returns an exit status. */
#pragma once

enum {
	EXIT_USAGE = 2
};

int viewer_main(int argc, char **argv);
