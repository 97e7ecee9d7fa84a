/* The settings as rows, for the parser and `show`. A new setting is one row in settings.c. */
#pragma once

#include <stddef.h>

#include "collector/control/control.h"

/* The subcommand `TOPIC [OPTION] VALUE`. The rows of one topic are adjacent. */
struct setting {
	const char *topic, *option;
	const char *syntax; /* of VALUE */
	/* May leave @settings half changed when it fails. */
	struct error *(*parse)(const struct setting *setting, const char *value,
			       struct settings *settings, struct reply *reply);
	/* Append a VALUE that gives the present setting, or nothing if it is unset. */
	void (*format)(const struct setting *setting, const struct settings *settings,
		       struct buffer *out);
	size_t offset;		  /* in struct settings, where several rows share the functions */
	const char *no, *yes;	  /* the two values of a switch */
	const char *unset;	  /* what holds while it is unset */
	bool for_next_experiment; /* an open one is not affected */
};

/* Ends with a NULL topic. */
extern const struct setting setting_table[];
