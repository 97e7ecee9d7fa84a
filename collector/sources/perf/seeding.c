#include "config.h"

#include "collector/sources/perf/seeding.h"

#include "collector/base/clock.h"
#include "collector/sources/family.h"

/* Each try may leave more events on a line of threads that are too quick to be caught. */
#define LONGEST_SEEDING (2 * NS_PER_SECOND)
#define PASSES_NOTHING_ON UINT64_MAX

enum {
	/* A thread's cover is one of these two, or the time when its seeding was complete. */
	PASSES_ALL_ON = 1,
	/* A listing of /proc can skip a thread when another ends meanwhile. */
	QUIET_ROUNDS = 2,
	SEEDS_PER_DRAIN = 16,
};

void perf_seeding_begin(struct perf_seeding *seeding)
{
	perf_seeding_end(seeding);
	seeding->give_up_at = clock_now() + LONGEST_SEEDING;
	seeding->seeded = seeding->quiet_rounds = 0;
	seeding->is_active = true;
}

void perf_seeding_end(struct perf_seeding *seeding)
{
	map_deinit(&seeding->cover);
	map_deinit(&seeding->doubted);
	seeding->is_active = false;
}

/*
 * Events are inherited early in a clone, and the news is written at its end. So the first child
 * reported after a seeding may have been begun before it; the second cannot. Where each thread
 * has just one child, two such near misses in one line are taken to be impossible.
 */
void perf_seeding_spawned(struct perf_seeding *seeding, pid_t parent, pid_t child, uint64_t time)
{
	struct map_entry *cover = map_find(&seeding->cover, (uint64_t)parent);
	const bool is_seeded = cover && time >= cover->value;
	const bool is_doubted = map_find(&seeding->doubted, (uint64_t)parent);
	const bool is_certain = is_seeded && (is_doubted || cover->value == PASSES_ALL_ON);

	if (is_seeded)
		cover->value = PASSES_ALL_ON;
	if (is_certain)
		map_insert(&seeding->cover, (uint64_t)child)->value = PASSES_ALL_ON;
	else if (is_seeded || is_doubted)
		map_insert(&seeding->doubted, (uint64_t)child);
}

static struct error *seed_thread(struct perf_seeding *seeding, pid_t pid, pid_t tid)
{
	struct error *err =
		seeding->news ? perf_events_add(seeding->news, tid, seeding->rings) : NULL;

	if (!err)
		err = perf_events_add(seeding->samplers, tid, seeding->rings);
	map_insert(&seeding->cover, (uint64_t)tid)->value = err ? PASSES_NOTHING_ON : clock_now();
	seeding->seeded++;
	if (!err) {
		family_thread(seeding->collection, pid, tid, clock_now());
		return NULL;
	}

	/* A thread on its way out is refused in more ways than ESRCH. */
	const bool is_closed_descendant =
		pid != seeding->collection->target.pid && err->errnum == EACCES;
	if (err->errnum != ESRCH && !is_closed_descendant &&
	    (err->errnum == EMFILE || !procfs_is_ending(pid, tid)))
		return err;
	error_destroy(err);
	return NULL;
}

static struct error *seed_process(struct perf_seeding *seeding, pid_t pid)
{
	struct error *err = NULL;
	pid_list tids = { 0 };

	procfs_threads(pid, &tids);
	seeding->drain(seeding->context);
	for (size_t i = 0; i < tids.count && !err; i++) {
		if (map_find(&seeding->cover, (uint64_t)tids.items[i]))
			continue;
		err = seed_thread(seeding, pid, tids.items[i]);
		if (seeding->seeded % SEEDS_PER_DRAIN == 0)
			seeding->drain(seeding->context);
	}
	vector_deinit(&tids);
	return err;
}

struct error *perf_seeding_run(struct perf_seeding *seeding)
{
	struct error *err = NULL;

	perf_seeding_begin(seeding);
	while (seeding->is_active)
		err = perf_seeding_round(seeding);
	return err;
}

struct error *perf_seeding_round(struct perf_seeding *seeding)
{
	const size_t before = seeding->seeded;
	struct error *err = NULL;
	pid_list pids = { 0 };

	map_for_each (entry, &seeding->collection->processes)
		vector_push(&pids, (pid_t)entry->key);
	for (size_t i = 0; i < pids.count && !err; i++)
		err = seed_process(seeding, pids.items[i]);
	vector_deinit(&pids);
	seeding->quiet_rounds = seeding->seeded == before ? seeding->quiet_rounds + 1 : 0;
	if (err || seeding->quiet_rounds == QUIET_ROUNDS || clock_now() > seeding->give_up_at)
		perf_seeding_end(seeding);
	return err;
}
