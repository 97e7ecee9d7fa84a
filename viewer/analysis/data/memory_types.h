/* Memory objects: groupings of events by an expression on their data address. */
#pragma once

#include "viewer/analysis/session.h"

struct memory_type {
	char *name, *expression;
	bool is_built_in; /* its values are then addresses */
	bool is_from_model;
};

typedef VECTOR(struct memory_type) memory_type_list;

void memory_types_init(memory_type_list *types);
void memory_types_deinit(memory_type_list *types);

const struct memory_type *memory_type_find(const struct session *session, const char *name);
/* The expression is checked only if the session has the addresses that it needs. */
MUST_CHECK struct error *memory_type_define(struct session *session, const char *name,
					    const char *expression, bool is_from_model);
MUST_CHECK struct error *memory_type_drop(struct session *session, const char *name);
void memory_types_drop_model(struct session *session);

/* Whether it is made from PADDR, directly or through other memory objects. */
bool memory_type_is_physical(const struct session *session, const struct memory_type *type);
/* Whether the session has the addresses that it is made from. */
bool memory_type_has_data(const struct session *session, const struct memory_type *type);
