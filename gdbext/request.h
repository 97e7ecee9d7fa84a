/* What collector.gdb tells the plugin: an event, and often what GDB's own commands say. */
#pragma once

#include <stdbool.h>
#include <sys/types.h>

#include "collector/base/error.h"
#include "gdbext/words.h"

enum inferior_kind {
	INFERIOR_NONE,
	INFERIOR_LIVE,
	INFERIOR_CORE,
	INFERIOR_REMOTE, /* or any other target that is no process of this GDB */
};

struct request {
	const char *event;
	struct words words;    /* of the event `command` */
	const char *text;      /* of any other, unless it is described */
	const char *arguments; /* the words after the subcommand, as typed; if it is described */

	/* The frequent events come without the rest, since asking GDB costs a fork. */
	bool described;
	enum inferior_kind inferior; /* the current one */
	int inferior_number;
	pid_t pid;
	char *program; /* its file, or NULL */
	bool startup_with_shell;
	char *exec_wrapper;
	const char *user_commands; /* the output of `show user` */
	bool in_mi_syntax;	   /* then only the names of user commands are readable */
};

/* @ret points into @text, which is changed. */
MUST_CHECK struct error *request_parse(char *text, struct request *ret);
void request_deinit(struct request *request);
/* Whether it is the subcommand @topic. */
bool request_is_command(const struct request *request, const char *topic);
