#include "config.h"

#include "collector/sources/family.h"

#include <sys/stat.h>

#include "collector/base/clock.h"
#include "collector/sources/describe.h"
#include "collector/sources/during/during.h"
#include "collector/sources/states/poller.h"
#include "collector/sources/trace/tracing.h"
#include "collector/sources/word_size.h"

enum {
	/* A longer lineage is shortened in the folder's name, and stays whole inside. */
	MAX_LINEAGE_IN_NAME = 200,
	MAX_ADOPTION_DEPTH = 64,
};

static void enrol(struct process *process)
{
	map_insert(&process->collection->processes, (uint64_t)process->pid)->pointer = process;
}

static struct process *process_of(const struct collection *collection, pid_t pid)
{
	return map_get(&collection->processes, (uint64_t)pid);
}

struct error *family_found(struct collection *collection)
{
	const struct target *target = &collection->target;
	struct task_stat stat;

	if (!procfs_stat(target->pid, 0, &stat))
		return error_new("process %d does not exist", target->pid);

	struct process *founder =
		process_create(collection, target->pid, collection->start, xstrdup(""),
			       address_space_create(collection->objects, target->pid));
	collection->founder = founder;
	collection->uid = (uid_t)procfs_status_value(target->pid, "Uid");
	founder->parent_pid = stat.parent;
	founder->awaits_exec = target->at_exec;
	founder->directory = procfs_link(target->pid, "cwd");
	for (char *const *word = target->arguments; word && *word; word++)
		buffer_append(&founder->arguments, *word, strlen(*word) + 1);
	enrol(founder);

	struct error *err = process_open_experiment(founder, collection->path);
	if (err)
		return err;
	describe_learn_command(founder);
	process_add_thread(founder, target->pid, collection->start, stat.name);
	ledger_init(founder, LEDGER_FROM_NOW);
	return NULL;
}

static void open_descendant(struct process *process)
{
	struct collection *collection = process->collection;

	if (process->writer || process == collection->founder ||
	    !collection_follows(collection, process->lineage, process->executable))
		return;

	AUTO_FREE char *path =
		strlen(process->lineage) <= MAX_LINEAGE_IN_NAME
			? xasprintf("%s/%s" EXPERIMENT_SUFFIX, collection->path, process->lineage)
			: xasprintf("%s/%.*s_n%zu" EXPERIMENT_SUFFIX, collection->path,
				    MAX_LINEAGE_IN_NAME, process->lineage,
				    collection->descendant_count);

	collection->descendant_count++;
	if (mkdir(path, 0777))
		collection_fail(collection, error_from_errno(errno, "cannot create %s", path));
	else
		collection_fail(collection, process_open_experiment(process, path));
	usage_take_point(process, process->born, CAUSE_START, NULL);
	vector_for_each (thread, &process->threads) {
		thread_describe(*thread);
		poller_adopt(*thread, process->born, false);
	}
}

static struct thread *add_thread(struct process *process, pid_t tid, uint64_t time,
				 const char *name, bool is_new)
{
	struct thread *thread = process_add_thread(process, tid, time, name);

	thread->usage.is_current =
		is_new && process->collection->traits.sees_switches && process->ledger.is_counting;
	poller_adopt(thread, time, is_new);
	return thread;
}

static void end_threads(struct process *process, uint64_t time)
{
	while (process->threads.count)
		thread_end(vector_last(&process->threads), time);
}

/* The founder's experiment outlives its first image, as the home of labels and messages. */
static void retire(struct process *process, uint64_t time, const struct ending *ending)
{
	map_remove(&process->collection->processes, (uint64_t)process->pid);
	if (process == process->collection->founder) {
		process->has_ended = true;
		return;
	}
	process_close_experiment(process, time, ending);
	process_destroy(process);
}

static void end_process(struct process *process, uint64_t time, const struct ending *ending)
{
	end_threads(process, time);
	tracing_process_ending(process->collection->tracing, process, time, true);
	ledger_settle(process, SETTLE_ALL);
	retire(process, time, ending);
}

static const struct ending exited = { .reason = END_REASON_EXITED };

static struct process *start_child(struct process *parent, pid_t pid, uint64_t time)
{
	struct collection *collection = parent->collection;
	struct process *child = process_create(
		collection, pid, time, xasprintf("%s_f%u", parent->lineage, ++parent->forks),
		address_space_fork(parent->space, pid));

