/* Pairs the beginnings of waits with their ends, and lays each wait for a mutex to its holders. */
#include "config.h"

#include <pthread.h>

#include "collector/base/clock.h"
#include "collector/format/trace_sync.h"
#include "collector/sources/stacks.h"
#include "collector/sources/trace/decoder.h"
#include "collector/sources/trace/threshold.h"

/* A wait that is younger at a flush is left to be stored whole. */
#define SHORTEST_PART (10 * NS_PER_MS)

/* A thread, while it is in a wait or a release. */
struct waiter {
	uint32_t thread, cpu;
	pid_t tid;
	bool is_waiting;
	struct sync_wait wait;
	stack_id stack;
	uint64_t start;
	uint64_t unstored_since, unexplained_since;
	uint64_t last_part; /* when it ended, or 0 */
	pid_t holder_tid;   /* of its mutex, as last known */
	uint32_t holder;
	struct waiter *previous, *next; /* for the same mutex */

	uint64_t releasing, caused; /* until the stack of the release comes */
};

struct waits {
	struct process *process;
	struct map waiters; /* by thread id */
	struct map queues;  /* the first waiter, by mutex */
};

static uint64_t threshold_of(const struct waits *waits)
{
	return sync_threshold_of(&waits->process->collection->settings);
}

static uint64_t elapsed(uint64_t from, uint64_t to)
{
	return to - MIN(from, to);
}

static bool is_long_enough(const struct waits *waits, const struct waiter *waiter, uint64_t time)
{
	return elapsed(waiter->start, time) >= threshold_of(waits);
}

static const struct thread *thread_with(const struct waits *waits, pid_t tid)
{
	const struct thread *thread = map_get(&waits->process->collection->threads, (uint32_t)tid);

	return thread && thread->process == waits->process ? thread : NULL;
}

static void set_holder(const struct waits *waits, struct waiter *waiter, pid_t tid)
{
	const struct thread *thread = tid ? thread_with(waits, tid) : NULL;

	waiter->holder_tid = tid;
	waiter->holder = thread ? thread->id : NO_THREAD;
}

static void store(const struct waits *waits, const struct kind_spec *kind, struct event event)
{
	if (process_takes_event(waits->process))
		process_add_event(waits->process, kind, event);
}

static void store_holder(const struct waits *waits, uint64_t mutex, uint64_t caused,
			 struct event event)
{
	const uint64_t fields[HOLDER_FIELD_COUNT] = {
		[HOLDER_FIELD_OBJECT] = mutex, [HOLDER_FIELD_CAUSED] = caused
	};

	event.fields = fields;
	if (caused)
		store(waits, &holder_kind, event);
}

static void store_part(const struct waits *waits, struct waiter *waiter, enum sync_result result,
		       uint64_t time)
{
	uint64_t fields[SYNC_FIELD_COUNT] = {
		[SYNC_FIELD_TYPE] = waiter->wait.type,
		[SYNC_FIELD_DURATION] = elapsed(waiter->unstored_since, time),
		[SYNC_FIELD_WAITS] = !waiter->last_part,
		[SYNC_FIELD_REQUESTED] = collection_time(waits->process->collection, waiter->start),
		[SYNC_FIELD_RESULT] = result,
		[SYNC_FIELD_OBJECT] = waiter->wait.object,
		[SYNC_FIELD_OWNER] = (uint32_t)(result >= SYNC_WAITING ? waiter->holder_tid
								       : waiter->wait.owner),
	};

	fields[SYNC_FIELD_MODULE] =
		stacks_place_data(waits->process, waiter->wait.object, &fields[SYNC_FIELD_OFFSET]);
	store(waits, &sync_kind,
	      (struct event){ time, waiter->thread, waiter->cpu, waiter->stack, fields });
	waits->process->collection->wait_count += fields[SYNC_FIELD_WAITS];
	waiter->last_part = time;
	waiter->unstored_since = MAX(waiter->unstored_since, time);
}

static void join_queue(struct waits *waits, struct waiter *waiter)
{
	struct map_entry *queue = map_insert(&waits->queues, waiter->wait.object);

	waiter->previous = NULL;
	waiter->next = queue->pointer;
	if (waiter->next)
		waiter->next->previous = waiter;
	queue->pointer = waiter;
}

