#include "config.h"

#include "collector/sources/kernel/tasks.h"

#include <stdio.h>

#include "collector/base/text.h"
#include "collector/sources/perf/decode.h"

struct followed {
	struct address_space *space;
	uint64_t threads;
	bool was_missed; /* at the last sweep */
};

static void drop(struct tasks *tasks, uint32_t pid)
{
	AUTO_FREE struct followed *process = map_get(&tasks->processes, pid);

	if (process) {
		address_space_destroy(process->space);
		map_remove(&tasks->processes, pid);
	}
}

static void follow(struct tasks *tasks, uint32_t pid, struct address_space *space, uint64_t threads)
{
	struct followed *process = NEW(struct followed);

	drop(tasks, pid);
	*process = (struct followed){ .space = space, .threads = threads };
	map_insert(&tasks->processes, pid)->pointer = process;
}

static void forget_all(struct tasks *tasks)
{
	map_for_each (entry, &tasks->processes) {
		address_space_destroy(((struct followed *)entry->pointer)->space);
		free(entry->pointer);
	}
	map_for_each (entry, &tasks->threads)
		free(entry->pointer);
	map_deinit(&tasks->processes);
	map_deinit(&tasks->threads);
}

void tasks_deinit(struct tasks *tasks)
{
	forget_all(tasks);
	object_cache_destroy(tasks->objects);
	if (tasks->pattern)
		regfree(tasks->pattern);
	free(tasks->pattern);
}

static bool is_wanted(const struct tasks *tasks, const char *name)
{
	regmatch_t match;

	return tasks->objects &&
	       (!tasks->pattern || (!regexec(tasks->pattern, name, 1, &match, 0) && !match.rm_so &&
				    !name[match.rm_eo]));
}

static void seed_process(struct tasks *tasks, pid_t pid)
{
	struct task_stat stat;

	if (!procfs_stat(pid, 0, &stat) || !is_wanted(tasks, stat.name))
		return;

	struct address_space *space = address_space_create(tasks->objects, pid);
	AUTO(error_destroy) struct error *err = address_space_reload(space);
	if (err)
		address_space_destroy(space);
	else
		follow(tasks, (uint32_t)pid, space, stat.threads);
}

void tasks_seed(struct tasks *tasks)
{
	AUTO_DEINIT(map_deinit) struct map present = { 0 };

	forget_all(tasks);
	if (tasks->objects)
		scope_list(tasks->scope, &present);
	map_for_each (entry, &present) {
		seed_process(tasks, (pid_t)entry->key);
		/* It may be gone by the time that its first sample is read. */
		tasks_find(tasks, (uint32_t)entry->key, (uint32_t)entry->key);
	}
}

void tasks_adopt(struct tasks *tasks, struct task *task)
{
	if (!tasks->objects || tasks->pattern || task->has_exited || task->was_sought ||
	    tasks_space(tasks, task->pid))
		return;
	task->was_sought = true;
	seed_process(tasks, (pid_t)task->pid);
}

/* Only the second time, since one that has just ended may have samples in the rings. */
static bool is_missed_again(const struct map *present, uint64_t pid, bool *was_missed)
{
	const bool was = *was_missed;

	*was_missed = !map_find(present, pid);
	return was && *was_missed;
}

static void forget_thread(struct tasks *tasks, uint32_t tid)
{
	free(map_get(&tasks->threads, tid));
	map_remove(&tasks->threads, tid);
}

void tasks_sweep(struct tasks *tasks)
{
	AUTO_DEINIT(map_deinit) struct map present = { 0 };
	VECTOR(uint32_t) pids = { 0 }, tids = { 0 };

	scope_list(tasks->scope, &present);
	map_for_each (entry, &tasks->processes)
		if (is_missed_again(&present, entry->key,
				    &((struct followed *)entry->pointer)->was_missed))
			vector_push(&pids, (uint32_t)entry->key);
	map_for_each (entry, &tasks->threads) {
		struct task *task = entry->pointer;

		task->was_sought = false;
		if (is_missed_again(&present, task->pid, &task->was_missed))
			vector_push(&tids, (uint32_t)entry->key);
	}
	vector_for_each (pid, &pids)
		drop(tasks, *pid);
	vector_for_each (tid, &tids)
		forget_thread(tasks, *tid);
	vector_deinit(&pids);
	vector_deinit(&tids);
}

