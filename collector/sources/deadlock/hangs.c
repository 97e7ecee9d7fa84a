#include "config.h"

#include "collector/sources/deadlock/hangs.h"

#include "collector/base/clock.h"
#include "collector/format/protocol.h"
#include "collector/sources/deadlock/holds.h"
#include "collector/sources/deadlock/waits.h"

#define LOOK_PERIOD (200 * NS_PER_MS)

enum {
	REST_PER_LOOK = 50, /* in units of what the last look took */
};

struct hangs {
	struct source source;
	bool has_just_looked;
};

/* A thread that waits for a lock. */
struct waiter {
	struct thread *thread;
	const struct holder *holder; /* NULL unless it is traced */
	struct lock_wait wait;
	enum {
		UNVISITED,
		ON_PATH,
		VISITED
	} state;
};

/* One look at one process. */
struct survey {
	struct process *process;
	VECTOR(struct waiter) waiters;
	struct map by_own_tid; /* the waiters, by the tids that locks have in them */
	VECTOR(struct waiter *) path;
	struct map seen; /* keys of what may be deadlocks */
	bool is_all_blocked;
};

/* In a container, that is not the number that we know it by. */
static pid_t own_tid(pid_t pid, pid_t tid)
{
	AUTO_DEINIT(buffer_deinit) struct buffer status = { 0 };
	char *next = procfs_read(pid, tid, "status", &status)
			     ? strstr(buffer_string(&status), "\nNSpid:")
			     : NULL;

	for (next = next ? strchr(next, ':') + 1 : NULL; next && *next == '\t';)
		tid = (pid_t)strtol(next, &next, 10);
	return tid;
}

static bool read_wait(struct waiter *waiter, struct lock_wait *ret)
{
	const struct holder *holder = waiter->holder;

	return waits_read(waiter->thread, holder && holder->wanted.object ? &holder->wanted : NULL,
			  ret);
}

static void warn_forbidden(struct process *process)
{
	/* A dying process is closed to us too, but only for a moment. */
	if (process->deadlocks.said_forbidden || !procfs_status_value(process->pid, "VmSize"))
		return;
	process->deadlocks.said_forbidden = true;
	collection_message(process->collection, SEVERITY_WARNING,
			   "the threads of process %d may not be read (see `dwell doctor`), so "
			   "actual deadlocks go unseen",
			   process->pid);
}

static void find_waiters(struct survey *survey)
{
	struct process *process = survey->process;

	survey->is_all_blocked = true;
	vector_for_each (thread, &process->threads) {
		struct waiter waiter = { *thread, .holder = holds_of(process, (*thread)->id) };

		if (!read_wait(&waiter, &waiter.wait) &&
		    !procfs_is_ending(process->pid, (*thread)->tid))
			warn_forbidden(process);
		survey->is_all_blocked &= waiter.wait.is_endless;
		if (waiter.wait.object && !holds_is_handed_on(process, waiter.wait.object))
			vector_push(&survey->waiters, waiter);
	}
	vector_for_each (waiter, &survey->waiters)
		map_insert(&survey->by_own_tid,
			   (uint64_t)own_tid(process->pid, waiter->thread->tid))
			->pointer = waiter;
}

static uint64_t count_sleeps(struct waiter *const *waiters, size_t count)
{
	uint64_t sleeps = 0;

	for (size_t i = 0; i < count; i++)
		sleeps += procfs_status_value(waiters[i]->thread->tid, "voluntary_ctxt_switches");
	return sleeps;
}

/*
 * Threads and locks are read one by one. If each thread is blocked before and after the locks are
 * read, and has not gone to sleep again, there was a moment at which all of it was true.
 */
static bool stand_still(struct waiter *const *waiters, size_t count)
{
	const uint64_t sleeps = count_sleeps(waiters, count);
	struct lock_wait wait;

	for (size_t i = 0; i < 3 * count; i++) {
		struct waiter *waiter = waiters[i % count];

		if (!read_wait(waiter, &wait) || wait.object != waiter->wait.object ||
		    wait.mode != waiter->wait.mode || wait.owner != waiter->wait.owner)
			return false;
	}
	return count_sleeps(waiters, count) == sleeps;
}