	child->parent_pid = parent->pid;
	child->transfer_stub = parent->transfer_stub;
	declared_inherit(&child->declared, &parent->declared);
	string_replace(&child->executable, parent->executable);
	buffer_append(&child->arguments, parent->arguments.data, parent->arguments.size);
	enrol(child);
	ledger_init(child, LEDGER_FROM_BIRTH);
	open_descendant(child);
	return child;
}

static void end_thread(struct thread *thread, uint64_t time)
{
	struct process *process = thread->process;

	thread_end(thread, time);
	/* The target's end is the agent's to declare, since only it may learn the exit status. */
	if (!process->threads.count && process->pid != process->collection->target.pid)
		end_process(process, time, &exited);
}

struct thread *family_spawned(struct thread *parent, pid_t pid, pid_t tid, uint64_t time)
{
	struct process *process = parent->process;
	struct thread *known = map_get(&process->collection->threads, (uint64_t)tid);

	/* A scan of /proc may be ahead of the report. */
	if (known && known->process->pid == pid)
		return known;
	if (known || (pid != process->pid && process_of(process->collection, pid)))
		return NULL;
	if (pid != process->pid)
		process = start_child(process, pid, time);
	return add_thread(process, tid, time, parent->name, true);
}

struct thread *family_executed(struct process *process, const char *name, uint64_t time)
{
	struct collection *collection = process->collection;

	if (process->is_announced && process->threads.count) {
		process->is_announced = false;
		return process->threads.items[0];
	}
	if (process->awaits_exec && process->threads.count && collection->target.has_wrapper) {
		collection->target.has_wrapper = false;
		return process->threads.items[0];
	}
	if (process->awaits_exec && process->threads.count) {
		process->awaits_exec = false;
		process->needs_description = true;
		ledger_start_at_exec(process, time);
		thread_rename(process->threads.items[0], name);
		poller_adopt(process->threads.items[0], time, false);
		return process->threads.items[0];
	}

	struct process *image =
		process_create(collection, process->pid, time, xasprintf("%s_x1", process->lineage),
			       address_space_create(collection->objects, process->pid));
	image->parent_pid = process->parent_pid;
	process->is_executing = true;
	end_threads(process, time);
	tracing_process_ending(collection->tracing, process, time, false);
	ledger_hand_over(process, image);
	usage_hand_over(process, image);
	retire(process, time, &(struct ending){ .reason = "the process executed a program" });
	enrol(image);
	open_descendant(image);
	return add_thread(image, image->pid, time, name, false);
}

struct thread *family_announce_exec(struct process *process)
{
	struct task_stat stat = { 0 };

	procfs_stat(process->pid, 0, &stat);
	process->is_announced = false;

	struct thread *thread = family_executed(process, stat.name, clock_now());
	thread->process->is_announced = true;
	family_loaded(thread->process);
	return thread;
}

void family_mapped(struct process *process, const struct mapping_report *report)
{
	if (process->awaits_exec)
		return;
	address_space_map(process->space, report);
	/* exec maps the program before anything else. */
	if (!process->executable && report->inode) {
		process->executable = xstrdup(report->path);
		process->needs_description = true;
		open_descendant(process);
		word_size_inspect(process);
	}
	describe_learn_command(process);
}

void family_loaded(struct process *process)
{
	if (process->awaits_exec)
		return;
	error_destroy(address_space_reload(process->space));
	if (!process->executable)
		process->executable = procfs_link(process->pid, "exe");
	describe_learn_command(process);
	open_descendant(process);
	word_size_inspect(process);
}

void family_exited(struct thread *thread, uint64_t time)
{
	usage_refresh(thread->process, thread->process->threads.count == 1);
	end_thread(thread, time);
}

/* If its fork was not reported, a child may since have executed anything. */
static struct process *adopt_child(struct process *parent, pid_t pid, uint64_t time)
{
	struct process *child = start_child(parent, pid, time);

	child->arguments.size = 0;
	string_replace(&child->executable, NULL);
	describe_learn_command(child);
	address_space_destroy(child->space);
	child->space = address_space_create(child->collection->objects, pid);
	error_destroy(address_space_reload(child->space));
	open_descendant(child);
	return child;
}

static struct process *adopt(struct collection *collection, pid_t pid, uint64_t time)
{
	struct task_stat stat = { .parent = pid };

