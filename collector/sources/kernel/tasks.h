/* Every task of the machine, as perf tells of them: its name, and if it is followed its mappings.
 */
#pragma once

#include <regex.h>

#include "collector/base/map.h"
#include "collector/object/address_space.h"
#include "collector/sources/kernel/scope.h"
#include "collector/sources/perf/rings.h"
#include "collector/sources/procfs.h"

struct task {
	char name[TASK_NAME_SIZE];
	uint32_t id; /* in the experiment; 0 until it has a sample under this name */
	uint32_t pid;
	bool has_exited;
	bool was_sought; /* its process, in /proc */
	bool was_missed; /* at the last sweep */
};

enum {
	DEAD_TASKS_KEPT = 1024 /* as they are still sampled on their way out */
};

struct tasks {
	struct object_cache *objects; /* NULL if no process is followed */
	regex_t *pattern;	      /* for the names of those that are; NULL for all */
	const struct scope *scope;
	struct map threads;   /* by tid */
	struct map processes; /* the followed ones, by pid */
	uint32_t dead[DEAD_TASKS_KEPT];
	size_t deaths;
};

void tasks_deinit(struct tasks *tasks);

/* Read the followed processes from /proc: at the start, and after news was lost. */
void tasks_seed(struct tasks *tasks);
/* Takes any record, and heeds forks, exits, names and mappings. */
void tasks_hear(struct tasks *tasks, const struct perf_event_header *record);

struct task *tasks_find(struct tasks *tasks, uint32_t pid, uint32_t tid);
/* @task has a sample in user code: follow its process, if that has come into the scope unheard. */
void tasks_adopt(struct tasks *tasks, struct task *task);
/* Forget the tasks that have left the scope unheard. */
void tasks_sweep(struct tasks *tasks);
/* Add the index of each object that is mapped to the keys of @used. */
void tasks_list_objects(const struct tasks *tasks, struct map *used);
/* NULL unless it is followed. */
const struct address_space *tasks_space(const struct tasks *tasks, uint32_t pid);
