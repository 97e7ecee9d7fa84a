/* The subcommands of `dwell`. Each gets its own name as argv[0] and returns an exit status. */
#pragma once

enum {
	EXIT_USAGE = 2,
	/* As a shell has them. */
	EXIT_CANNOT_RUN = 126,
	EXIT_NOT_FOUND = 127,
};

int gdb_main(int argc, char **argv);
int gdb_agent_main(int argc, char **argv);
int gdb_deadlocks_main(int argc, char **argv);
int gdb_during_main(int argc, char **argv);
int gdb_launch_main(int argc, char **argv);
int gdb_tracepoints_main(int argc, char **argv);
int agent_main(int argc, char **argv);
int collect_main(int argc, char **argv);
/* `dwell collect -P` for `dwell view`, which holds the other end of standard input. */
int view_collect_main(int argc, char **argv);
int ctl_main(int argc, char **argv);
int daemon_main(int argc, char **argv);
int dcpictl_main(int argc, char **argv);
int doctor_main(int argc, char **argv);
int kernel_main(int argc, char **argv);
int import_main(int argc, char **argv);
int viewer_main(int argc, char **argv);
