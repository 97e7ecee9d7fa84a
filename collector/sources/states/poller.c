#include "config.h"

#include "collector/sources/states/poller.h"

#include <sys/prctl.h>

#include "collector/base/clock.h"
#include "collector/sources/family.h"

#define SHORTEST_TICK (250 * NS_PER_US)
#define LONGEST_TICK (25 * NS_PER_MS)
/* While nothing blocks and wakes, there is little to see. */
#define CALM_TICK (10 * NS_PER_MS)
#define CALM_AFTER (100 * NS_PER_MS)
#define DEAREST_POLL (200 * NS_PER_US)
/* Of reading a process's CPU clock, which the kernel sums over its threads. */
#define CLOCK_COST_PER_THREAD UINT64_C(60)

/* A kind of work may take one part in so many of a core. */
enum {
	POLL_BUDGET = 12,
	CLOCK_BUDGET = 200,
	SWEEP_BUDGET = 100,
	/* Unless the CPU time that has gone unseen is this many times a sweep's cost. */
	SWEEP_WORTH = 4,
};

struct poller {
	struct source source;
	uint64_t tick, last_stir;
	uint64_t mean_cost; /* of polling one thread */
	unsigned seed;
	pid_list due, running;
};

static bool counts_states(const struct collection *collection)
{
	return collection_is_profiling(collection) && collection->settings.thread_states;
}

/* Engines other than perf rely on us to notice threads, and ptrace to say which of them run. */
static bool has_work(const struct collection *collection)
{
	return counts_states(collection) ||
	       (collection_is_profiling(collection) && !collection->traits.sees_switches);
}

static bool is_recorded(const struct process *process)
{
	return process->writer && !process->awaits_exec;
}

void poller_wake(struct thread *thread)
{
	struct collection *collection = thread->process->collection;

	if (thread->watch.is_active || !has_work(collection))
		return;
	thread->watch.is_active = true;
	vector_push(&collection->active_threads, thread->tid);
}

void poller_adopt(struct thread *thread, uint64_t time, bool is_new)
{
	/* Those that the engine finds as it starts are adopted when we do. */
	if (!is_recorded(thread->process) || !thread->process->collection->engine)
		return;
	if (counts_states(thread->process->collection))
		watch_open(thread, time, is_new);
	poller_wake(thread);
}

/* Returns whether to poll it again at the next tick. */
static bool poll_thread(struct poller *poller, struct thread *thread, uint64_t now)
{
	struct collection *collection = poller->source.collection;
	const enum poll_result result = watch_poll(thread, poller->tick);

	if (result == POLL_GONE) {
		if (collection->traits.reports_late)
			thread->ended = thread->ended ? thread->ended : now;
		else if (!collection->traits.sees_switches && !collection->traits.is_tracer)
			family_exited(thread, now);
		return false;
	}
	if (result == POLL_RUNNING)
		vector_push(&poller->running, thread->tid);
	if (result == POLL_BLOCKED)
		poller->last_stir = now;
	if (result != POLL_UNCHANGED)
		thread->watch.last_change = now;
	/* An engine that sees switches brings it back the moment that it runs. */
	if (now - thread->watch.last_change <
	    (collection->traits.sees_switches ? CALM_TICK : CALM_AFTER))
		return true;
	watch_rest(thread);
	return false;
}

static void poll_active(struct poller *poller, uint64_t now)
{
	struct collection *collection = poller->source.collection;
	const pid_list spare = poller->due;

	poller->due = collection->active_threads;
	collection->active_threads = spare;
	collection->active_threads.count = 0;
	vector_for_each (tid, &poller->due) {
		struct thread *thread = map_get(&collection->threads, (uint64_t)*tid);

		/* After an exec or the reuse of an id, one thread may be listed twice. */
		if (!thread || !thread->watch.is_active || thread->watch.polled_at == now)
			continue;
		thread->watch.polled_at = now;
		if (is_recorded(thread->process) && poll_thread(poller, thread, now))
			vector_push(&collection->active_threads, *tid);
		else if ((thread = map_get(&collection->threads, (uint64_t)*tid)))
			thread->watch.is_active = false;
	}
}

/* Wake every thread that has run. */
static void sweep(struct process *process)
{
	if (!process->collection->traits.is_tracer)
		family_find_threads(process);
	vector_for_each (slot, &process->threads) {
		struct thread *thread = *slot;
		const struct schedule before = thread->watch.schedule;

		if (thread->watch.is_active)
			continue;
		if (watch_read_schedule(thread) && thread->watch.schedule.slices == before.slices &&
		    thread->watch.schedule.run == before.run)
			continue;
		thread->watch.has_moved = true;
		poller_wake(thread);
	}
}

/*
 * Reading a thousand idle threads at every tick would cost two cores. But the process's CPU clock
 * is the sum over all of them: only if it runs ahead of those that we poll has another one run.
 */
