/* Every task of the machine, as perf tells of them: its name, and if it is followed its mappings.
 */
#pragma once

#include <regex.h>

#include "collector/base/map.h"
#include "collector/object/address_space.h"
#include "collector/sources/perf/rings.h"
#include "collector/sources/procfs.h"

struct task {
	char name[TASK_NAME_SIZE];
	uint32_t id; /* in the experiment; 0 until it has a sample under this name */
};

struct tasks {
	struct object_cache *objects; /* NULL if no process is followed */
	regex_t *pattern;	      /* for the names of those that are; NULL for all */
	struct map threads;	      /* by tid. The dead stay: they are sampled as they exit */
	struct map processes;	      /* the followed ones, by pid */
};

void tasks_deinit(struct tasks *tasks);

/* Read the followed processes from /proc: at the start, and after news was lost. */
void tasks_seed(struct tasks *tasks);
/* Takes any record, and heeds forks, exits, names and mappings. */
void tasks_hear(struct tasks *tasks, const struct perf_event_header *record);

struct task *tasks_find(struct tasks *tasks, uint32_t pid, uint32_t tid);
/* NULL unless it is followed. */
const struct address_space *tasks_space(const struct tasks *tasks, uint32_t pid);