static void leave_queue(struct waits *waits, const struct waiter *waiter)
{
	if (waiter->next)
		waiter->next->previous = waiter->previous;
	if (waiter->previous)
		waiter->previous->next = waiter->next;
	else if (waiter->next)
		map_insert(&waits->queues, waiter->wait.object)->pointer = waiter->next;
	else
		map_remove(&waits->queues, waiter->wait.object);
}

static bool is_paused(const struct waits *waits, const struct waiter *waiter)
{
	const struct thread *thread = thread_with(waits, waiter->tid);

	return waits->process->collection->paused_at || (thread && thread->is_paused);
}

static void end_wait(struct waits *waits, struct waiter *waiter, enum sync_result result,
		     uint64_t time, bool paused)
{
	const bool is_mutex = waiter->wait.type == SYNC_MUTEX;

	waiter->is_waiting = false;
	if (is_mutex)
		leave_queue(waits, waiter);
	/* A part without length says that the earlier ones do not go on. */
	if (paused && waiter->last_part)
		store_part(waits, waiter, result, waiter->last_part);
	if (paused || (!waiter->last_part && !is_long_enough(waits, waiter, time)))
		return;
	store_part(waits, waiter, result, time);
	/* Its holder has yet to let go, so where it is is not known. */
	if (is_mutex && (result == SYNC_TIMED_OUT || result == SYNC_UNFINISHED))
		store_holder(
			waits, waiter->wait.object, elapsed(waiter->unexplained_since, time),
			(struct event){ time, waiter->holder,
					.stack = stacks_push_artificial(waits->process, EMPTY_STACK,
									ARTIFICIAL_UNKNOWN) });
}

/* How long others have waited for @mutex since its last release. */
static uint64_t release(const struct waits *waits, uint64_t mutex, uint64_t time)
{
	uint64_t caused = 0;

	for (struct waiter *waiter = map_get(&waits->queues, mutex); waiter;
	     waiter = waiter->next) {
		if (is_long_enough(waits, waiter, time) && !is_paused(waits, waiter))
			caused += elapsed(waiter->unexplained_since, time);
		waiter->unexplained_since = time;
		set_holder(waits, waiter, 0);
	}
	return caused;
}

static void store_release(const struct trace_record *record, uint64_t mutex, uint64_t caused)
{
	if (!record->is_paused)
		store_holder(record->state, mutex, caused,
			     (struct event){ record->time, record->thread, record->cpu,
					     record->stack, NULL });
}

static bool decode_wait(const struct trace_record *record, struct waiter *waiter)
{
	const struct sync_wait *wait = record->body;
	struct waits *waits = record->state;

	if (record->size < sizeof(*wait) || wait->type >= SYNC_TYPE_COUNT ||
	    (wait->type == SYNC_MUTEX && wait->object == MAP_NO_KEY))
		return false;
	if (waiter->is_waiting)
		end_wait(waits, waiter, SYNC_ABANDONED, record->time, record->is_paused);
	if (wait->released)
		store_release(record, wait->released, release(waits, wait->released, record->time));
	*waiter = (struct waiter){ record->thread,
				   record->cpu,
				   record->tid,
				   true,
				   *wait,
				   record->stack,
				   .start = record->time,
				   .unstored_since = record->time,
				   .unexplained_since = record->time };
	if (wait->type == SYNC_MUTEX) {
		set_holder(waits, waiter, wait->owner);
		join_queue(waits, waiter);
	}
	return true;
}

static bool decode_woken(const struct trace_record *record, struct waiter *waiter)
{
	const struct sync_woken *woken = record->body;
	struct waits *waits = record->state;

	if (record->size < sizeof(*woken) || woken->result > SYNC_ABANDONED)
		return false;
	if (!waiter->is_waiting || waiter->wait.object != woken->object)
		return true;
	end_wait(waits, waiter, woken->result, record->time, record->is_paused);
	if (woken->result == SYNC_GRANTED)
		for (struct waiter *other = map_get(&waits->queues, woken->object); other;
		     other = other->next) {
			other->holder_tid = record->tid;
			other->holder = record->thread;
		}
	return true;
}

