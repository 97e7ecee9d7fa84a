/* The command line of `dwell collect`. Its options translate into `collector` subcommands. */
#pragma once

#include <stdio.h>
#include <sys/types.h>

#include "collector/cli/count_options.h"
#include "collector/cli/java_command.h"
#include "collector/control/control.h"

enum collect_action {
	COLLECT_RECORD,
	COLLECT_DRY_RUN,
	COLLECT_HELP,
	COLLECT_LIST_COUNTERS,
	COLLECT_LIST_ALL_COUNTERS,
	COLLECT_VERSION,
};

struct collect_options {
	enum collect_action action;
	struct control control; /* holds the settings */
	struct count_options count;
	struct java_command java;
	bool has_chosen_java;
	struct reply warnings;
	struct buffer notes;
	unsigned note_count;
	const char *message_file;
	int rival_of_helgrind; /* the first option that needs the agent, or 0 */
	bool insists_on_tsan;  /* as for a script that starts programs with it */
	bool is_quiet;	       /* as one rank among many: only warnings are shown */
	bool launches_mpi;     /* -M */
	bool has_chosen_mpi_tracing;
	char *mpi_job; /* this and the founder are NULL but in a rank of that */
	const char *mpi_founder;
	char **first_option; /* on the command line */
	bool is_verbose;
	bool has_chosen_profile;
	bool stops_at_exec;
	bool has_viewer; /* on standard input: it is told the experiment, and its end is ours */
	char **program;	 /* and its arguments; NULL if there is none */
	pid_t pid;	 /* to attach to instead; 0 if there is none */
};

/* Call collect_options_deinit also after an error. */
MUST_CHECK struct error *collect_options_parse(struct collect_options *options, int argc,
					       char **argv);
/* The same in steps, for a command that has some of these options. An unknown one asks for help. */
void collect_options_init(struct collect_options *options);
MUST_CHECK struct error *collect_options_apply(struct collect_options *options, int option,
					       const char *value);
/* Put the name of @option before the message. */
MUST_CHECK struct error *collect_options_blame(struct error *err, int option);
void collect_options_deinit(struct collect_options *options);
void collect_options_print_help(FILE *out);
