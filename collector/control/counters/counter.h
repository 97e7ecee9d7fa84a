/* A counter as the user defines it: `[+]name[:modifiers][~attribute=value]...[/register],interval`.
 */
#pragma once

#include <linux/perf_event.h>

#include "collector/base/buffer.h"
#include "collector/base/error.h"
#include "collector/base/vector.h"
#include "collector/format/kind_counter.h"

enum {
	MAX_COUNTERS = 16,
	COUNTER_TEXT_SIZE = 256,
	MOST_PRECISE = 3,
};

enum counter_mode {
	COUNT_USER = 1,
	COUNT_KERNEL = 2,
};

/* What perf is asked to count. */
struct counter_code {
	uint32_t type;
	uint64_t config[3];
};

struct counter {
	char text[COUNTER_TEXT_SIZE]; /* the definition, without its interval */
	char name[COUNTER_NAME_SIZE], title[COUNTER_NAME_SIZE]; /* of its metric */
	struct counter_code code;
	uint64_t interval;
	unsigned modes;	    /* enum counter_mode; 0 for all that are allowed */
	unsigned precision; /* perf's precise_ip */
	bool wants_addresses;

	/* Set by counter_check. */
	bool misses_kernel; /* unasked, since it is denied */
	bool has_physical_addresses;
};

typedef VECTOR(struct counter) counter_list;

/* Add the counters in @text to @list, where they replace those of the same name. */
MUST_CHECK struct error *counters_parse(const char *text, counter_list *list);
/* Append a text that parses as @list. */
void counters_format(const counter_list *list, struct buffer *out);

static inline void counters_deinit(counter_list *list)
{
	vector_deinit(list);
}

static inline bool counter_is_software(const struct counter *counter)
{
	return counter->code.type == PERF_TYPE_SOFTWARE;
}

/* Whether it counts nanoseconds. */
static inline bool counter_is_clock(const struct counter *counter)
{
	return counter_is_software(counter) && counter->code.config[0] <= PERF_COUNT_SW_TASK_CLOCK;
}

static inline bool counter_is_page_fault(const struct counter *counter)
{
	const uint64_t event = counter->code.config[0];

	return counter_is_software(counter) &&
	       (event == PERF_COUNT_SW_PAGE_FAULTS || event == PERF_COUNT_SW_PAGE_FAULTS_MIN ||
		event == PERF_COUNT_SW_PAGE_FAULTS_MAJ);
}

/* Whether it happens only inside the kernel. */
static inline bool counter_is_scheduling(const struct counter *counter)
{
	const uint64_t event = counter->code.config[0];

	return counter_is_software(counter) &&
	       (event == PERF_COUNT_SW_CONTEXT_SWITCHES || event == PERF_COUNT_SW_CPU_MIGRATIONS);
}
