#include "config.h"

#include "viewer/analysis/deadlocks.h"

#include <pthread.h>

#include "collector/base/text.h"
#include "viewer/analysis/scan.h"

/* Of one experiment. */
struct reading {
	struct deadlocks *deadlocks;
	size_t experiment;
	struct map by_id;
};

bool deadlocks_were_sought(const struct session *session)
{
	vector_for_each (experiment, &session->experiments)
		if (experiment_kind_like(*experiment, &deadlock_kind))
			return true;
	return false;
}

static struct deadlock *deadlock_of(struct reading *reading, uint64_t id, enum deadlock_type type)
{
	struct map_entry *entry = map_insert(&reading->by_id, id);

	if (!entry->pointer) {
		struct deadlock *deadlock = entry->pointer = NEW(struct deadlock);

		*deadlock = (struct deadlock){ .experiment = reading->experiment,
					       .stored_id = id,
					       .type = type };
		vector_push(&reading->deadlocks->list, deadlock);
	}
	return entry->pointer;
}

/* A thread's request is the last of its events. */
static void take_event(struct reading *reading, const struct event_batch *batch, size_t row)
{
	const uint64_t *const *fields = batch->fields;
	struct deadlock *deadlock = deadlock_of(reading, fields[DEADLOCK_FIELD_ID][row],
						fields[DEADLOCK_FIELD_TYPE][row]);
	const struct deadlock_lock lock = {
		true,
		fields[DEADLOCK_FIELD_ROLE][row],
		fields[DEADLOCK_FIELD_MODE][row],
		fields[DEADLOCK_FIELD_OBJECT][row],
		fields[DEADLOCK_FIELD_MODULE][row],
		fields[DEADLOCK_FIELD_OFFSET][row],
		(uint32_t)batch->stacks[row],
	};

	if (!deadlock->threads.count || vector_last(&deadlock->threads).wanted.is_known)
		vector_push(&deadlock->threads,
			    (struct deadlock_thread){ .thread = batch->threads[row] });

	struct deadlock_thread *thread = &vector_last(&deadlock->threads);
	*(lock.role == DEADLOCK_WANTS ? &thread->wanted : &thread->held) = lock;
	thread->lost_owner = fields[DEADLOCK_FIELD_OWNER][row];
	deadlock->time = MAX(deadlock->time, batch->times[row]);
}

static void take_batch(void *context, const struct event_batch *batch)
{
	const uint64_t *const *fields = batch->fields;

	for (size_t row = 0; row < batch->rows; row++)
		if (fields[DEADLOCK_FIELD_TYPE][row] < DEADLOCK_TYPE_COUNT &&
		    fields[DEADLOCK_FIELD_ROLE][row] < DEADLOCK_ROLE_COUNT &&
		    fields[DEADLOCK_FIELD_MODE][row] < LOCK_MODE_COUNT &&
		    fields[DEADLOCK_FIELD_ID][row] != MAP_NO_KEY)
			take_event(context, batch, row);
}

static void take_filtered(void *context, const struct event_batch *batch)
{
	const struct reading *reading = context;

	for (size_t row = 0; row < batch->rows; row++) {
		struct deadlock *deadlock =
			map_get(&reading->by_id, batch->fields[DEADLOCK_FIELD_ID][row]);

		if (deadlock)
			deadlock->passes_filter = true;
	}
}

static struct error *read_experiment(struct deadlocks *deadlocks, size_t index)
{
	const struct session *session = deadlocks->names.session;
	struct experiment *experiment = session->experiments.items[index];
	const struct kind *kind = experiment_kind_like(experiment, &deadlock_kind);
	const struct event_request request = { EVENTS_EACH, NEEDS_ALL, .only = kind };
	struct reading reading = { deadlocks, .experiment = index };

	if (!kind)
		return NULL;
	vector_for_each (setting, &experiment->settings)
		deadlocks->has_order |= text_equal(setting->name, "tha") &&
					(text_equal(setting->value, "deadlock") ||
					 text_equal(setting->value, "all"));

	struct error *err = events_read_some(experiment, &request, take_batch, &reading);
	if (!err && reading.by_id.count)
		err = scan_whole_events(session, index, kind, take_filtered, &reading);
	map_deinit(&reading.by_id);
	return err;
}

static int compare_deadlocks(const void *left, const void *right)
{
	const struct deadlock *a = *(struct deadlock *const *)left;
	const struct deadlock *b = *(struct deadlock *const *)right;

	if (a->type != b->type)
		return COMPARE(a->type, b->type);
	return COMPARE(a->experiment, b->experiment) ?: COMPARE(a->stored_id, b->stored_id);
}

static void destroy_deadlock(struct deadlock *deadlock)
{
	vector_deinit(&deadlock->threads);
	free(deadlock);
}

struct error *deadlocks_read(const struct session *session, struct deadlocks *ret)
{
	struct error *err = NULL;
	size_t number = 0, kept = 0;

	*ret = (struct deadlocks){ .names = { session, placer_create(session), .traced = 1 } };
	for (size_t i = 0; i < session->experiments.count && !err; i++)
		err = read_experiment(ret, i);
	vector_sort(&ret->list, compare_deadlocks);
	vector_for_each (deadlock, &ret->list) {
		(*deadlock)->number = ++number;
		if ((*deadlock)->passes_filter)
			ret->list.items[kept++] = *deadlock;
		else
			destroy_deadlock(*deadlock);
	}
	ret->list.count = kept;
	return err;
}

void deadlocks_deinit(struct deadlocks *deadlocks)
{
	vector_for_each (deadlock, &deadlocks->list)
		destroy_deadlock(*deadlock);
	vector_deinit(&deadlocks->list);
	lock_report_deinit(&deadlocks->names);
}

char *deadlocks_lock_name(struct deadlocks *deadlocks, const struct deadlock *deadlock,
			  const struct deadlock_lock *lock)
{
	const struct lock named = {
		deadlock->experiment,
		lock->address,
		lock->module,
		lock->offset,
		.size = lock->mode == LOCK_MODE_MUTEX ? sizeof(pthread_mutex_t)
						      : sizeof(pthread_rwlock_t),
	};

	return lock_name(&deadlocks->names, &named);
}
