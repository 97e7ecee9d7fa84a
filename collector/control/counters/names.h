/* The counters that have the same name on every CPU: Studio's aliases and perf's names. */
#pragma once

#include "collector/control/counters/counter.h"

struct known_counter {
	const char *name;
	const char *synonym; /* or NULL */
	const char *title;
	uint32_t type;
	uint64_t config;
	uint64_t interval; /* for `on` */
	/* Where perf has no such event: libpfm4's names for it on various CPUs, ending in NULL. */
	const char *const *models;
};

/* One without a name ends them. */
extern const struct known_counter known_counters[];

/* These give NULL if there is none. Case is ignored. */
const struct known_counter *known_counter_named(const char *name);
const struct known_counter *known_counter_coded(const struct counter_code *code);
