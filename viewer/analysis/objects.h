/* The load objects of a session, and how much of each the user wants to see. */
#pragma once

#include "viewer/reader/experiment.h"

struct session;

#define ALL_OBJECTS "all"

enum object_state {
	OBJECT_SHOW,
	OBJECT_HIDE, /* a run of its frames is one frame of the function `<NAME>` */
	OBJECT_API,  /* a run of its frames is just the outermost */
};

struct object_rule {
	char *name;
	enum object_state state;
	unsigned rank; /* 0 for the user's commands, then the files of defaults, strongest first */
};

/*
 * Of the rules that fit an object, the last of the lowest rank holds. With none it is shown, unless
 * it is ours.
 */
struct object_rules {
	VECTOR(struct object_rule) list;
};

void object_rules_deinit(struct object_rules *rules);
void object_rules_add(struct object_rules *rules, const char *name, enum object_state state,
		      unsigned rank);
/* Leave only the defaults. */
void object_rules_reset(struct object_rules *rules);
enum object_state object_rules_state(const struct object_rules *rules, const char *path);

/* Dwell's runtime. @path may be NULL. */
bool object_is_ours(const char *path);
/* @name is `all`, the path, the file's name alone, in <>, without its [] or up to a dot. */
bool object_is_called(const char *path, const char *name);
/* Each path once, as functions have it in `object_path`, in the order of the files' names. */
text_list object_paths(const struct session *session);
