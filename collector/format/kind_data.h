/* Data addresses at ticks of the clock, and what lies at such addresses. See doc/format.md. */
#pragma once

#include "collector/format/kinds.h"

/* Lower addresses stand for an unknown one, in every kind that has `VADDR`. */
enum {
	LOWEST_DATA_ADDRESS = 256
};

/* A clock sample that follows a memory access. Its innermost frame is that instruction. */
extern const struct kind_spec access_kind;

enum access_field {
	ACCESS_FIELD_STATUS,
	ACCESS_FIELD_TIME,
	ACCESS_FIELD_ADDRESS,
	ACCESS_FIELD_MODE,
	ACCESS_FIELD_BASE,   /* the DWARF number of the operand's base register plus 1, or 0 */
	ACCESS_FIELD_OFFSET, /* the address minus that register's value, in two's complement */
	ACCESS_FIELD_END,
};

enum access_status {
	ACCESS_EXACT = 0,
	ACCESS_OVERWRITTEN = 1,
	ACCESS_BRANCH_TARGET = 2,
	ACCESS_THREAD_LOCAL = 3,
	ACCESS_SCATTERED = 4,
	ACCESS_NO_CODE = 5,
	ACCESS_STATUS_COUNT,
};

enum access_mode {
	ACCESS_READS = 1,
	ACCESS_WRITES = 2,
};

/* From the event's time on, its range of addresses holds this. */
extern const struct kind_spec region_kind;

enum region_field {
	REGION_FIELD_TYPE,
	REGION_FIELD_START,
	REGION_FIELD_SIZE,
	REGION_FIELD_OBJECT, /* REGION_OBJECT: its id */
	REGION_FIELD_BIAS,   /* and what was added to its addresses */
	REGION_FIELD_NAME,   /* REGION_SEGMENT: its values have texts */
	REGION_FIELD_END,
};

enum region_type {
	REGION_UNKNOWN = 0,
	REGION_OBJECT = 1,
	REGION_STACK = 2, /* of the event's thread */
	REGION_SEGMENT = 3,
};
