/* Every stack of a session as functions, so that a condition is decided once for each. */
#pragma once

#include <regex.h>

#include "viewer/analysis/profile.h"

struct call_paths {
	struct profile *tree;
	size_t function_count;
	char **labels, **names; /* by function; a name is NULL unless a stack has the function */
	function_id *namesakes; /* by function: the first that has the same name */
};

enum stack_relation {
	LEAF_IS_ONE, /* of the functions */
	LEAF_IS_ALL, /* there is no other */
	STACK_HAS_ONE,
	STACK_HAS_ALL,
	STACK_HAS_ONLY,
	STACK_HAS_CHAIN, /* one of each set calls one of the next */
};

/* What a pattern is held against. */
enum function_trait {
	TRAIT_NAME,
	TRAIT_OBJECT, /* its name, as the list of load objects has it, or its path */
};

/* Matches a whole name, as a regular expression or letter for letter. */
struct name_pattern {
	const char *text;
	regex_t compiled;
	int failure; /* of regcomp */
};

MUST_CHECK struct error *name_pattern_init(struct name_pattern *pattern, const char *text);
bool name_pattern_matches(const struct name_pattern *pattern, const char *name);
/* Releases it. A bad expression is an error unless it @has_matched as it stands. */
MUST_CHECK struct error *name_pattern_finish(struct name_pattern *pattern, bool has_matched);

MUST_CHECK struct error *call_paths_create(const struct session *session, struct call_paths **ret);
void call_paths_destroy(struct call_paths *paths);

/* By function: whether all of @trait matches. The caller frees it. */
MUST_CHECK struct error *call_paths_match(const struct call_paths *paths, enum function_trait trait,
					  const char *pattern, bool **ret);
/* By node: whether @relation holds with the functions of @count such sets. The caller frees it. */
bool *call_paths_test(const struct call_paths *paths, enum stack_relation relation,
		      bool *const *sets, size_t count);
