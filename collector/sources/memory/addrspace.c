/*
 * Looks at each process's pages at its sample points. A process is mostly gone before we hear of
 * its end, so between points a spare look is kept, which stands in for the last one.
 */
#include "config.h"

#include "collector/sources/memory/memory.h"

#include "collector/base/clock.h"
#include "collector/sources/memory/look.h"

#define FIRST_SPARE_AFTER (4 * NS_PER_MS)
#define LONGEST_SPARE_PERIOD (100 * NS_PER_MS)
#define BUSY_POLL_PERIOD (10 * NS_PER_MS)
#define LONGEST_INLINE_LOOK (5 * NS_PER_MS)

enum {
	LARGEST_INLINE_KIB = 256 << 10, /* resident */
	LARGEST_INLINE_SIZE_KIB = 8 << 20,
	/* Looks that nobody asked for by hand rest this many times as long as they take. */
	POINT_REST = 10,
	SPARE_REST = 50,
};

enum occasion {
	AS_SPARE,
	AS_ROUTINE,
	AT_REQUEST,
};

struct watched {
	struct process *process;
	struct look_files files;
	struct look *running, *spare;
	struct map stored_names;
	uint64_t since, looked_at, cost;
	bool has_cleared, is_hands_off;
};

struct onlooker {
	struct source source;
	struct map watched; /* by pid */
	struct segment_names names;
	bool has_soft_dirty, said_forbidden, said_skipped;
};

static struct onlooker *onlooker_of(struct source *source)
{
	return (struct onlooker *)source;
}

static void write_segment(struct process *process, const struct look *look,
			  const struct segment_pages *pages, uint64_t name)
{
	const uint64_t size = pages->segment.end - pages->segment.start;
	const bool by_runs = look->flags & SEGMENT_RUNS_TELL_MODIFIED;
	const bool is_unknown = by_runs ? pages->scanned < size
					: look->flags & SEGMENT_SINCE_CLEARED && pages->dirty;
	uint64_t modified = by_runs ? 0 : pages->dirty;

	vector_for_each (run, &pages->runs) {
		const uint64_t fields[RUN_FIELD_END] = { run->start, run->size, run->resident,
							 run->modified, run->swapped };

		modified += run->modified;
		process_add_event(process, &page_run_kind,
				  (struct event){ .time = look->time, .fields = fields });
	}

	const uint64_t fields[SEGMENT_FIELD_END] = {
		[SEGMENT_FIELD_POINT] = look->point,
		[SEGMENT_FIELD_NAME] = name,
		[SEGMENT_FIELD_ACCESS] = pages->segment.access,
		[SEGMENT_FIELD_START] = pages->segment.start,
		[SEGMENT_FIELD_SIZE] = size,
		[SEGMENT_FIELD_RESIDENT] = pages->resident,
		[SEGMENT_FIELD_REFERENCED] = pages->referenced,
		[SEGMENT_FIELD_MODIFIED] = is_unknown ? 0 : modified,
		[SEGMENT_FIELD_SWAPPED] = pages->swapped,
		[SEGMENT_FIELD_SCANNED] = pages->scanned,
		[SEGMENT_FIELD_FLAGS] = look->flags | (is_unknown ? SEGMENT_MODIFIED_UNKNOWN : 0),
	};
	process_add_event(process, &segment_kind,
			  (struct event){ .time = look->time, .fields = fields });
}

static void write_look(struct onlooker *onlooker, struct watched *watched, const struct look *look)
{
	if (!process_takes_event(watched->process))
		return;
	watched->process->collection->look_count++;
	vector_for_each (pages, &look->segments) {
		const uint64_t name = segment_names_add(&onlooker->names, pages->path);

		segment_names_store(&onlooker->names, name, &watched->stored_names,
				    watched->process, &segment_kind, SEGMENT_FIELD_NAME);
		write_segment(watched->process, look, pages, name);
	}
}

static void take_result(struct onlooker *onlooker, struct watched *watched, struct look *look)
{
	watched->looked_at = clock_now();
	watched->cost = look->cost;
	watched->has_cleared |= look->has_cleared;
	if (!look->segments.count) {
		/* It may be only the thread that has gone. */
		look_files_close(&watched->files);
		look_destroy(look);
		return;
	}
	look_destroy(TAKE(watched->spare));
	if (look->flags & SEGMENT_LOOKED_EARLY) {
		watched->spare = look;
		return;
	}
	write_look(onlooker, watched, look);
	look_destroy(look);
}

