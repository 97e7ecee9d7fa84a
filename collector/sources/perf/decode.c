#include "config.h"

#include "collector/sources/perf/decode.h"

#include <sys/mman.h>
#include <sys/sysmacros.h>

#include "collector/base/clock.h"
#include "collector/base/cursor.h"
#include "collector/format/kind_memory.h"
#include "collector/sources/family.h"
#include "collector/sources/perf/hub.h"
#include "collector/sources/samples.h"
#include "collector/sources/states/poller.h"
#include "collector/sources/word_size.h"

struct mapping_record {
	uint32_t pid, tid;
	uint64_t start, length, file_offset;
	uint32_t major, minor;
	uint64_t inode, generation;
	uint32_t protection, flags;
	char path[];
};

struct lost_record {
	uint64_t event, count;
};

enum {
	MAX_VOICES = 1 << 20,
	MAX_DETACHED_WARNINGS = 5,
};

static bool is_from_sampler(const struct perf_event_header *record)
{
	return record->type == PERF_RECORD_SAMPLE || record->type == PERF_RECORD_SWITCH;
}

bool perf_is_repeat(struct map *voices, const struct collection *collection, uint32_t tid,
		    uint64_t channel, uint64_t event)
{
	/* Most entries are of threads long gone, and the others come back at once. */
	if (voices->count > MAX_VOICES)
		map_clear(voices);

	const struct thread *thread = map_get(&collection->threads, tid);
	const uint64_t identity[] = { tid, thread ? thread->born : 0, channel };
	struct map_entry *voice = map_insert(voices, hash_bytes(identity, sizeof(identity)));
	if (!voice->value)
		voice->value = event;
	return voice->value != event;
}

static bool is_repeat(struct perf_decoder *decoder, const struct perf_event_header *record,
		      const struct record_id *id, uint32_t cpu)
{
	return decoder->may_repeat &&
	       perf_is_repeat(&decoder->voices, decoder->collection, id->tid,
			      2 * (uint64_t)cpu + is_from_sampler(record), id->event);
}

pid_t perf_decode_child(const struct perf_event_header *record)
{
	return (pid_t)((const struct perf_task_record *)(record + 1))->tid;
}

uint64_t perf_decode_lost(const struct perf_event_header *record)
{
	return ((const struct lost_record *)(record + 1))->count;
}

bool perf_decode_state(struct cursor *body, struct unwind_input *ret)
{
	const void *words = cursor_bytes(
		body, sizeof(uint64_t) * (size_t)__builtin_popcountll(registers_perf_mask));
	if (!words)
		return false;
	registers_from_perf(words, &ret->registers);

	/* The room that was asked for comes whole, followed by how much of it was filled. */
	const uint64_t room = cursor_u64(body);
	ret->stack = cursor_bytes(body, room);
	const uint64_t filled = cursor_u64(body);
	ret->stack_size = ret->stack ? MIN(filled, room) : 0;
	return true;
}

/* False if the thread has no user-mode state that we can read. */
static bool read_snapshot(const struct process *process, struct cursor *body,
			  struct unwind_input *ret)
{
	const uint64_t abi = cursor_u64(body);

	if (abi == PERF_SAMPLE_REGS_ABI_32 && process->executable)
		word_size_warn(process, process->executable);
	return abi == PERF_SAMPLE_REGS_ABI_64 && perf_decode_state(body, ret);
}

static void on_sample(struct perf_decoder *decoder, struct thread *thread,
		      const struct perf_event_header *record, const struct record_id *id,
		      uint32_t cpu)
{
	struct cursor body = cursor_over(id + 1, record->size - sizeof(*record) - sizeof(*id));
	const bool in_kernel =
		(record->misc & PERF_RECORD_MISC_CPUMODE_MASK) != PERF_RECORD_MISC_USER;
	const struct kernel_chain kernel =
		decoder->has_chains ? kernel_chain_read(&body) : (struct kernel_chain){ 0 };
	struct unwind_input input = { 0 };

	if (!samples_wanted(thread, id->time) || !read_snapshot(thread->process, &body, &input))
		return;
	if (id->time < decoder->blind_until) {
		process_count(decoder->collection->founder, QUALITY_LOST, 1);
		ledger_forget(thread, id->time);
		return;
	}

	const struct cpu_sample sample = {
		.time = id->time,
		.duration = decoder->period,
		.cpu = cpu + 1,
		.state = in_kernel ? STATE_SYSTEM : STATE_USER,
		.kernel = kernel,
	};
	samples_add(thread, sample, &input);
}

static void on_switch(struct thread *thread, const struct perf_event_header *record, uint64_t time)
{
	const bool is_out = record->misc & PERF_RECORD_MISC_SWITCH_OUT;

	ledger_switch(thread, time, !is_out);
	watch_switched(thread, time, !is_out, record->misc & PERF_RECORD_MISC_SWITCH_OUT_PREEMPT);
	poller_wake(thread);
	if (is_out && !(record->misc & PERF_RECORD_MISC_SWITCH_OUT_PREEMPT))
		thread->process->collection->saw_blocking = true;
	if (is_out)
		usage_count_switch(thread, record->misc & PERF_RECORD_MISC_SWITCH_OUT_PREEMPT);
}

struct mapping_report perf_decode_mapping(const struct perf_event_header *record)
{
	const struct mapping_record *mapping = (const void *)(record + 1);

	return (struct mapping_report){
		.start = mapping->start,
		.end = mapping->start + mapping->length,
		.file_offset = mapping->file_offset,
		.device = makedev(mapping->major, mapping->minor),
		.inode = mapping->inode,
		.inode_generation = mapping->generation,
		.path = mapping->path,
	};
}