	if (!procfs_is_alive(pid))
		return NULL;
	for (int depth = 0; depth < MAX_ADOPTION_DEPTH && procfs_stat(stat.parent, 0, &stat);
	     depth++)
		if (process_of(collection, stat.parent))
			return adopt_child(process_of(collection, stat.parent), pid, time);
	return adopt_child(collection->founder, pid, time);
}

struct thread *family_thread(struct collection *collection, pid_t pid, pid_t tid, uint64_t time)
{
	struct thread *thread = map_get(&collection->threads, (uint64_t)tid);
	struct task_stat stat;

	if (thread && thread->process->pid == pid)
		return thread;
	if (thread)
		end_thread(thread, time);
	/* A thread in its last moments has no id any more. */
	if (pid <= 0 || tid <= 0 || !procfs_stat(pid, tid, &stat) || strchr("ZX", stat.state))
		return NULL;

	struct process *process = process_of(collection, pid);
	if (!process)
		process = adopt(collection, pid, time);
	return process ? add_thread(process, tid, time, stat.name, false) : NULL;
}

static void list_processes(const struct collection *collection, pid_list *pids)
{
	map_for_each (entry, &collection->processes)
		vector_push(pids, (pid_t)entry->key);
}

void family_find_threads(struct process *process)
{
	pid_list tids = { 0 };

	procfs_threads(process->pid, &tids);
	vector_for_each (tid, &tids)
		family_thread(process->collection, process->pid, *tid, clock_now());
	vector_deinit(&tids);
}

static void rescan_process(struct process *process, uint64_t now)
{
	const struct collection *collection = process->collection;

	if (!procfs_is_alive(process->pid)) {
		if (process->pid != collection->target.pid)
			end_process(process, now, &exited);
		return;
	}
	if (process->awaits_exec)
		return;
	error_destroy(address_space_reload(process->space));
	family_find_threads(process);
}

void family_rescan(struct collection *collection)
{
	const uint64_t now = clock_now();
	pid_list pids = { 0 };

	list_processes(collection, &pids);
	vector_for_each (pid, &pids)
		if (process_of(collection, *pid))
			rescan_process(process_of(collection, *pid), now);
	vector_deinit(&pids);
}

void family_for_each_open(struct collection *collection, void (*visit)(struct process *process))
{
	if (collection->founder->has_ended)
		visit(collection->founder);
	map_for_each (entry, &collection->processes)
		visit(entry->pointer);
}

static void warn_of_survivors(struct collection *collection)
{
	size_t survivors = 0;

	map_for_each (entry, &collection->processes)
		survivors += entry->key != (uint64_t)collection->target.pid &&
			     procfs_is_alive((pid_t)entry->key);
	if (survivors && !procfs_is_alive(collection->target.pid))
		collection_message(collection, SEVERITY_WARNING,
				   "%zu of the target's descendants outlived it; "
				   "what they do from now on is not recorded",
				   survivors);
}

void family_end(struct collection *collection, const struct ending *ending)
{
	const struct ending with_founder = { .reason = "the founder's experiment closed" };
	const uint64_t now = clock_now();
	struct process *founder = collection->founder;
	pid_list pids = { 0 };

	warn_of_survivors(collection);
	list_processes(collection, &pids);
	vector_for_each (pid, &pids) {
		struct process *process = process_of(collection, *pid);

		if (process != founder) {
			end_process(process, now,
				    *pid == collection->target.pid ? ending : &with_founder);
			continue;
		}
		usage_refresh(founder, true);
		end_threads(founder, now);
		ledger_settle(founder, SETTLE_ALL);
	}
	vector_deinit(&pids);

	/* Safe on disk before the wait for archives, and able to tell of their failure after it. */
	process_flush(founder);
	during_settle(collection);
	during_warn_if_unmatched(collection);
	AUTO(error_destroy) struct error *err = archiver_finish(TAKE(collection->archiver));
	if (err)
		collection_message(collection, SEVERITY_WARNING, "%s", err->message);
	process_close_experiment(founder, now, ending);
}

void family_destroy(struct collection *collection)
{
	map_for_each (entry, &collection->processes)
		if (entry->pointer != collection->founder)
			process_destroy(entry->pointer);
	if (collection->founder)
		process_destroy(collection->founder);
	map_deinit(&collection->processes);
	map_deinit(&collection->threads);
	map_deinit(&collection->refused_programs);
}
