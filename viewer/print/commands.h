/*
 * The commands of `dwell print`. Each topic is a file commands_TOPIC.c with a table, which is
 * declared here and listed in commands.c.
 */
#pragma once

#include "viewer/print/printer.h"

/* What follows a command. The words that are not optional are there by the time that it runs. */
enum command_argument {
	ARGUMENT_NONE,
	ARGUMENT_WORD,
	ARGUMENT_OPTIONAL_WORD,
	ARGUMENT_TWO_WORDS,
	ARGUMENT_TEXT,		/* one word, which in a script is the rest of the line */
	ARGUMENT_WORD_AND_TEXT, /* two */
	ARGUMENT_FUNCTION,	/* `fn [N]`: one word or two */
	ARGUMENT_SORT,		/* a word that may start with `-` */
	ARGUMENT_COUNT,		/* optional */
	ARGUMENT_EXPERIMENT,	/* optional: `all` or an id */
};

struct call {
	const struct command *command;
	const char *words[2]; /* NULL where left out */
	unsigned rank;	      /* 0 unless it is from a .er.rc: 1 for the strongest */
};

struct command {
	const char *name, *synopsis, *summary; /* with no summary, the help leaves it out */
	enum command_argument argument;
	bool needs_no_experiment;
	bool is_default;	     /* allowed in .er.rc: writes no file and prints no report */
	const char *alias;	     /* such as `src`, or NULL */
	const struct view_ops *view; /* for command_run_view() */
	/* The caller puts the command's name before an error. */
	struct error *(*run)(struct printer *printer, const struct call *call);
	/* For a setting: what runs instead when no argument is given. */
	void (*show)(struct printer *printer);
};

struct command_topic {
	const char *title;
	const struct command *commands;
	size_t count;
};

#define COMMAND_TOPIC(title, commands) \
	{ \
		title, commands, ARRAY_SIZE(commands) \
	}

extern const struct command_topic profile_topic;
extern const struct command_topic details_topic, objects_topic;

extern const struct command_topic listings_topic;
extern const struct command_topic heap_topic;

extern const struct command_topic fpe_topic, stalls_topic;
extern const struct command_topic threads_topic, mpi_topic;

extern const struct command_topic tuning_topic;
extern const struct command_topic waits_topic;

extern const struct command_topic memory_topic, data_topic;
extern const struct command_topic syscalls_topic;
extern const struct command_topic counts_topic;

extern const struct command_topic metrics_topic;

extern const struct command_topic filter_topic;
/* The name of an index object is a command too, once @call has defined it or is going to. */
void index_command_note(const struct call *call);
const struct command *index_command_named(const char *word);
/* The `run` of a memory object, whose name is a command in the same way. */
MUST_CHECK struct error *memory_object_run(struct printer *printer, const struct call *call);

extern const struct command_topic experiments_topic, flat_topic;

extern const struct command_topic output_topic;

extern const struct command_topic control_topic;
extern const struct command_topic absent_topic;
extern const struct command_topic defaults_topic;

/* In the order of the help, then NULL. */
extern const struct command_topic *const command_topics[];

/* By any unambiguous prefix, ignoring case. */
MUST_CHECK struct error *command_find(const char *word, const struct command **ret);
/* The same for a script or the prompt, where names have no dash. */
MUST_CHECK struct error *command_find_typed(const char *word, const struct command **ret);
MUST_CHECK struct error *command_run(struct printer *printer, const struct call *call);
/* The answer of a report for which there is no @data, such as "I/O tracing". Never an error. */
struct error *command_say_absent(struct printer *printer, const char *data);
/* The `run` of a report that is just its view, with an optional ARGUMENT_EXPERIMENT. */
MUST_CHECK struct error *command_run_view(struct printer *printer, const struct call *call);
/* Add their names, for completion. */
void commands_starting_with(const char *text, text_list *names);