void tasks_list_objects(const struct tasks *tasks, struct map *used)
{
	map_for_each (entry, &tasks->processes) {
		size_t count;
		const struct mapping *mappings =
			address_space_mappings(((struct followed *)entry->pointer)->space, &count);

		for (size_t i = 0; i < count; i++)
			map_insert(used, mappings[i].object->index);
	}
}

static struct task *name_task(struct tasks *tasks, uint32_t pid, uint32_t tid, const char *name)
{
	struct map_entry *entry = map_insert(&tasks->threads, tid);
	struct task named = { .pid = pid };

	snprintf(named.name, sizeof(named.name), "%s", name);
	if (!entry->pointer)
		entry->pointer = NEW(struct task);
	*(struct task *)entry->pointer = named;
	return entry->pointer;
}

struct task *tasks_find(struct tasks *tasks, uint32_t pid, uint32_t tid)
{
	struct task *task = map_get(&tasks->threads, tid);
	struct task_stat stat;

	if (task && task->pid == pid)
		return task;
	if (!tid)
		return name_task(tasks, pid, tid, "swapper");
	return name_task(tasks, pid, tid,
			 procfs_stat((pid_t)pid, (pid_t)tid, &stat) ? stat.name : "");
}

const struct address_space *tasks_space(const struct tasks *tasks, uint32_t pid)
{
	const struct followed *process = map_get(&tasks->processes, pid);

	return process ? process->space : NULL;
}

static void on_fork(struct tasks *tasks, const struct perf_task_record *born)
{
	struct task *forker = tasks_find(tasks, born->parent_pid, born->parent_tid);

	/* All that is heard from a cgroup is in it. */
	if (tasks->scope->kind == SCOPE_CGROUP && born->pid != born->parent_pid)
		tasks_adopt(tasks, forker);

	struct followed *parent = map_get(&tasks->processes, born->parent_pid);
	name_task(tasks, born->pid, born->tid, forker->name);
	if (born->pid == born->parent_pid && parent)
		parent->threads++;
	else if (parent)
		follow(tasks, born->pid, address_space_fork(parent->space, (pid_t)born->pid), 1);
	else
		drop(tasks, born->pid);
}

static void on_name(struct tasks *tasks, const struct perf_name_record *named, bool is_exec)
{
	name_task(tasks, named->pid, named->tid, named->name);
	if (is_exec && is_wanted(tasks, named->name) &&
	    (tasks_space(tasks, named->pid) || scope_may_hold(tasks->scope, (pid_t)named->pid)))
		follow(tasks, named->pid, address_space_create(tasks->objects, (pid_t)named->pid),
		       1);
	else if (is_exec)
		drop(tasks, named->pid);
}

static void on_exit_of(struct tasks *tasks, const struct perf_task_record *gone)
{
	struct followed *process = map_get(&tasks->processes, gone->pid);
	struct task *task = map_get(&tasks->threads, gone->tid);
	uint32_t *slot = &tasks->dead[tasks->deaths++ % DEAD_TASKS_KEPT];
	const struct task *oldest = map_get(&tasks->threads, *slot);

	if (process && !--process->threads)
		drop(tasks, gone->pid);
	if (task)
		task->has_exited = true;
	/* A main thread names its process for as long as that lives. */
	if (oldest && oldest != task && oldest->has_exited && !tasks_space(tasks, *slot))
		forget_thread(tasks, *slot);
	*slot = gone->tid;
}

void tasks_hear(struct tasks *tasks, const struct perf_event_header *record)
{
	const void *body = record + 1;
	const uint32_t pid = *(const uint32_t *)body; /* in each of these kinds */
	struct followed *process = map_get(&tasks->processes, pid);

	if (record->type == PERF_RECORD_FORK) {
		on_fork(tasks, body);
	} else if (record->type == PERF_RECORD_COMM) {
		on_name(tasks, body, record->misc & PERF_RECORD_MISC_COMM_EXEC);
	} else if (record->type == PERF_RECORD_EXIT) {
		on_exit_of(tasks, body);
	} else if (record->type == PERF_RECORD_MMAP2 && process) {
		const struct mapping_report report = perf_decode_mapping(record);

		address_space_map(process->space, &report);
	}
}