/* With no record between two looks, all that the threads have told the runtime has been read. */
static bool is_new_and_lasts(struct survey *survey, struct waiter *const *waiters, size_t count)
{
	struct deadlock_watch *watch = &survey->process->deadlocks;
	uint64_t key = 0, records = 0;

	for (size_t i = 0; i < count; i++) {
		key += finding_mix(finding_mix(waiters[i]->wait.object) + waiters[i]->thread->id);
		records += waiters[i]->holder ? waiters[i]->holder->sequence : 0;
	}
	key >>= 1;
	map_insert(&survey->seen, key)->value = records;

	const struct map_entry *before = map_find(&watch->seen, key);
	if (!before || before->value != records || map_find(&watch->reported, key) ||
	    !stand_still(waiters, count))
		return false;
	map_insert(&watch->reported, key);
	return true;
}

static struct party party_of(const struct waiter *waiter)
{
	const struct lock_use *told = waiter->holder ? &waiter->holder->wanted : NULL;
	const struct lock_wait *wait = &waiter->wait;

	return (struct party){
		waiter->thread->id,
		clock_now(),
		.wanted = { wait->object, wait->mode,
			    told && told->object == wait->object ? told->stack
								 : waits_stack(waiter->thread) },
	};
}

/* Fill in how @waiter, of @party, is in the way of the one @before it. */
static void link_parties(struct party *before, struct party *party, const struct waiter *waiter,
			 const struct lock_wait *wait)
{
	const struct lock_use *held = holds_find(waiter->holder, wait->object);

	if (wait->mode == LOCK_MODE_JOIN) {
		before->wanted.object = party->thread;
	} else if (wait->mode == LOCK_MODE_READ && !wait->owner) {
		party->held = party->wanted;
		party->only_precedes = true;
	} else if (held) {
		party->held = *held;
	} else {
		party->held = (struct lock_use){ wait->object,
						 wait->mode == LOCK_MODE_MUTEX ? wait->mode
									       : LOCK_MODE_WRITE,
						 EMPTY_STACK };
	}
}

static void report_cycle(struct survey *survey, struct waiter *const *waiters, size_t count)
{
	struct process *process = survey->process;
	party_list parties = { 0 };

	if (!is_new_and_lasts(survey, waiters, count))
		return;
	for (size_t i = 0; i < count; i++)
		vector_push(&parties, party_of(waiters[i]));
	for (size_t i = 0; i < count; i++)
		link_parties(&parties.items[i], &parties.items[(i + 1) % count],
			     waiters[(i + 1) % count], &waiters[i]->wait);
	finding_store(process, DEADLOCK_ACTUAL, &parties);
	vector_deinit(&parties);
	process->deadlocks.is_hung = true;
	if (count == 1)
		collection_message(process->collection, SEVERITY_WARNING,
				   DEADLOCK_NOTICE " %d: a thread waits for itself", process->pid);
	else
		collection_message(process->collection, SEVERITY_WARNING,
				   DEADLOCK_NOTICE " %d: %zu threads wait for each other",
				   process->pid, count);
}

/* For a lock that names no owner: readers keep a writer out, and a waiting writer further readers.
 */
static bool is_in_the_way(const struct waiter *other, const struct lock_wait *wait)
{
	if (wait->mode == LOCK_MODE_WRITE)
		return holds_find(other->holder, wait->object);
	return other->wait.object == wait->object && other->wait.mode == LOCK_MODE_WRITE;
}

static void visit(struct survey *survey, struct waiter *waiter)
{
	if (!waiter || waiter->state == VISITED)
		return;
	if (waiter->state == ON_PATH) {
		size_t first = 0;

		while (survey->path.items[first] != waiter)
			first++;
		report_cycle(survey, survey->path.items + first, survey->path.count - first);
		return;
	}
	waiter->state = ON_PATH;
	vector_push(&survey->path, waiter);
	if (waiter->wait.owner)
		visit(survey, map_get(&survey->by_own_tid, (uint64_t)waiter->wait.owner));
	else
		vector_for_each (other, &survey->waiters)
			if (is_in_the_way(other, &waiter->wait))
				visit(survey, other);
	survey->path.count--;
	waiter->state = VISITED;
}