static void look_for_woken(struct process *process, uint64_t cpu_time, uint64_t now)
{
	struct process_watch *watch = &process->watch;
	const int64_t unseen = (int64_t)(cpu_time - watch->known_run) - watch->unknown_run;

	if (watch->swept_at &&
	    (unseen <= 0 || (now < watch->swept_at + SWEEP_BUDGET * watch->sweep_cost &&
			     (uint64_t)unseen < SWEEP_WORTH * watch->sweep_cost)))
		return;

	const uint64_t start = clock_read(CLOCK_THREAD_CPUTIME_ID);
	sweep(process);
	watch->sweep_cost = clock_read(CLOCK_THREAD_CPUTIME_ID) - start;
	const int64_t unknown = (int64_t)(cpu_time - watch->known_run);
	watch->unknown_run = watch->swept_at ? MAX(watch->unknown_run, unknown) : unknown;
	watch->swept_at = now;
}

/* The clocks are read before the threads, so that a running thread never seems unaccounted for. */
static void read_clocks(struct collection *collection, uint64_t now)
{
	map_for_each (entry, &collection->processes) {
		struct process *process = entry->pointer;
		struct process_watch *watch = &process->watch;

		watch->cpu_time = 0;
		if (!is_recorded(process) || !process->ledger.has_clock || now < watch->next_check)
			continue;
		watch->cpu_time = clock_read(process->ledger.clock);
		watch->next_check =
			now + CLOCK_BUDGET * process->threads.count * CLOCK_COST_PER_THREAD;
	}
}

static void tick(struct poller *poller, uint64_t now)
{
	struct collection *collection = poller->source.collection;

	poller->running.count = 0;
	if (!collection->traits.sees_switches)
		read_clocks(collection, now);
	poll_active(poller, now);
	if (poller->due.count) {
		/* Bounded, since being preempted meanwhile is no cost of polling. */
		const uint64_t each = MIN((clock_now() - now) / poller->due.count, DEAREST_POLL);

		poller->mean_cost = (7 * poller->mean_cost + each) / 8;
	}

	struct source *engine = collection->sources.items[0];
	if (engine->ops->sample_running)
		engine->ops->sample_running(engine, &poller->running);
	if (collection->traits.sees_switches)
		return;
	map_for_each (entry, &collection->processes) {
		struct process *process = entry->pointer;

		if (process->watch.cpu_time)
			look_for_woken(process, process->watch.cpu_time, now);
	}
}

static void schedule_tick(struct poller *poller, uint64_t now)
{
	struct collection *collection = poller->source.collection;

	if (collection->saw_blocking ||
	    (collection->traits.is_tracer && collection->active_threads.count))
		poller->last_stir = now;
	collection->saw_blocking = false;
	poller->tick = MAX(MAX(collection->settings.interval, SHORTEST_TICK),
			   MIN(POLL_BUDGET * poller->mean_cost * collection->active_threads.count,
			       LONGEST_TICK));
	if (now - poller->last_stir > CALM_AFTER)
		poller->tick = MAX(poller->tick, CALM_TICK);
	/* From half to one and a half ticks, so as not to fall in step with the program. */
	poller->source.deadline = now + poller->tick / 2 +
				  poller->tick * (uint64_t)(rand_r(&poller->seed) % 1024) / 1024;
}

static void poller_drain(struct source *source)
{
	struct poller *poller = (struct poller *)source;
	const uint64_t now = clock_now();

	/* Only by the clock: our other wake-ups follow what the program does, and would bias us. */
	if (now < source->deadline)
		return;
	tick(poller, now);
	schedule_tick(poller, now);
}

static struct error *poller_follow(struct source *source)
{
	struct poller *poller = (struct poller *)source;
	struct collection *collection = source->collection;
	const bool is_counting = counts_states(collection);
	const uint64_t now = clock_now();

	map_for_each (entry, &collection->threads) {
		struct thread *thread = entry->pointer;

		if (!is_counting)
			watch_settle(thread, now, true);
		if (!thread->watch.counted_until)
			poller_adopt(thread, now, false);
	}
	poller->last_stir = now;
	source->deadline = has_work(collection) ? now : UINT64_MAX;
	return NULL;
}

static struct error *poller_start(struct collection *collection, struct source **ret)
{
	struct poller *poller = NEW(struct poller);

	poller->source = (struct source){ &state_poller, collection, 0 };
	poller->tick = collection->settings.interval;
	poller->seed = (unsigned)collection->start;
	/* With slack, the kernel would fire our timer together with the program's own. */
	prctl(PR_SET_TIMERSLACK, 1);
	*ret = &poller->source;
	return poller_follow(*ret);
}

static void poller_stop(struct source *source)
{
	struct poller *poller = (struct poller *)source;

	vector_deinit(&poller->due);
	vector_deinit(&poller->running);
	free(poller);
}

const struct source_ops state_poller = {
	.name = "states",
	.start = poller_start,
	.stop = poller_stop,
	.drain = poller_drain,
	.follow = poller_follow,
};
