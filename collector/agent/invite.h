/* Finds the API's stubs in recorded processes and tells them where to call (format/api_link.h). */
#pragma once

#include "collector/sources/collection.h"

struct inviter {
	uint64_t invitation; /* the last one written */
	struct map links;    /* by index in the object cache: the offset of its link, or 0 */
};

enum invite_scope {
	INVITE_ALL,
	/* Only stubs that cannot find us: a collection within ours keeps those that found it. */
	INVITE_STRAYS,
};

void inviter_init(struct inviter *inviter, uint32_t key);
void inviter_deinit(struct inviter *inviter);
/* False if calls of @process have been lost, or will be. */
bool invite(struct inviter *inviter, struct process *process, enum invite_scope scope);
