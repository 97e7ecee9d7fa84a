/* Places every event that has a data address in the object, and the member, that was there then. */
#pragma once

#include "viewer/analysis/data/catalog.h"
#include "viewer/analysis/data/events.h"

struct data_place {
	const struct data_object *object;
	const struct type_layout *layout;   /* or NULL */
	const struct layout_member *member; /* NULL also in a hole */
};

struct data_space {
	struct catalog catalog;
	VECTOR(struct data_place) places; /* the first is for an event that was not seen */
	struct map place_numbers, by_event;
};

/* The session's, which is made when first asked for. It ignores the filter. */
MUST_CHECK struct error *data_space_of(const struct session *session,
				       const struct data_space **ret);
void data_space_destroy(struct data_space *space);

/* An index into `places`. */
size_t data_space_place(const struct data_space *space, const struct data_event *event);
/* By place: whether the whole name of its object, type or member matches. Fails if none does. */
MUST_CHECK struct error *data_space_match(const struct data_space *space, const char *pattern,
					  bool **ret);
/* Such as `struct node.next`. The caller frees it. */
char *data_member_name(const struct type_layout *layout, const struct layout_member *member);