static void collect(struct onlooker *onlooker, struct watched *watched, bool waits)
{
	if (watched->running && look_is_done(watched->running, waits))
		take_result(onlooker, watched, TAKE(watched->running));
}

static bool open_files(struct onlooker *onlooker, struct watched *watched)
{
	const struct process *process = watched->process;

	if (watched->files.smaps >= 0)
		return true;
	vector_for_each (thread, &process->threads) {
		if (procfs_is_ending(process->pid, (*thread)->tid))
			continue;
		if (look_files_open(&watched->files, process->pid, (*thread)->tid))
			return true;
		if (errno == EACCES && !onlooker->said_forbidden) {
			collection_message(process->collection, SEVERITY_WARNING,
					   "the address space of process %d may not be read",
					   process->pid);
			onlooker->said_forbidden = true;
		}
		look_files_close(&watched->files);
		break;
	}
	watched->looked_at = clock_now();
	return false;
}

static bool may_clear(struct watched *watched)
{
	const struct process *process = watched->process;

	if (!process->collection->settings.clears_page_bits || watched->is_hands_off)
		return false;
	watched->is_hands_off = look_finds_bits_in_use(process->pid);
	if (watched->is_hands_off)
		collection_message(
			process->collection, SEVERITY_WARNING,
			"process %d seems to use its own page bits, so they are not cleared",
			process->pid);
	return !watched->is_hands_off;
}

/* Whoever asked for a point may let the program go on as soon as we answer, so that waits if it
 * can. */
static bool needs_thread(const struct watched *watched, enum occasion occasion)
{
	const pid_t pid = watched->process->pid;

	return procfs_status_value(pid, "VmRSS") > LARGEST_INLINE_KIB ||
	       (occasion != AT_REQUEST &&
		(watched->cost > LONGEST_INLINE_LOOK ||
		 procfs_status_value(pid, "VmSize") > LARGEST_INLINE_SIZE_KIB));
}

static void start_look(struct onlooker *onlooker, struct watched *watched, enum occasion occasion)
{
	const bool is_spare = occasion == AS_SPARE;
	struct look *look = NEW(struct look);

	look->files = watched->files;
	look->point = watched->process->usage.points - !is_spare;
	look->clears = !is_spare && may_clear(watched);
	look->flags = (is_spare ? SEGMENT_LOOKED_EARLY : 0) |
		      (watched->has_cleared ? SEGMENT_SINCE_CLEARED : 0);
	if (watched->has_cleared && onlooker->has_soft_dirty)
		look->flags |= SEGMENT_RUNS_TELL_MODIFIED;
	if (needs_thread(watched, occasion) && look_begin(look)) {
		watched->running = look;
		onlooker->source.deadline = clock_now() + BUSY_POLL_PERIOD;
		return;
	}
	look_take(look);
	take_result(onlooker, watched, look);
}

/* NULL for a process that is not to be looked at. */
static struct watched *watched_of(struct onlooker *onlooker, struct process *process)
{
	struct watched *watched = map_get(&onlooker->watched, (uint64_t)process->pid);

	if (!process->writer || process->awaits_exec || process->has_ended ||
	    !process->threads.count)
		return NULL;
	if (watched)
		return watched;
	watched = map_insert(&onlooker->watched, (uint64_t)process->pid)->pointer =
		NEW(struct watched);
	watched->process = process;
	watched->files = (struct look_files){ -1, -1, -1 };
	watched->since = watched->looked_at = clock_now();
	return watched;
}

static void addrspace_point_taken(struct source *source, struct process *process,
				  enum point_cause cause)
{
	struct onlooker *onlooker = onlooker_of(source);
	struct watched *watched = watched_of(onlooker, process);
	const bool is_routine = cause == CAUSE_PERIODIC || cause == CAUSE_DEBUGGER_STOP;

