/*
 * Event kinds, fields and metrics as table rows. The writer copies the rows that it uses into the
 * experiment, so a reader needs none of these tables to make sense of events.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "collector/format/records.h"

enum {
	KIND_MAX_FIELDS = 64,
	FIELD_MAX_CLASSES = 64,
	METRIC_COUNTS_EVENTS = -1,
};

struct field_spec {
	const char *name, *title;
	enum unit unit;
	unsigned flags;
	const char *const *value_names; /* NULL, or ends in NULL */
};

struct metric_spec {
	const char *name, *title;
	int field; /* or METRIC_COUNTS_EVENTS */
	unsigned flags;
	uint64_t classes; /* 0 for all */
};

struct kind_spec {
	const char *name, *title;
	const struct field_spec *fields;
	size_t field_count;
	const struct metric_spec *metrics;
	size_t metric_count;
};

/* A clock event says that a thread spent `duration` in `state`, up to the event's time. */
extern const struct kind_spec clock_kind;
/* `kcpu`, a further metric of it in experiments that have kernel frames. */
extern const struct metric_spec kernel_cpu_metric;

/* The clock in an epoch: one more field says how many samples an event is the sum of. */
extern const struct kind_spec summed_clock_kind;

enum clock_field {
	CLOCK_FIELD_STATE,
	CLOCK_FIELD_DURATION,
	CLOCK_FIELD_WALL, /* the duration in a main thread, else 0 */
	CLOCK_FIELD_COUNT,
};

enum thread_state {
	STATE_USER = 0,
	STATE_SYSTEM = 1,
	STATE_WAIT = 2,
	STATE_LOCK = 3,
	STATE_SLEEP = 4,
	STATE_IOWAIT = 5,
	STATE_TEXT_FAULT = 6,
	STATE_DATA_FAULT = 7,
	STATE_STOP = 8,
};

struct usage_spec {
	const char *name, *title;
	enum unit unit;
	bool is_level; /* the value at that moment, where the others count up */
};

extern const struct usage_spec usage_specs[USAGE_ITEM_COUNT];
extern const char *const artificial_names[ARTIFICIAL_COUNT];

/* A word for @cause, also for one that a later release added. */
const char *point_cause_name(uint64_t cause);