static bool has_traced_holder(const struct process *process, uint64_t object)
{
	vector_for_each (thread, &process->threads)
		if (holds_find(holds_of(process, (*thread)->id), object))
			return true;
	return false;
}

static bool has_thread(const struct process *process, pid_t owner)
{
	pid_list tids = { 0 };

	if (own_tid(process->pid, 0) == process->pid)
		return !procfs_is_ending(process->pid, owner);

	bool has = !procfs_threads(process->pid, &tids);
	vector_for_each (tid, &tids)
		has = has || own_tid(process->pid, *tid) == owner;
	vector_deinit(&tids);
	return has;
}

/* Its holder is gone; or it is held by unknown readers, and no thread is left to run. */
static bool is_suspect(const struct survey *survey, const struct lock_wait *wait)
{
	if (wait->mode == LOCK_MODE_JOIN || wait->is_shared)
		return false;
	return (wait->owner ? !has_thread(survey->process, wait->owner)
			    : wait->mode == LOCK_MODE_WRITE && survey->is_all_blocked) &&
	       !has_traced_holder(survey->process, wait->object);
}

static void report_suspects(struct survey *survey)
{
	AUTO_DEINIT(map_deinit) struct map locks = { 0 };
	struct process *process = survey->process;

	vector_for_each (waiter, &survey->waiters) {
		if (map_insert(&locks, waiter->wait.object)->value++ ||
		    !is_suspect(survey, &waiter->wait) || !is_new_and_lasts(survey, &waiter, 1))
			continue;

		struct party party = party_of(waiter);
		party.lost_owner = waiter->wait.owner;
		finding_store(process, DEADLOCK_SUSPECTED, &(party_list){ &party, 1, 1 });
		process->deadlocks.is_hung |= survey->is_all_blocked;
		collection_message(process->collection, SEVERITY_WARNING,
				   "suspected " DEADLOCK_NOTICE
				   " %d: a thread waits for a lock whose %s",
				   process->pid,
				   party.lost_owner ? "holder is gone" : "readers cannot be known");
	}
}

static void look_at(struct process *process)
{
	struct survey survey = { .process = process };

	find_waiters(&survey);
	vector_for_each (waiter, &survey.waiters)
		visit(&survey, waiter);
	report_suspects(&survey);
	map_deinit(&process->deadlocks.seen);
	process->deadlocks.seen = survey.seen;
	vector_deinit(&survey.waiters);
	vector_deinit(&survey.path);
	map_deinit(&survey.by_own_tid);
}

void hangs_look(struct collection *collection)
{
	map_for_each (entry, &collection->processes) {
		struct process *process = entry->pointer;

		if (!process->writer)
			continue;
		writer_add_kind(process->writer, &deadlock_kind);
		if (!process->awaits_exec && !collection->paused_at)
			look_at(process);
	}
}

static void hangs_drain(struct source *source)
{
	struct hangs *hangs = (struct hangs *)source;
	const uint64_t began = clock_now();

	/* A whole round lies between two looks, to read what was traced before the first. */
	hangs->has_just_looked = !hangs->has_just_looked && began >= source->deadline;
	if (!hangs->has_just_looked)
		return;

	const uint64_t spent_before = clock_read(CLOCK_THREAD_CPUTIME_ID);
	hangs_look(source->collection);

	const uint64_t cost = clock_read(CLOCK_THREAD_CPUTIME_ID) - spent_before;
	source->deadline = began + MAX(LOOK_PERIOD, cost * REST_PER_LOOK);
}

/* Before the runtime is loaded: a process that hangs already is left as it is. */
static struct error *hangs_start(struct collection *collection, struct source **ret)
{
	*ret = &NEW(struct hangs)->source;
	**ret = (struct source){ &hang_source, collection, clock_now() + LOOK_PERIOD };
	hangs_look(collection);
	hangs_look(collection);
	return NULL;
}

static void hangs_stop(struct source *source)
{
	hangs_look(source->collection);
	hangs_look(source->collection);
	free(source);
}

const struct source_ops hang_source = {
	.name = "hangs",
	.start = hangs_start,
	.stop = hangs_stop,
	.drain = hangs_drain,
};
