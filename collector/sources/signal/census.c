#include "config.h"

#include "collector/sources/signal/engine.h"

#include "collector/base/clock.h"
#include "collector/sources/family.h"
#include "collector/sources/link/program.h"
#include "collector/sources/word_size.h"

/* How soon a thread that blocks our signal is looked at again. */
#define RECHECK_PERIOD (2 * NS_PER_SECOND)

enum {
	MAX_ENDED = 1 << 16,
};

enum warning {
	WARNING_NO_RUNTIME = 1,
	WARNING_BLOCKED = 2,
	WARNING_SHORTFALL = 4,
};

void census_forget_thread(struct signal_source *engine, pid_t tid)
{
	map_remove(&engine->armed, (uint64_t)tid);
	map_remove(&engine->unarmed, (uint64_t)tid);
}

void census_list_dead(struct signal_source *engine, bool everyone, pid_list *ret)
{
	const struct collection *collection = engine->source.collection;

	map_for_each (entry, &collection->processes) {
		const pid_t pid = (pid_t)entry->key;

		if (pid != collection->target.pid &&
		    (everyone || peer_of(engine, pid)->is_leaving) && !procfs_is_alive(pid))
			vector_push(ret, pid);
	}
}

void census_bury(struct signal_source *engine, const pid_list *dead)
{
	const struct map *processes = &engine->source.collection->processes;
	const uint64_t now = clock_now();

	if (engine->ended.count > MAX_ENDED)
		map_clear(&engine->ended);
	vector_for_each (pid, dead) {
		const struct peer *peer = peer_of(engine, *pid);
		const uint64_t time = peer->is_leaving ? peer->left : now;

		/* The process goes with its last thread. */
		for (struct process *process;
		     (process = map_get(processes, (uint64_t)*pid)) && process->threads.count;) {
			struct thread *thread = vector_last(&process->threads);

			census_forget_thread(engine, thread->tid);
			family_exited(thread, MAX(time, thread->born));
		}
		free(peer_of(engine, *pid));
		map_remove(&engine->peers, (uint64_t)*pid);
		map_insert(&engine->ended, (uint64_t)*pid)->value = now;
	}
}

static bool has_gone(const struct thread *thread)
{
	struct task_stat stat;

	return !procfs_stat(thread->process->pid, thread->tid, &stat) || strchr("ZX", stat.state);
}

/* Not while /proc shows one at work, or it would be found again. It stays armed for that reason. */
void census_end_threads(struct signal_source *engine, uint64_t time)
{
	const struct map *threads = &engine->source.collection->threads;
	pid_list tids = { 0 };

	map_for_each (entry, threads) {
		const struct thread *thread = entry->pointer;

		if (thread->ended && thread->ended <= time && has_gone(thread))
			vector_push(&tids, thread->tid);
	}
	vector_for_each (tid, &tids) {
		struct thread *thread = map_get(threads, (uint64_t)*tid);

		if (thread->process->threads.count > 1)
			family_exited(thread, MAX(thread->ended, thread->born));
	}
	vector_deinit(&tids);
}

static bool blocks_ticks(pid_t pid, pid_t tid)
{
	struct task_signals signals;

	return procfs_signals(pid, tid, &signals) && signals.blocked & SIGNAL_BIT(TICK_SIGNAL);
}

/* A tick that waits behind a mask would end up in the thread's sigwait, or cut its ppoll short. */
static void ask_for_timer(struct signal_source *engine, pid_t pid, pid_t tid, uint64_t now)
{
	struct inbox *inbox = engine->inbox;
	const struct map_entry *known = map_find(&engine->unarmed, (uint64_t)tid);
	uint64_t next_look = known ? known->value : now;

	if (next_look && next_look <= now)
		next_look = blocks_ticks(pid, tid) ? now + RECHECK_PERIOD : 0;
	map_insert(&engine->unarmed, (uint64_t)tid)->value = next_look;
	if (!next_look && inbox->control.wanted_count < RING_MAX_THREADS)
		inbox->ring->wanted[inbox->control.wanted_count++] = (struct ring_task){ pid, tid };
}

static void list_threads(struct signal_source *engine, struct process *process, struct map *alive)
{
	const uint64_t now = clock_now();
	pid_list tids = { 0 };

	procfs_threads(process->pid, &tids);
	vector_for_each (tid, &tids) {
		map_insert(alive, (uint64_t)*tid);
		if (!map_find(&engine->armed, (uint64_t)*tid))
			ask_for_timer(engine, process->pid, *tid, now);
	}
	vector_deinit(&tids);
}

/* Only at the second census that misses it, by when its last records have been read. */
static void end_missing(struct signal_source *engine, const struct map *alive)
{
	const struct map *threads = &engine->source.collection->threads;
	const struct map *const known[] = { threads, &engine->armed, &engine->unarmed };
	struct map missing = { 0 };

	for (size_t i = 0; i < ARRAY_SIZE(known); i++)
		map_for_each (entry, known[i])
			if (!map_find(alive, entry->key))
				map_insert(&missing, entry->key);
	map_for_each (entry, &missing) {
		struct thread *thread = map_get(threads, entry->key);

		if (!map_find(&engine->missing, entry->key))
			continue;
		census_forget_thread(engine, (pid_t)entry->key);
		if (thread && thread->process->threads.count > 1)
			family_exited(thread, clock_now());
	}
	map_deinit(&engine->missing);
	engine->missing = missing;
}

