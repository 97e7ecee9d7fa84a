/*
 * Counter overflow profiling. Each counter is a kind of its own, named by the prefix and the
 * counter's name, with one metric of that name: `counter_cycles` has the metric `cycles`. An event
 * says that the counter advanced by its `count`, already scaled, up to the event's time.
 */
#pragma once

#include "collector/format/kinds.h"

#define COUNTER_KIND_PREFIX "counter_"
/* These two have the same name however the user spelled them. */
#define COUNTER_CYCLES "cycles"
#define COUNTER_INSTRUCTIONS "insts"

enum {
	COUNTER_NAME_SIZE = 96
};

enum counter_field {
	COUNTER_FIELD_TYPE,
	COUNTER_FIELD_COUNT,
	COUNTER_PLAIN_FIELDS,
	/* Only in a counter that was given with `+`. Each is 0 where it is unknown. */
	COUNTER_FIELD_VIRTUAL = COUNTER_PLAIN_FIELDS,
	COUNTER_FIELD_PHYSICAL,
	COUNTER_ADDRESS_FIELDS,
};

enum counter_type {
	COUNTER_OVERFLOW = 0,  /* a sample; its instruction may lie a little after the cause */
	COUNTER_PRECISE = 1,   /* a sample at the very instruction */
	COUNTER_UNSAMPLED = 2, /* what the kernel counted and no sample stands for */
};

/* It points into itself, so it must not move. */
struct counter_kind {
	struct kind_spec spec;
	struct field_spec fields[COUNTER_ADDRESS_FIELDS];
	struct metric_spec metric;
	char name[sizeof(COUNTER_KIND_PREFIX) + COUNTER_NAME_SIZE], title[COUNTER_NAME_SIZE];
};

/* @unit is UNIT_NUMBER, or UNIT_NANOSECONDS for the kernel's clocks. */
void counter_kind_init(struct counter_kind *kind, const char *name, const char *title,
		       enum unit unit, bool has_addresses);
/*
 * The counter's name if a stored kind with @kind_name and @field_count is a counter's, else NULL.
 * It has addresses if @field_count is at least COUNTER_ADDRESS_FIELDS.
 */
const char *counter_kind_name(const char *kind_name, size_t field_count);
