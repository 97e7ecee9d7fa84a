#include "config.h"

#include "viewer/analysis/locks.h"

#include <inttypes.h>
#include <pthread.h>
#include <semaphore.h>

#include "collector/base/file.h"
#include "viewer/analysis/scan.h"
#include "viewer/symbols/variables.h"

static const struct lock models[SYNC_TYPE_COUNT] = {
	[SYNC_MUTEX] = { .type = "mutex", .size = sizeof(pthread_mutex_t) },
	[SYNC_READ_LOCK] = { .type = "rwlock", .size = sizeof(pthread_rwlock_t) },
	[SYNC_CONDITION] = { .type = "condition",
			     .group = LOCKS_IDLE,
			     .size = sizeof(pthread_cond_t) },
	[SYNC_SEMAPHORE] = { .type = "semaphore", .group = LOCKS_COUNTING, .size = sizeof(sem_t) },
	[SYNC_BARRIER] = { .type = "barrier",
			   .group = LOCKS_COUNTING,
			   .size = sizeof(pthread_barrier_t) },
	[SYNC_JOIN] = { .type = "join", .group = LOCKS_IDLE },
};

/* Of one experiment. */
struct reading {
	struct lock_report *report;
	size_t experiment;
	struct map locks[SYNC_TYPE_COUNT]; /* by address */
	struct map open_waits;		   /* by thread */
};

static struct lock *lock_at(struct reading *reading, enum sync_type type, uint64_t address)
{
	type = type == SYNC_WRITE_LOCK ? SYNC_READ_LOCK : type;
	struct map_entry *entry =
		map_insert(&reading->locks[type], type == SYNC_JOIN ? 0 : address >> 1);

	if (!entry->pointer) {
		struct lock *lock = entry->pointer = NEW(struct lock);

		*lock = models[type];
		lock->experiment = reading->experiment;
		lock->address = address;
		vector_push(&reading->report->locks, lock);
	}
	return entry->pointer;
}

static void add_thread(struct lock_site *site, uint64_t thread)
{
	size_t low = 0, high = site->threads.count;

	while (low < high) {
		const size_t middle = (low + high) / 2;

		if (site->threads.items[middle] == thread)
			return;
		if (site->threads.items[middle] < thread)
			low = middle + 1;
		else
			high = middle;
	}
	vector_push(&site->threads, 0);
	memmove(site->threads.items + low + 1, site->threads.items + low,
		(site->threads.count - 1 - low) * sizeof(thread));
	site->threads.items[low] = thread;
}

static void add_to_site(struct lock_sites *sites, struct lock_site part, uint64_t thread)
{
	struct map_entry *entry = map_insert(&sites->indexes, part.node);

	if (!entry->value) {
		vector_push(&sites->list, (struct lock_site){ .node = part.node });
		entry->value = sites->list.count;
	}
	struct lock_site *site = &sites->list.items[entry->value - 1];
	site->time += part.time;
	site->count += part.count;
	if (thread != NO_THREAD)
		add_thread(site, thread);
}

static void note_progress(struct reading *reading, const struct open_wait *wait, bool is_open)
{
	if (is_open) {
		struct map_entry *entry = map_insert(&reading->open_waits, wait->thread);

		entry->pointer = entry->pointer ?: NEW(struct open_wait);
		*(struct open_wait *)entry->pointer = *wait;
	} else if (reading->open_waits.count) {
		free(map_get(&reading->open_waits, wait->thread));
		map_remove(&reading->open_waits, wait->thread);
	}
}

static void take_wait(struct reading *reading, const struct event_batch *batch, size_t row)
{
	const uint64_t *const *fields = batch->fields;
	const uint64_t result = fields[SYNC_FIELD_RESULT][row], end = batch->times[row];
	const struct open_wait wait = {
		.lock = lock_at(reading, fields[SYNC_FIELD_TYPE][row],
				fields[SYNC_FIELD_OBJECT][row]),
		.node = placer_node(reading->report->placer, reading->experiment,
				    (uint32_t)batch->stacks[row]),
		.thread = (uint32_t)batch->threads[row],
		.time = end - MIN(fields[SYNC_FIELD_REQUESTED][row] + batch->kind->time_shift, end),
		.owner = fields[SYNC_FIELD_OWNER][row],
	};
	const struct lock_site part = { wait.node, fields[SYNC_FIELD_DURATION][row],
					.count = fields[SYNC_FIELD_WAITS][row] };
	struct lock *lock = wait.lock;

	lock->module = fields[SYNC_FIELD_MODULE][row];
	lock->offset = fields[SYNC_FIELD_OFFSET][row];
	lock->time += part.time;
	lock->count += part.count;
	lock->longest = MAX(lock->longest, wait.time);
	lock->timeouts += result == SYNC_TIMED_OUT && (!batch->counts || batch->counts[row]);
	add_to_site(&lock->waiters, part, wait.thread);
	note_progress(reading, &wait, result == SYNC_WAITING || result == SYNC_UNFINISHED);
}