void census_count_threads(struct signal_source *engine)
{
	struct ring_control *control = &engine->inbox->control;
	AUTO_DEINIT(map_deinit) struct map alive = { 0 };

	control->wanted_count = 0;
	map_for_each (entry, &engine->source.collection->processes)
		if (!((const struct process *)entry->pointer)->awaits_exec)
			list_threads(engine, entry->pointer, &alive);
	end_missing(engine, &alive);
	control->wanted_round += control->wanted_count != 0;
	inbox_publish(engine->inbox);
}

static bool is_news(struct signal_source *engine, enum warning warning)
{
	const bool is_new = !(engine->warned & warning);

	engine->warned |= warning;
	return is_new;
}

/* True if that is why. The time then shows as <Unattributed>, in the program that used it. */
static bool explain_by_program(struct signal_source *engine, struct process *process)
{
	struct collection *collection = process->collection;
	AUTO_FREE char *link = xasprintf("/proc/%d/exe", process->pid);
	const char *obstacle = program_obstacle(link);
	const pid_t pid = process->pid;
	struct task_stat stat;

	if (!obstacle || !procfs_stat(pid, 0, &stat))
		return false;

	AUTO(error_destroy) struct error *too_narrow = word_size_check(link, stat.name);
	if (too_narrow)
		word_size_warn(process, stat.name);
	else if (is_news(engine, WARNING_NO_RUNTIME))
		collection_message(collection, SEVERITY_WARNING,
				   "%s (process %d) %s, so the signal engine cannot sample it; "
				   "the perf and ptrace engines can",
				   stat.name, pid, obstacle);
	collection->target.has_wrapper &= !process->awaits_exec;
	process = family_executed(process, stat.name,
				  process->awaits_exec ? process->born : clock_now())
			  ->process;
	*peer_of(engine, pid) = (struct peer){ .is_explained = true };
	sample_read_mappings(process);
	return true;
}

/* One that has used CPU time, though it blocks our signal. */
static bool find_deaf_thread(pid_t pid, pid_t *ret_tid, struct task_stat *ret)
{
	pid_list tids = { 0 };

	*ret_tid = 0;
	procfs_threads(pid, &tids);
	vector_for_each (tid, &tids)
		if (!*ret_tid && procfs_stat(pid, *tid, ret) &&
		    ret->user_time + ret->system_time >= TOLERATED_SHORTFALL / 4 &&
		    blocks_ticks(pid, *tid))
			*ret_tid = *tid;
	vector_deinit(&tids);
	return *ret_tid != 0;
}

static void explain_shortfall(struct signal_source *engine, struct process *process)
{
	struct task_stat stat;
	pid_t tid;

	if (explain_by_program(engine, process))
		return;
	peer_of(engine, process->pid)->is_explained = true;
	if (find_deaf_thread(process->pid, &tid, &stat)) {
		if (is_news(engine, WARNING_BLOCKED))
			collection_message(process->collection, SEVERITY_WARNING,
					   "thread %d (%s) blocks SIGURG, so it is not sampled; "
					   "the time of such threads is <Unattributed>",
					   tid, stat.name);
	} else if (is_news(engine, WARNING_SHORTFALL)) {
		collection_message(process->collection, SEVERITY_WARNING,
				   "process %d uses CPU time that Dwell's runtime does not report; "
				   "that time is <Unattributed>",
				   process->pid);
	}
}

static bool has_shortfall(struct signal_source *engine, const struct process *process)
{
	const struct collection *collection = process->collection;
	struct peer *peer = peer_of(engine, process->pid);
	const uint64_t clock = process->ledger.has_clock ? clock_read(process->ledger.clock) : 0;
	const uint64_t under_way =
		process->threads.count *
		MAX(collection->settings.interval, collection->traits.shortest_interval);

	if (!peer->clock_base) {
		peer->clock_base = clock;
		peer->reported = 0;
	}
	return process->writer && !collection->quality[QUALITY_LOST] &&
	       clock > peer->clock_base + peer->reported + peer->reported / 4 + under_way +
			       TOLERATED_SHORTFALL;
}

void census_audit(struct signal_source *engine)
{
	struct collection *collection = engine->source.collection;
	pid_list pids = { 0 };

	map_for_each (entry, &collection->processes)
		vector_push(&pids, (pid_t)entry->key);
	vector_for_each (pid, &pids) {
		struct process *process = map_get(&collection->processes, (uint64_t)*pid);
		struct peer *peer = peer_of(engine, *pid);

		/* Not every munmap of code passes through dlclose. */
		peer->is_stale = true;
		if (peer->is_explained || !collection_is_profiling(collection))
			continue;
		if (process->awaits_exec || peer->is_foreign)
			explain_by_program(engine, process);
		else if (has_shortfall(engine, process))
			explain_shortfall(engine, process);
	}
	vector_deinit(&pids);
}
