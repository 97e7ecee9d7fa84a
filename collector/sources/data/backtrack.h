/*
 * From the registers at a tick to the memory access that held the thread up. The interrupt waits
 * for the slow instruction to retire, so that one lies just behind the pc.
 */
#pragma once

#include "collector/format/kind_data.h"
#include "collector/unwind/unwinder.h"

struct data_access {
	uint64_t pc; /* of the instruction that made it; the tick's own if that is not known */
	enum access_status status;
	uint64_t address, base, offset; /* as the fields of `access_kind` */
	unsigned mode;
};

/* Keeps what it has decoded. Destroy it before the objects that it has seen. */
struct backtracker;

struct backtracker *backtracker_create(struct unwinder *unwinder);
void backtracker_destroy(struct backtracker *backtracker);
/* False if the tick follows no memory access. */
bool backtracker_find(struct backtracker *backtracker, const struct unwind_input *input,
		      struct data_access *ret);
