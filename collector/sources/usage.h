/* Sample points, and the resource usage that they store. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "collector/format/records.h"

struct process;
struct thread;

struct usage {
	uint64_t value[USAGE_ITEM_COUNT];
	uint32_t known; /* a bit for each item */
	uint64_t read_at, machine_read_at;
	uint64_t points;
};

/* The kernel counts context switches by thread, and forgets them with the thread. */
struct thread_usage {
	uint64_t switches[2]; /* voluntary, forced: as last read or reported */
	bool is_current;      /* no switch can have gone uncounted since */
	uint64_t slices;      /* its count of time slices then, if it was blocked */
};

void usage_set(struct usage *usage, enum usage_item item, uint64_t value);
/* Read /proc now if @force, or else if the last reading is old. A process may vanish unannounced.
 */
void usage_refresh(struct process *process, bool force);
/* For engines that see context switches. */
void usage_count_switch(struct thread *thread, bool is_forced);
uint64_t usage_voluntary_switches(struct thread *thread);
void usage_hand_over(struct process *process, struct process *image);
void usage_take_point(struct process *process, uint64_t time, enum point_cause cause,
		      const char *label);