	/* A descendant begins as a copy of its parent, or in the middle of an exec. */
	if (!watched || source->collection->paused_at ||
	    (cause == CAUSE_START && process != source->collection->founder))
		return;
	collect(onlooker, watched, !is_routine);
	if (watched->running || (is_routine && watched->cost > LONGEST_INLINE_LOOK &&
				 clock_now() < watched->looked_at + POINT_REST * watched->cost)) {
		if (watched->spare)
			write_look(onlooker, watched, watched->spare);
		else if (!onlooker->said_skipped)
			collection_message(source->collection, SEVERITY_NOTE,
					   "the address space is large, so some sample points have "
					   "no look at it");
		onlooker->said_skipped |= !watched->spare;
		look_destroy(TAKE(watched->spare));
	} else if (open_files(onlooker, watched)) {
		start_look(onlooker, watched, is_routine ? AS_ROUTINE : AT_REQUEST);
	}
}

/* Young processes are looked at more often, as they are likelier to end soon. */
static uint64_t spare_time(const struct watched *watched)
{
	const uint64_t age = watched->looked_at - watched->since;
	const uint64_t period = MIN(MAX(age / 4, FIRST_SPARE_AFTER), LONGEST_SPARE_PERIOD);

	return watched->looked_at + MAX(period, SPARE_REST * watched->cost);
}

static void addrspace_drain(struct source *source)
{
	struct onlooker *onlooker = onlooker_of(source);
	const uint64_t now = clock_now();
	uint64_t deadline = now + LONGEST_SPARE_PERIOD;
	bool has_looked = false;

	map_for_each (entry, &source->collection->processes) {
		struct watched *watched = watched_of(onlooker, entry->pointer);

		if (!watched)
			continue;
		collect(onlooker, watched, false);
		if (!watched->running && source->collection->paused_at)
			continue;
		/* One at a time, so that the other sources get their turn in between. */
		if (!watched->running && !has_looked && now >= spare_time(watched) &&
		    open_files(onlooker, watched)) {
			start_look(onlooker, watched, AS_SPARE);
			has_looked = true;
		}
		deadline = MIN(deadline, watched->running ? now + BUSY_POLL_PERIOD
							  : MAX(spare_time(watched),
								now + FIRST_SPARE_AFTER));
	}
	source->deadline = deadline;
}

/* Look once more if the program is still there, or else fall back on the spare. */
static void finish(struct onlooker *onlooker, struct watched *watched)
{
	const struct process *process = watched->process;

	collect(onlooker, watched, true);
	if (!process->collection->paused_at && !process->is_executing &&
	    open_files(onlooker, watched)) {
		start_look(onlooker, watched, AS_SPARE);
		collect(onlooker, watched, true);
	}
	if (watched->spare)
		write_look(onlooker, watched, watched->spare);
	look_destroy(watched->spare);
	look_files_close(&watched->files);
	map_deinit(&watched->stored_names);
	free(watched);
}

static void addrspace_thread_ending(struct source *source, struct thread *thread,
				    uint64_t time UNUSED)
{
	struct onlooker *onlooker = onlooker_of(source);
	const struct process *process = thread->process;
	struct watched *watched = map_get(&onlooker->watched, (uint64_t)process->pid);

	if (!watched || process->threads.count > 1)
		return;
	map_remove(&onlooker->watched, (uint64_t)process->pid);
	finish(onlooker, watched);
}

static struct error *addrspace_start(struct collection *collection, struct source **ret)
{
	const struct process *target =
		map_get(&collection->processes, (uint64_t)collection->target.pid);

	if (target && target->threads.count) {
		AUTO_CLOSE int fd =
			procfs_open(target->pid, target->threads.items[0]->tid, "smaps");

		if (fd < 0 && errno != ESRCH && errno != ENOENT)
			return error_from_errno(
				errno, "cannot read the address space of process %d", target->pid);
	}

	struct onlooker *onlooker = NEW(struct onlooker);
	onlooker->source = (struct source){ &address_space_source, collection, 0 };
	onlooker->has_soft_dirty = page_runs_can_tell_modified();
	writer_add_kind(collection->founder->writer, &segment_kind);
	*ret = &onlooker->source;
	return NULL;
}

static void addrspace_stop(struct source *source)
{
	struct onlooker *onlooker = onlooker_of(source);

	map_for_each (entry, &onlooker->watched)
		finish(onlooker, entry->pointer);
	map_deinit(&onlooker->watched);
	segment_names_deinit(&onlooker->names);
	free(onlooker);
}

const struct source_ops address_space_source = {
	.name = "addrspace",
	.start = addrspace_start,
	.stop = addrspace_stop,
	.drain = addrspace_drain,
	.thread_ending = addrspace_thread_ending,
	.point_taken = addrspace_point_taken,
};
