/* Data races. Each has an event for both of its accesses, and one for its block's allocation. */
#pragma once

#include "collector/format/kinds.h"

extern const struct kind_spec race_kind;

enum race_field {
	RACE_FIELD_TYPE,
	RACE_FIELD_COUNTED, /* 1 for an access */
	RACE_FIELD_ID,	    /* from 1 in each experiment */
	RACE_FIELD_PART,
	RACE_FIELD_ADDRESS,
	RACE_FIELD_SIZE,
	RACE_FIELD_MODULE,
	RACE_FIELD_OFFSET,
	RACE_FIELD_PLACE,
	RACE_FIELD_COUNT,
};

enum race_type {
	RACE_READ = 0,
	RACE_WRITE = 1,
	RACE_ATOMIC_READ = 2,
	RACE_ATOMIC_WRITE = 3,
	RACE_ALLOCATION = 4,
	RACE_TYPE_COUNT,
};

enum race_part {
	RACE_LATER = 0,
	RACE_EARLIER = 1,
	RACE_BLOCK = 2,
	RACE_PART_COUNT,
};