static bool decode(const struct trace_record *record)
{
	struct waits *waits = record->state;
	struct map_entry *entry = map_insert(&waits->waiters, record->thread);
	struct waiter *waiter = entry->pointer = entry->pointer ?: NEW(struct waiter);

	switch (record->type) {
	case SYNC_RECORD_WAIT:
		return decode_wait(record, waiter);
	case SYNC_RECORD_WOKEN:
		return decode_woken(record, waiter);
	case SYNC_RECORD_RELEASING:
		if (record->size < sizeof(waiter->releasing))
			return false;
		waiter->releasing = *(const uint64_t *)record->body;
		waiter->caused = release(waits, waiter->releasing, record->time);
		return true;
	case SYNC_RECORD_RELEASED:
		store_release(record, waiter->releasing, waiter->caused);
		waiter->caused = 0;
		return true;
	default:
		return false;
	}
}

/* A thread that took the mutex without waiting told us nothing. */
static void read_holder(const struct waits *waits, struct waiter *waiter)
{
	const uint64_t address = waiter->wait.object + offsetof(pthread_mutex_t, __data.__owner);
	pid_t tid;

	if (waiter->wait.type == SYNC_MUTEX &&
	    access_read_memory(waits->process, address, &tid, sizeof(tid)) == sizeof(tid) &&
	    tid != waiter->holder_tid && thread_with(waits, tid))
		set_holder(waits, waiter, tid);
}

static void settle_wait(struct waits *waits, struct waiter *waiter, uint64_t time)
{
	if (!thread_with(waits, waiter->tid)) {
		end_wait(waits, waiter, SYNC_UNFINISHED, time, is_paused(waits, waiter));
	} else if (is_paused(waits, waiter)) {
		waiter->unstored_since = waiter->unexplained_since = time;
	} else if (is_long_enough(waits, waiter, time) &&
		   elapsed(waiter->unstored_since, time) >= SHORTEST_PART) {
		read_holder(waits, waiter);
		store_part(waits, waiter, SYNC_WAITING, time);
	}
}

static void settle(struct process *process UNUSED, void *state, uint64_t time)
{
	struct waits *waits = state;
	VECTOR(uint64_t) idle = { 0 };

	map_for_each (entry, &waits->waiters) {
		struct waiter *waiter = entry->pointer;

		if (waiter->is_waiting)
			settle_wait(waits, waiter, time);
		else if (!waiter->caused)
			vector_push(&idle, entry->key);
	}
	vector_for_each (thread, &idle) {
		free(map_get(&waits->waiters, *thread));
		map_remove(&waits->waiters, *thread);
	}
	vector_deinit(&idle);
}

static void *open_waits(struct process *process)
{
	struct waits *waits = NEW(struct waits);

	waits->process = process;
	return waits;
}

static void close_waits(struct process *process, void *state, uint64_t time)
{
	struct waits *waits = state;

	map_for_each (entry, &waits->waiters) {
		struct waiter *waiter = entry->pointer;

		if (waiter->is_waiting && process->writer) {
			read_holder(waits, waiter);
			end_wait(waits, waiter, SYNC_UNFINISHED, time, is_paused(waits, waiter));
		}
	}
	map_for_each (entry, &waits->waiters)
		free(entry->pointer);
	map_deinit(&waits->waiters);
	map_deinit(&waits->queues);
	free(waits);
}

static uint64_t choose_mode(struct collection *collection)
{
	const uint64_t threshold = collection->settings.sync_threshold;

	return !threshold		    ? SYNC_TELL_ALL
	       : threshold == THRESHOLD_OFF ? SYNC_TELL_NOTHING
					    : SYNC_TELL_WAITS;
}

const struct trace_decoder sync_decoder = {
	.kinds = (const struct kind_spec *const[]){ &sync_kind, &holder_kind, NULL },
	.wants_paused = true, /* a wait may end in a pause, or go on after one */
	.parameter = choose_mode,
	.open = open_waits,
	.decode = decode,
	.settle = settle,
	.close = close_waits,
};
