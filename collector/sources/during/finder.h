/* Where one function is in each load object. Runs of the viewer find that out in the background. */
#pragma once

#include "collector/control/control.h"
#include "collector/object/address_space.h"

enum presence {
	PRESENCE_PENDING,
	PRESENCE_INSIDE,
	PRESENCE_OUTSIDE,
	PRESENCE_UNKNOWN, /* the object cannot be read */
};

struct finder;

/* @function is NAME or NAME@OBJECT. The objects that it is asked about must outlive it. */
MUST_CHECK struct error *finder_create(const char *function, struct finder **ret);
void finder_destroy(struct finder *finder);
DEFINE_AUTO(struct finder, finder_destroy)

/* The first question about an object starts its search. */
enum presence finder_ask(struct finder *finder, const struct object *object, uint64_t offset);
void finder_ask_all(struct finder *finder, const struct address_space *space);
/* Take in what has been found. Never waits. */
void finder_poll(struct finder *finder);
bool finder_is_busy(const struct finder *finder);
/* Sleep for as long as is sensible between two polls. */
void finder_doze(void);

/* NULL if the function was found; else a text that says so of @place, with a suggestion. */
char *finder_describe_miss(const struct finder *finder, const char *place);
/* After finder_ask_all: an error if the name is wrong, or a note if it may yet be loaded. */
MUST_CHECK struct error *finder_judge(const struct finder *finder, struct reply *reply);
/* The same, with waiting, for the process @pid; or if that is 0, for a @program yet to be run. */
MUST_CHECK struct error *finder_check(const char *function, pid_t pid, const char *program,
				      struct reply *reply);