unsigned perf_decode_access(const struct perf_event_header *record)
{
	const struct mapping_record *mapping = (const void *)(record + 1);

	return (mapping->protection & PROT_READ ? SEGMENT_READABLE : 0) |
	       (mapping->protection & PROT_WRITE ? SEGMENT_WRITABLE : 0) |
	       (mapping->protection & PROT_EXEC ? SEGMENT_EXECUTABLE : 0) |
	       (mapping->flags & MAP_SHARED ? SEGMENT_SHARED : 0);
}

static void on_mapping(struct process *process, const struct perf_event_header *record)
{
	const struct mapping_report report = perf_decode_mapping(record);

	family_mapped(process, &report);
}

static void on_name(struct collection *collection, const struct perf_event_header *record,
		    uint64_t time)
{
	const struct perf_name_record *body = (const void *)(record + 1);
	struct process *process = map_get(&collection->processes, body->pid);
	struct thread *thread = map_get(&collection->threads, body->tid);

	if (!(record->misc & PERF_RECORD_MISC_COMM_EXEC)) {
		if (thread)
			thread_rename(thread, body->name);
	} else if (process) {
		vector_for_each (old, &process->threads)
			ledger_switch(*old, time, false);
		family_executed(process, body->name, time);
	}
}

static void on_loss(struct perf_decoder *decoder, uint64_t count, uint64_t time)
{
	decoder->lost += count;
	process_count(decoder->collection->founder, QUALITY_LOST, count);
	map_for_each (entry, &decoder->collection->threads)
		ledger_forget(entry->pointer, time);
}

void perf_decode_overflow(void *context, bool of_news)
{
	struct perf_decoder *decoder = context;

	decoder->gap_until = clock_now();
	map_for_each (entry, &decoder->collection->threads)
		ledger_forget(entry->pointer, decoder->gap_until);
	if (of_news)
		decoder->blind_until = UNTIL_FURTHER_NOTICE;
}

/* The kernel reports an exit also when it takes the events off a process that gains rights. */
static void warn_if_detached(struct perf_decoder *decoder, const struct thread *thread)
{
	const pid_t pid = thread->process->pid;
	struct task_stat stat;

	if (thread->process->threads.count > 1 || decoder->said_detached == MAX_DETACHED_WARNINGS ||
	    procfs_is_ending(pid, thread->tid) || !procfs_stat(pid, 0, &stat))
		return;
	decoder->said_detached++;
	collection_message(decoder->collection, SEVERITY_WARNING,
			   "process %d (%s) " PERF_DETACHED_TEXT, pid, stat.name);
}

static void on_throttle(struct perf_decoder *decoder)
{
	if (!decoder->said_throttled)
		collection_message(decoder->collection, SEVERITY_WARNING, PERF_THROTTLED_TEXT);
	decoder->said_throttled = true;
}

static void on_thread_record(struct perf_decoder *decoder, const struct perf_event_header *record,
			     const struct record_id *id, uint32_t cpu)
{
	struct collection *collection = decoder->collection;
	const struct perf_task_record *task = (const void *)(record + 1);

	/* A thread that was seen to exit still has a switch and maybe a tick ahead of it. */
	struct thread *thread =
		record->type == PERF_RECORD_EXIT || record->type == PERF_RECORD_SWITCH
			? map_get(&collection->threads, id->tid)
			: family_thread(collection, (pid_t)id->pid, (pid_t)id->tid, id->time);
	if (!thread)
		return;

	switch (record->type) {
	case PERF_RECORD_SAMPLE:
		on_sample(decoder, thread, record, id, cpu);
		break;
	case PERF_RECORD_SWITCH:
		on_switch(thread, record, id->time);
		break;
	case PERF_RECORD_MMAP2:
		on_mapping(thread->process, record);
		break;
	case PERF_RECORD_FORK:
		perf_seeding_spawned(decoder->seeding, thread->tid, (pid_t)task->tid, id->time);
		perf_hub_spawned(collection, thread->tid, (pid_t)task->tid, id->time);
		family_spawned(thread, (pid_t)task->pid, (pid_t)task->tid, id->time);
		break;
	case PERF_RECORD_EXIT:
		warn_if_detached(decoder, thread);
		ledger_switch(thread, id->time, false);
		family_exited(thread, id->time);
		break;
	default:
		break;
	}
}

/* Otherwise the time of its lost samples would be taken for time in the kernel. */
static void forget_thread(const struct collection *collection, const struct record_id *id)
{
	struct thread *thread = map_get(&collection->threads, id->tid);

	if (thread)
		ledger_forget(thread, id->time);
}

void perf_decode(void *context, const struct perf_event_header *record, const struct record_id *id,
		 uint32_t cpu)
{
	struct perf_decoder *decoder = context;

	if (id->time < decoder->deaf_until && is_from_sampler(record))
		return;
	if (id->time < decoder->gap_until)
		forget_thread(decoder->collection, id);
	if (record->type == PERF_RECORD_LOST)
		on_loss(decoder, perf_decode_lost(record), id->time);
	else if (record->type == PERF_RECORD_THROTTLE || record->type == PERF_RECORD_UNTHROTTLE)
		on_throttle(decoder);
	else if (is_repeat(decoder, record, id, cpu))
		return;
	else if (record->type == PERF_RECORD_COMM)
		on_name(decoder->collection, record, id->time);
	else
		on_thread_record(decoder, record, id, cpu);
}