static void take_release(struct reading *reading, const struct event_batch *batch, size_t row)
{
	struct lock *lock = lock_at(reading, SYNC_MUTEX, batch->fields[HOLDER_FIELD_OBJECT][row]);
	const struct lock_site part = {
		placer_node(reading->report->placer, reading->experiment,
			    (uint32_t)batch->stacks[row]),
		batch->fields[HOLDER_FIELD_CAUSED][row],
		.count = 1,
	};

	add_to_site(&lock->holders, part, batch->threads[row]);
}

static void take_batch(void *context, const struct event_batch *batch)
{
	if (kind_is(batch->kind, &holder_kind))
		for (size_t row = 0; row < batch->rows; row++)
			take_release(context, batch, row);
	if (kind_is(batch->kind, &sync_kind))
		for (size_t row = 0; row < batch->rows; row++)
			if (batch->fields[SYNC_FIELD_TYPE][row] < SYNC_TYPE_COUNT)
				take_wait(context, batch, row);
}

static struct error *read_experiment(struct lock_report *report, size_t index)
{
	struct reading reading = { .report = report, .experiment = index };
	struct error *err = scan_events(report->session, index, EVENTS_EACH, take_batch, &reading);

	map_for_each (entry, &reading.open_waits) {
		AUTO_FREE struct open_wait *wait = entry->pointer;

		vector_push(&wait->lock->open_waits, *wait);
	}
	map_deinit(&reading.open_waits);
	for (size_t type = 0; type < SYNC_TYPE_COUNT; type++)
		map_deinit(&reading.locks[type]);
	return err;
}

static int compare_sites(const void *left, const void *right)
{
	const struct lock_site *a = left, *b = right;

	return COMPARE(b->time, a->time) ?: COMPARE(a->node, b->node);
}

static int compare_open_waits(const void *left, const void *right)
{
	return COMPARE(((const struct open_wait *)left)->thread,
		       ((const struct open_wait *)right)->thread);
}

static int compare_locks(const void *left, const void *right)
{
	const struct lock *a = *(struct lock *const *)left, *b = *(struct lock *const *)right;

	if (a->group != b->group)
		return COMPARE(a->group, b->group);
	return COMPARE(b->time, a->time) ?: COMPARE(a->experiment, b->experiment) ?: COMPARE(a->address, b->address);
}

struct error *lock_report_read(const struct session *session, struct lock_report *ret)
{
	*ret = (struct lock_report){ .session = session, .placer = placer_create(session) };
	for (size_t i = 0; i < session->experiments.count; i++) {
		if (!experiment_kind_like(session->experiments.items[i], &sync_kind))
			continue;
		struct error *err = read_experiment(ret, i);
		if (err)
			return err;
		ret->traced++;
	}
	vector_for_each (lock, &ret->locks) {
		vector_sort(&(*lock)->waiters.list, compare_sites);
		vector_sort(&(*lock)->holders.list, compare_sites);
		vector_sort(&(*lock)->open_waits, compare_open_waits);
	}
	vector_sort(&ret->locks, compare_locks);
	return NULL;
}

static void sites_deinit(struct lock_sites *sites)
{
	vector_for_each (site, &sites->list)
		vector_deinit(&site->threads);
	vector_deinit(&sites->list);
	map_deinit(&sites->indexes);
}

void lock_report_deinit(struct lock_report *report)
{
	vector_for_each (lock, &report->locks) {
		sites_deinit(&(*lock)->waiters);
		sites_deinit(&(*lock)->holders);
		vector_deinit(&(*lock)->open_waits);
		free(*lock);
	}
	vector_deinit(&report->locks);
	map_for_each (entry, &report->variables)
		variables_destroy(entry->pointer);
	map_deinit(&report->variables);
	if (report->placer)
		placer_destroy(TAKE(report->placer));
}

static char *name_in_process(struct lock_report *report, const struct lock *lock)
{
	const struct session *session = report->session;
	const struct experiment *experiment = session->experiments.items[lock->experiment];
	const struct map_entry *object = map_find(&experiment->object_indexes, lock->module);

	if (!lock->size)
		return xstrdup("<threads>");
	if (!lock->module || !object)
		return xasprintf("0x%" PRIx64, lock->address);

	struct module *module = session->modules.items[lock->experiment][object->value];
	struct map_entry *known = map_insert(&report->variables, (uintptr_t)module);
	known->pointer = known->pointer ?: variables_create(session->symbols, module);
	char *name =
		known->pointer ? variables_name(known->pointer, lock->offset, lock->size) : NULL;
	return name
		       ?: xasprintf("%s+0x%" PRIx64,
				    path_base(experiment->objects.items[object->value].path),
				    lock->offset);
}

char *lock_name(struct lock_report *report, const struct lock *lock)
{
	const struct experiment *experiment = report->session->experiments.items[lock->experiment];
	AUTO_FREE char *name = name_in_process(report, lock);

	if (report->traced == 1)
		return TAKE(name);
	return xasprintf("%s (experiment %zu, pid %" PRIu64 ")", name, lock->experiment + 1,
			 experiment->run.pid);
}
