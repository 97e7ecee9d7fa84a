#include "config.h"

#include "collector/sources/kernel/tasks.h"

#include <dirent.h>
#include <stdio.h>

#include "collector/base/text.h"
#include "collector/sources/perf/decode.h"

struct followed {
	struct address_space *space;
	uint64_t threads;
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
	*process = (struct followed){ space, threads };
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
	DIR *listing = tasks->objects ? opendir("/proc") : NULL;
	uint64_t pid;

	forget_all(tasks);
	if (!listing)
		return;
	for (const struct dirent *entry; (entry = readdir(listing));)
		if (text_to_unsigned(entry->d_name, INT32_MAX, &pid))
			seed_process(tasks, (pid_t)pid);
	closedir(listing);
}

static struct task *name_task(struct tasks *tasks, uint32_t tid, const char *name)
{
	struct map_entry *entry = map_insert(&tasks->threads, tid);
	struct task named = { 0 };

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

	if (task)
		return task;
	if (!tid)
		return name_task(tasks, tid, "swapper");
	return name_task(tasks, tid, procfs_stat((pid_t)pid, (pid_t)tid, &stat) ? stat.name : "");
}

const struct address_space *tasks_space(const struct tasks *tasks, uint32_t pid)
{
	const struct followed *process = map_get(&tasks->processes, pid);

	return process ? process->space : NULL;
}

static void on_fork(struct tasks *tasks, const struct perf_task_record *born)
{
	struct followed *parent = map_get(&tasks->processes, born->parent_pid);

	name_task(tasks, born->tid, tasks_find(tasks, born->parent_pid, born->parent_tid)->name);
	if (born->pid == born->parent_pid && parent)
		parent->threads++;
	else if (parent)
		follow(tasks, born->pid, address_space_fork(parent->space, (pid_t)born->pid), 1);
	else
		drop(tasks, born->pid);
}

static void on_name(struct tasks *tasks, const struct perf_name_record *named, bool is_exec)
{
	name_task(tasks, named->tid, named->name);
	if (is_exec && is_wanted(tasks, named->name))
		follow(tasks, named->pid, address_space_create(tasks->objects, (pid_t)named->pid),
		       1);
	else if (is_exec)
		drop(tasks, named->pid);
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
	} else if (record->type == PERF_RECORD_EXIT && process && !--process->threads) {
		drop(tasks, pid);
	} else if (record->type == PERF_RECORD_MMAP2 && process) {
		const struct mapping_report report = perf_decode_mapping(record);

		address_space_map(process->space, &report);
	}
}
