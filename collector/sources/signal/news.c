/* From the runtime's records to the family of processes and threads. */
#include "config.h"

#include "collector/sources/signal/engine.h"

#include "collector/base/clock.h"
#include "collector/format/loadable.h"
#include "collector/sources/family.h"
#include "collector/sources/word_size.h"

static struct process *process_of(const struct signal_source *engine, pid_t pid)
{
	return map_get(&engine->source.collection->processes, (uint64_t)pid);
}

static struct thread *thread_of(const struct signal_source *engine, pid_t tid)
{
	return map_get(&engine->source.collection->threads, (uint64_t)tid);
}

/* A process whose main thread has exited is still the parent of its children. */
static struct thread *parent_of(const struct signal_source *engine,
				const struct ring_record *record)
{
	const struct process *process = process_of(engine, record->parent);
	struct thread *thread = thread_of(engine, record->parent);

	if (!process && record->pid != record->tid)
		process = process_of(engine, record->pid);
	return thread || !process || !process->threads.count ? thread : process->threads.items[0];
}

/* CPU time that no record stands for still counts in the total of a process that is soon gone. */
static void follow_clock(struct signal_source *engine, struct thread *thread,
			 const struct ring_record *record)
{
	struct map_entry *last = map_find(&engine->armed, (uint64_t)record->tid);
	const uint64_t before = last ? last->value : CLOCK_UNKNOWN;
	const uint64_t since = record->cpu_time - record->duration;
	struct ledger *ledger = &thread->process->ledger;

	if (before < since && since - before < clock_now() - engine->inbox->created &&
	    ledger->is_counting && ledger->counting_since <= thread->born)
		ledger->observed += since - before;
	map_insert(&engine->armed, (uint64_t)record->tid)->value = record->cpu_time;
	map_remove(&engine->unarmed, (uint64_t)record->tid);
	peer_of(engine, record->pid)->reported += record->duration;
}

static struct thread *on_spawned(struct signal_source *engine, const struct ring_record *record)
{
	struct collection *collection = engine->source.collection;
	const struct map_entry *ended = map_find(&engine->ended, (uint64_t)record->pid);
	const uint64_t time = MAX(record->time, collection->start);
	struct thread *parent = parent_of(engine, record);

	/* A parent may get round to telling of a child that has come and gone. */
	if (ended && ended->value > record->time)
		return NULL;

	struct thread *thread = parent ? family_spawned(parent, record->pid, record->tid, time)
				       : family_thread(collection, record->pid, record->tid, time);
	if (thread && record->cpu_time && !map_find(&engine->armed, (uint64_t)record->tid)) {
		map_insert(&engine->armed, (uint64_t)record->tid);
		follow_clock(engine, thread, record);
	}
	return thread;
}

static void on_started(struct signal_source *engine, const struct ring_record *record)
{
	struct process *process = process_of(engine, record->pid);

	if (!process) {
		struct ring_record birth = *record;

		birth.cpu_time = 0;
		if (!on_spawned(engine, &birth))
			return;
		process = process_of(engine, record->pid);
	}

	const bool was_launcher = process->awaits_exec;
	vector_for_each (old, &process->threads)
		if ((*old)->tid != record->tid)
			census_forget_thread(engine, (*old)->tid);

	struct thread *thread = family_executed(process, record->name, record->time);
	process = thread->process;
	*peer_of(engine, record->pid) = (struct peer){ 0 };
	if (was_launcher)
		census_forget_thread(engine, record->tid);
	else
		map_insert(&engine->armed, (uint64_t)record->tid);
	follow_clock(engine, thread, record);
	if (process->awaits_exec || process->arguments.size)
		return;
	buffer_append(&process->arguments, record + 1, record->size - sizeof(*record));
	if (!process->directory)
		process->directory = procfs_link(process->pid, "cwd");
}

/* A thread that ran between two censuses is known only by its samples. */
static struct thread *author_of(struct signal_source *engine, struct process *process,
				const struct ring_record *record)
{
	struct thread *thread = thread_of(engine, record->tid);

	if (!thread && record->type == RING_SAMPLE)
		thread = process_add_thread(process, record->tid, record->time, record->name);
	if (!thread || thread->process != process)
		return NULL;
	thread_rename(thread, record->name);
	follow_clock(engine, thread, record);
	return thread;
}

/* The record's time is the thread's last, which its last sample stands for. */
static void on_farewell(struct signal_source *engine, struct thread *thread,
			const struct ring_record *record)
{
	if (thread->process->ledger.is_counting)
		ledger_observe(thread, record->duration);
	if (record->type == RING_LEAVING) {
		peer_of(engine, record->pid)->is_leaving = true;
		peer_of(engine, record->pid)->left = record->time;
		return;
	}
	thread->ended = record->time;
	if (thread->process->ledger.is_counting && !thread->is_paused && !thread->ledger.samples) {
		engine->missed_threads++;
		engine->missed_time += record->duration;
	}
}

/* The exec may yet fail, so it is left to an audit to find the new program. */
static void on_foreign(struct signal_source *engine, const struct process *process,
		       const struct ring_record *record)
{
	AUTO_FREE char *name = xstrndup((const char *)(record + 1), record->size - sizeof(*record));

	word_size_warn(process, name);
	peer_of(engine, record->pid)->is_foreign = true;
}

static void on_process_record(struct signal_source *engine, struct process *process, size_t index)
{
	const struct ring_record *record = engine->inbox->records.items[index];
	struct thread *thread;

	switch (record->type) {
	case RING_ATTACHED:
		*peer_of(engine, record->pid) = (struct peer){ .is_stale = true };
		break;
	case RING_ADOPTED:
		map_insert(&engine->armed, (uint64_t)record->tid)->value = CLOCK_UNKNOWN;
		map_remove(&engine->unarmed, (uint64_t)record->tid);
		break;
	case RING_MAPPINGS:
		sample_apply_mappings(engine, process, record);
		break;
	case RING_UNLOADED:
		peer_of(engine, record->pid)->is_stale = true;
		break;
	case RING_UNLOADABLE:
		if (record->verdict == UNLOADABLE_32_BIT)
			on_foreign(engine, process, record);
		break;
	case RING_FOLLOWED:
		break;
	case RING_SAMPLE:
		peer_of(engine, record->pid)->left = record->time;
		if ((thread = author_of(engine, process, record)))
			sample_decode(engine, thread, index);
		break;
	default:
		if ((thread = author_of(engine, process, record)))
			on_farewell(engine, thread, record);
	}
}

void news_decode(struct signal_source *engine, size_t index)
{
	const struct ring_record *record = engine->inbox->records.items[index];
	struct process *process = process_of(engine, record->pid);

	link_hear(engine->link, record);
	if (record->type == RING_STARTED)
		on_started(engine, record);
	else if (record->type == RING_SPAWNED)
		on_spawned(engine, record);
	else if (process && !process->awaits_exec)
		on_process_record(engine, process, index);
}
