/* The events and the fields of their codes that the kernel describes in sysfs, as perf uses them.
 */
#pragma once

#include "collector/control/counters/counter.h"

#define PMU_FOLDER "/sys/bus/event_source/devices"
#define CORE_PMU "cpu"

/* Encode @terms, such as `event=0x3c,inv` or `mem-loads`, for the unit @pmu in @folder. */
MUST_CHECK struct error *pmu_encode(const char *folder, const char *pmu, const char *terms,
				    struct counter_code *ret);
/* Call @visit with the name of each event of @pmu, in order. */
void pmu_list(const char *folder, const char *pmu, void (*visit)(void *context, const char *name),
	      void *context);
/* Decimal, or hexadecimal after 0x. */
bool pmu_parse_number(const char *text, uint64_t *ret);
