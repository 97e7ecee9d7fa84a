#include "config.h"

#include "collector/sources/usage.h"

#include "collector/base/clock.h"
#include "collector/sources/machine_usage.h"
#include "collector/sources/source.h"

#define REFRESH_PERIOD (100 * NS_PER_MS)
#define KIB UINT64_C(1024)

struct keyed_item {
	const char *key;
	enum usage_item item;
};

static const struct keyed_item memory_items[] = {
	{ "VmRSS", USAGE_RSS },
	{ "VmHWM", USAGE_PEAK_RSS },
	{ "VmSize", USAGE_ADDRESS_SPACE },
	{ 0 },
};

static const struct keyed_item io_items[] = {
	{ "syscr", USAGE_READ_CALLS },
	{ "syscw", USAGE_WRITE_CALLS },
	{ "rchar", USAGE_BYTES_READ },
	{ "wchar", USAGE_BYTES_WRITTEN },
	{ "read_bytes", USAGE_DISK_BYTES_READ },
	{ "write_bytes", USAGE_DISK_BYTES_WRITTEN },
	{ 0 },
};

static const struct keyed_item switch_items[] = {
	{ "voluntary_ctxt_switches", USAGE_VOLUNTARY_SWITCHES },
	{ "nonvoluntary_ctxt_switches", USAGE_FORCED_SWITCHES },
};

void usage_set(struct usage *usage, enum usage_item item, uint64_t value)
{
	usage->value[item] = value;
	usage->known |= 1U << item;
}

static void read_items(struct process *process, const char *file, const struct keyed_item *items,
		       uint64_t scale)
{
	AUTO_DEINIT(buffer_deinit) struct buffer contents = { 0 };
	uint64_t value;

	if (!procfs_read(process->pid, 0, file, &contents))
		return;
	for (; items->key; items++)
		if (procfs_value(buffer_string(&contents), items->key, &value))
			usage_set(&process->usage, items->item, value * scale);
}

/* The stat file counts in hundredths of a second, and the CPU clock has their exact sum. */
static void set_times(struct process *process, const struct task_stat *stat)
{
	struct usage *usage = &process->usage;
	const uint64_t system = MAX(stat->system_time, usage->value[USAGE_SYSTEM_TIME]);
	const uint64_t exact = process->ledger.has_clock ? clock_read(process->ledger.clock) : 0;
	const uint64_t user = exact > system ? exact - system : stat->user_time;

	usage_set(usage, USAGE_USER_TIME, MAX(user, usage->value[USAGE_USER_TIME]));
	usage_set(usage, USAGE_SYSTEM_TIME, system);
}

static void count_switches(struct thread *thread, size_t which, uint64_t count)
{
	struct usage *usage = &thread->process->usage;
	const enum usage_item item = switch_items[which].item;
	const uint64_t more = count - MIN(count, thread->usage.switches[which]);

	usage_set(usage, item, usage->value[item] + more);
	thread->usage.switches[which] += more;
}

void usage_count_switch(struct thread *thread, bool is_forced)
{
	count_switches(thread, is_forced, thread->usage.switches[is_forced] + 1);
}

static void read_switches(struct thread *thread)
{
	const struct collection *collection = thread->process->collection;
	AUTO_DEINIT(buffer_deinit) struct buffer status = { 0 };
	const uint64_t slices = thread->watch.counted_until ? thread->watch.schedule.slices : 0;
	uint64_t count;

	/* With a thousand idle threads, reading them all would be most of our work. */
	if (thread->usage.is_current || (slices && slices == thread->usage.slices) ||
	    !procfs_read(thread->process->pid, thread->tid, "status", &status))
		return;
	for (size_t i = 0; i < ARRAY_SIZE(switch_items); i++)
		if (procfs_value(buffer_string(&status), switch_items[i].key, &count))
			count_switches(thread, i, count);
	thread->usage.slices = thread->watch.is_blocked ? slices : 0;
	thread->usage.is_current =
		collection->traits.sees_switches && collection_is_profiling(collection);
}

uint64_t usage_voluntary_switches(struct thread *thread)
{
	read_switches(thread);
	return thread->usage.switches[0];
}

void usage_refresh(struct process *process, bool force)
{
	struct usage *usage = &process->usage;
	const uint64_t now = clock_now();
	struct task_stat stat;

	if (!process->writer || process->has_ended)
		return;
	if (!force && now - MAX(usage->read_at, process->born) < REFRESH_PERIOD)
		return;
	if (!procfs_stat(process->pid, 0, &stat))
		return;
	usage->read_at = now;
	set_times(process, &stat);
	usage_set(usage, USAGE_MINOR_FAULTS, stat.minor_faults);
	usage_set(usage, USAGE_MAJOR_FAULTS, stat.major_faults);
	usage_set(usage, USAGE_THREADS, stat.threads);
	read_items(process, "status", memory_items, KIB);
	read_items(process, "io", io_items, 1);
}

void usage_hand_over(struct process *process, struct process *image)
{
	/* The counts run on through exec, and a reading now would be the new image's. */
	image->usage = process->usage;
	image->usage.points = 0;
	process->has_ended = true;
}

/* A new process starts with every count at zero. */
static void start_from_zero(struct usage *usage)
{
	for (unsigned item = 0; item < USAGE_FIRST_OF_MACHINE; item++)
		if (!usage_specs[item].is_level)
			usage->known |= 1U << item;
}

static bool read_for_point(struct process *process, uint64_t time, enum point_cause cause)
{
	struct usage *usage = &process->usage;

	if (cause == CAUSE_START && process != process->collection->founder) {
		start_from_zero(usage);
		return true;
	}
	vector_for_each (thread, &process->threads)
		read_switches(*thread);
	usage_refresh(process, true);
	if (usage->read_at >= time || process->has_ended || !usage->read_at)
		return usage->read_at >= time;

	/* It was reaped before its last usage could be read. An earlier reading is said to be one.
	 */
	if (process == process->collection->founder && time - usage->read_at > 10 * NS_PER_MS)
		collection_message(
			process->collection, SEVERITY_NOTE,
			"the last sample's resource usage was read %.0f ms before its end",
			seconds_from_ns(time - usage->read_at) * 1000);
	return true;
}

void usage_take_point(struct process *process, uint64_t time, enum point_cause cause,
		      const char *label)
{
	struct usage *usage = &process->usage;
	struct record record = { .type = RECORD_POINT };

	if (!process->writer)
		return;
	const bool has_usage = read_for_point(process, time, cause);
	const bool is_founder = process == process->collection->founder;
	const unsigned end = is_founder ? USAGE_ITEM_COUNT : USAGE_FIRST_OF_MACHINE;
	if (is_founder)
		machine_usage_refresh(usage);
	record_number(&record, POINT_NUMBER, usage->points++);
	record_number(&record, POINT_TIME, collection_time(process->collection, time));
	record_number(&record, POINT_CAUSE, cause);
	record_text(&record, POINT_LABEL, label);
	for (unsigned item = has_usage ? 0 : USAGE_FIRST_OF_MACHINE; item < end; item++)
		if (usage->known & 1U << item)
			record_number(&record, POINT_FIRST_USAGE + item, usage->value[item]);
	process_add_record(process, &record);
	vector_for_each (source, &process->collection->sources)
		if (cause != CAUSE_END && (*source)->ops->point_taken)
			(*source)->ops->point_taken(*source, process, cause);
}
