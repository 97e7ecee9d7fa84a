#include "config.h"

#include "collector/sources/perf/repair.h"

#include "collector/base/clock.h"
#include "collector/base/file.h"
#include "collector/base/text.h"
#include "collector/sources/family.h"

#define DELETED " (deleted)"

static size_t name_length(const char *name)
{
	return strlen(name) - (text_ends_with(name, DELETED) ? strlen(DELETED) : 0);
}

/* By name alone, since the news and /proc may give a path from different roots. */
static bool is_same_program(const char *path, const char *other_path)
{
	const char *name = path_base(path), *other = path_base(other_path);

	return name_length(name) == name_length(other) && !memcmp(name, other, name_length(name));
}

static void catch_up_on_exec(struct process *process)
{
	AUTO_FREE char *running = procfs_link(process->pid, "exe");
	struct task_stat stat;

	/* If it has executed the same program again, this descriptor is of the old image. */
	close_and_reset(&process->memory_fd);
	process->tried_memory = false;
	if (process->awaits_exec || !running || !procfs_stat(process->pid, 0, &stat))
		return;
	if (process->executable && !is_same_program(process->executable, running))
		process = family_executed(process, stat.name, clock_now())->process;
	/* An empty mapping names the program, and maps nothing. */
	family_mapped(process, &(struct mapping_report){ .path = running, .inode = 1 });
}

static void list_vanished(const struct collection *collection, pid_list *tids)
{
	map_for_each (entry, &collection->threads) {
		const struct thread *thread = entry->pointer;

		/* A main thread stays listed, and the end of a process is family_rescan's matter.
		 */
		if (thread->tid != thread->process->pid &&
		    procfs_is_ending(thread->process->pid, thread->tid))
			vector_push(tids, thread->tid);
	}
}

void perf_repair(struct collection *collection, void (*drain)(void *context), void *context)
{
	pid_list vanished = { 0 }, pids = { 0 };

	list_vanished(collection, &vanished);
	drain(context);
	map_for_each (entry, &collection->processes)
		vector_push(&pids, (pid_t)entry->key);
	vector_for_each (pid, &pids)
		catch_up_on_exec(map_get(&collection->processes, (uint64_t)*pid));
	family_rescan(collection);
	vector_for_each (tid, &vanished) {
		struct thread *thread = map_get(&collection->threads, (uint64_t)*tid);

		if (thread) {
			ledger_forget(thread, clock_now());
			family_exited(thread, clock_now());
		}
	}
	vector_deinit(&vanished);
	vector_deinit(&pids);
}
