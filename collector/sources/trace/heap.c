#include "config.h"

#include "collector/sources/trace/heap.h"

#include <inttypes.h>

#include "collector/base/text.h"
#include "collector/format/trace_heap.h"
#include "collector/sources/describe.h"
#include "collector/sources/trace/heap_blocks.h"
#include "collector/sources/trace/heap_mappings.h"
#include "collector/sources/trace/heap_owners.h"

/* How far below an unknown address a block is looked for that contains it. */
enum {
	REACH_OF_SUSPICION = 128,
	REACH_OF_ERROR = 64 << 10,
};

enum {
	STORED_FIELDS = HEAP_FIELD_LEAKED /* the first that is derived */
};

/* What an event is about. Unlike a block it has no bit fields, which are slow to read back. */
struct subject {
	uint64_t address, size, number, owner;
};

#define FIELDS_OF(type, subject) \
	((const uint64_t[HEAP_FIELD_COUNT]){ [HEAP_FIELD_TYPE] = (type), \
					     [HEAP_FIELD_SIZE] = (subject).size, \
					     [HEAP_FIELD_ADDRESS] = (subject).address, \
					     [HEAP_FIELD_BLOCK] = (subject).number, \
					     [HEAP_FIELD_OWNER] = (subject).owner })

struct heap {
	struct process *process;
	struct heap_blocks blocks;
	struct heap_mappings mappings;
	struct heap_owners owners;
	uint64_t time;	  /* of the last record */
	bool is_whole;	  /* every block of the process is known */
	bool is_late;	  /* it may call the allocator through pointers that it took before */
	bool is_bypassed; /* some calls do not reach the runtime, so errors cannot be told */
	bool has_seen_blocks;
	uint64_t bad_frees;
};

static inline struct subject subject_of(const struct heap_block *block)
{
	return (struct subject){ block->address, block->size, block->number, block->owner };
}

static inline __attribute__((always_inline)) void add_event(const struct heap *heap,
							    const struct trace_record *record,
							    stack_id stack, enum heap_type type,
							    struct subject subject)
{
	struct process *process = heap->process;

	if (process->sieve) {
		process_add_event(process, &heap_kind,
				  (struct event){ heap->time, record->thread, record->cpu, stack,
						  FIELDS_OF(type, subject) });
		return;
	}

	/* Not by process_add_event: copying the event costs as much as all the matching. */
	struct event_batch *batch = writer_batch(process->writer, &heap_kind);
	const struct event event = { collection_time(process->collection, heap->time),
				     record->thread, record->cpu, stack, FIELDS_OF(type, subject) };
	if (event_batch_add(batch, &event, STORED_FIELDS))
		writer_take_batch(process->writer, &heap_kind);
	process->has_news = true;
}

/* EMPTY_STACK in a pause. The target leaves the stack out as soon as it knows of one. */
static stack_id stack_of(const struct trace_record *record)
{
	return record->is_paused ? EMPTY_STACK : record->stack;
}

/* Releases need no such leave: without them, a pause or the size limit would make leaks. */
static inline bool is_wanted(const struct trace_record *record)
{
	return stack_of(record) && process_takes_event(record->process);
}

static __attribute__((cold)) void forget_all(struct heap *heap)
{
	struct heap_tally *tally = &heap->process->heap;

	if (tally->last_block != tally->last_forgotten)
		add_event(
			heap, &(struct trace_record){ 0 }, EMPTY_STACK, HEAP_GAP,
			(struct subject){ .size = tally->live_bytes, .number = tally->last_block });
	tally->last_forgotten = tally->last_block;
	tally->live_bytes = 0;
	heap_blocks_deinit(&heap->blocks);
	heap_blocks_init(&heap->blocks);
	heap_mappings_deinit(&heap->mappings);
	heap->is_whole = false;
}

static inline void end_block(struct heap *heap, const struct trace_record *record,
			     struct heap_block *block)
{
	if (block->number) {
		heap->process->heap.live_bytes -= block->size;
		add_event(heap, record, block->freed_by, HEAP_FREE, subject_of(block));
	}
	block->state = BLOCK_FREED;
}

/* The latest thread that fits. */
static uint32_t resizer_of(const struct heap *heap, const struct heap_block *block)
{
	const uint32_t last = heap->process->thread_count;

	return last - (uint16_t)(last - block->resizer);
}

/* Its address is in use again, though we have not heard that it was freed. */
static __attribute__((cold)) void
end_overtaken(struct heap *heap, const struct trace_record *record, struct heap_block *block)
{
	if (block->state == BLOCK_RESIZING) {
		end_block(heap, &(struct trace_record){ .thread = resizer_of(heap, block) }, block);
		return;
	}
	end_block(heap, record, block);
	if (!heap->is_bypassed)
		collection_message(
			heap->process->collection, SEVERITY_WARNING,
			"process %d frees blocks by calls that cannot be traced, as through "
			"a pointer that it took before tracing began: some leaks may be "
			"false, and bad frees are no longer reported",
			heap->process->pid);
	heap->is_bypassed = true;
}

static void begin_block(struct heap *heap, const struct trace_record *record, enum heap_type type,
			uint64_t address, uint64_t size)
{
	struct heap_block *block = heap_blocks_at(&heap->blocks, address);
	struct heap_tally *tally = &heap->process->heap;

	if (block->state == BLOCK_LIVE || block->state == BLOCK_RESIZING)
		end_overtaken(heap, record, block);
	heap->has_seen_blocks = true;
	const bool is_kept = is_wanted(record);
	const enum heap_owner owner =
		is_kept ? heap_owner_of(&heap->owners, heap->process, record->stack)
			: HEAP_OWNER_PROGRAM;
	const uint64_t number = is_kept ? ++tally->last_block : 0;

	/* One by one, or the block would be put together on the stack. */
	block->size = size;
	block->number = number;
	block->owner = owner;
	block->state = BLOCK_LIVE;
	block->resizer = 0;
	block->allocated_by = is_kept ? record->stack : EMPTY_STACK;
	block->freed_by = EMPTY_STACK;
	if (!is_kept)
		return;
	tally->live_bytes += size;
	heap->process->collection->allocation_count++;
	add_event(heap, record, record->stack, type,
		  (struct subject){ address, size, number, owner });
}

static const char *fault_of(const struct heap *heap, enum heap_type type)
{
	if (type != HEAP_DOUBLE_FREE)
		return "was never allocated";
	return heap->is_late ? "was free already, unless a call that cannot be traced had "
			       "allocated it again"
			     : "was free already";
}

/* @block is the one that the error at @address is about. */
static __attribute__((cold)) void add_error(struct heap *heap, const struct trace_record *record,
					    enum heap_type type, uint64_t address,
					    const struct heap_block *block)
{
	struct subject subject = subject_of(block);

	if ((type != HEAP_FAILED && heap->is_bypassed) || !is_wanted(record))
		return;
	heap->process->collection->heap_error_count++;
	subject.address = address;
	add_event(heap, record, record->stack, type, subject);
	if (block->allocated_by)
		add_event(heap, record, block->allocated_by, HEAP_WAS_ALLOCATED, subject_of(block));
	if (block->freed_by)
		add_event(heap, record, block->freed_by, HEAP_WAS_FREED, subject_of(block));
	if (type != HEAP_FAILED && !heap->bad_frees++)
		collection_message(heap->process->collection, SEVERITY_WARNING,
				   "process %d freed %#" PRIx64 ", which %s: see heaperrors",
				   heap->process->pid, address, fault_of(heap, type));
}

static bool is_in_program_file(const struct process *process, uint64_t address)
{
	size_t count;
	const struct mapping *mappings = address_space_mappings(process->space, &count);
	const struct object *object = count ? mappings->object : NULL;

	/* A library may be gone, and the heap in its place. The program comes first. */
	return object && object->type == OBJECT_ELF &&
	       object_segment(object, address - mappings->bias) && process->executable &&
	       text_equal(object->path, process->executable);
}

/* Unless all blocks are known, an address is bad only if no allocator can have returned it. */
static __attribute__((noinline)) bool
check_unknown(struct heap *heap, const struct trace_record *record, uint64_t address)
{
	const bool is_bad = heap->is_whole || address % HEAP_GRAIN ||
			    record->type == HEAP_CALL_FREEING_STACK ||
			    is_in_program_file(heap->process, address);
	const struct heap_block *around = heap_blocks_around(
		&heap->blocks, address, is_bad ? REACH_OF_ERROR : REACH_OF_SUSPICION);

	if (is_bad || around)
		add_error(heap, record, HEAP_BAD_FREE, address,
			  around ? around : &(struct heap_block){ 0 });
	return !is_bad && !around;
}

/* The block that is being given back, or NULL if that is an error. */
static inline struct heap_block *take_back(struct heap *heap, const struct trace_record *record,
					   uint64_t address)
{
	if (!address)
		return NULL;
	struct heap_block *block = heap_blocks_at(&heap->blocks, address);

	if (block->state == BLOCK_FREED) {
		add_error(heap, record, HEAP_DOUBLE_FREE, address, block);
		return NULL;
	}
	if (block->state == BLOCK_UNKNOWN && !check_unknown(heap, record, address))
		return NULL;
	block->freed_by = stack_of(record);
	return block;
}

static void on_allocated(struct heap *heap, const struct trace_record *record, enum heap_type type,
			 const struct heap_call_body *call)
{
	if (call->address)
		begin_block(heap, record, type, call->address, call->size);
	else if (call->size)
		add_error(heap, record, HEAP_FAILED, call->other,
			  &(struct heap_block){ .size = call->size });
}

static void on_freeing(struct heap *heap, const struct trace_record *record, uint64_t address)
{
	struct heap_block *block = take_back(heap, record, address);

	if (block)
		end_block(heap, record, block);
}

static void on_resizing(struct heap *heap, const struct trace_record *record, uint64_t address)
{
	struct heap_block *block = take_back(heap, record, address);

	if (!block)
		return;
	block->state = BLOCK_RESIZING;
	block->resizer = (uint16_t)record->thread;
}

/* Another thread may have been given the old address already. */
static void on_resized(struct heap *heap, const struct trace_record *record,
		       const struct heap_call_body *call)
{
	struct heap_block *old = call->other ? heap_blocks_at(&heap->blocks, call->other) : NULL;

	if (old && old->state == BLOCK_RESIZING && old->resizer == (uint16_t)record->thread) {
		if (call->address || !call->size) {
			end_block(heap, record, old);
		} else {
			old->state = BLOCK_LIVE;
			old->freed_by = EMPTY_STACK;
		}
	}
	on_allocated(heap, record, HEAP_REALLOC, call);
}

static void unmap(struct heap *heap, const struct trace_record *record, struct heap_mapping range)
{
	struct heap_mapping piece;

	while (heap_mappings_take(&heap->mappings, &range, &piece))
		add_event(heap, record, stack_of(record), HEAP_MUNMAP,
			  (struct subject){ .address = piece.start,
					    .size = piece.end - piece.start,
					    .number = piece.number });
}

static bool on_pages(struct heap *heap, const struct trace_record *record,
		     const struct heap_call_body *call)
{
	const bool maps = record->type == HEAP_CALL_MAPPED;
	struct heap_mapping range = { .start = call->address,
				      .end = call->address + call->size,
				      .ticks = maps ? UINT64_MAX : call->other };

	if (range.end <= range.start)
		return false;
	unmap(heap, record, range);
	if (!maps || !is_wanted(record))
		return true;
	range.ticks = record->ticks;
	range.number = ++heap->process->heap.last_block;
	heap_mappings_add(&heap->mappings, range);
	add_event(heap, record, record->stack, HEAP_MMAP,
		  (struct subject){
			  .address = range.start, .size = call->size, .number = range.number });
	return true;
}

static void on_start(struct heap *heap, uint64_t beginning)
{
	forget_all(heap);
	heap->is_whole = beginning == HEAP_START_FIRST;
	heap->is_late = beginning == HEAP_START_LATE;
	if (heap->is_late)
		describe_setting(heap->process, HEAP_LATE_SETTING, "yes");
}

static bool decode(const struct trace_record *record)
{
	struct heap *heap = record->state;
	const uint64_t *words = record->body;
	const bool is_first = !heap->time;

	heap->time = MAX(heap->time, record->time);
	if (is_first)
		forget_all(heap); /* what was live when tracing went off */
	if (record->type >= HEAP_CALL_COUNT || record->size != heap_call_size(record->type)) {
		forget_all(heap);
		return false;
	}
	const struct heap_call_body call = { words[0], record->size > 8 ? words[1] : 0,
					     record->size > 16 ? words[2] : 0 };

	switch (record->type) {
	case HEAP_CALL_ALLOCATED:
		on_allocated(heap, record, HEAP_MALLOC, &call);
		return true;
	case HEAP_CALL_FREEING:
	case HEAP_CALL_FREEING_STACK:
		on_freeing(heap, record, call.address);
		return true;
	case HEAP_CALL_RESIZING:
		on_resizing(heap, record, call.address);
		return true;
	case HEAP_CALL_RESIZED:
		on_resized(heap, record, &call);
		return true;
	case HEAP_CALL_MAPPED:
	case HEAP_CALL_UNMAPPED:
		return on_pages(heap, record, &call);
	case HEAP_CALL_LOSS:
		forget_all(heap);
		heap->process->heap.placed_losses += call.address;
		return true;
	default:
		on_start(heap, call.address);
		return true;
	}
}

static bool wants_foresight(const void *state)
{
	return !heap_blocks_fit_cache(&((const struct heap *)state)->blocks);
}

static void foresee(void *state, uint64_t address)
{
	heap_blocks_prefetch(&((const struct heap *)state)->blocks, address);
}

static void *open_heap(struct process *process)
{
	struct heap *heap = NEW(struct heap);

	heap->process = process;
	heap_blocks_init(&heap->blocks);
	return heap;
}

static void close_heap(struct process *process, void *state, uint64_t time)
{
	struct heap *heap = state;

	heap->time = MAX(heap->time, time);
	if (process->writer &&
	    (process->is_executing || process->lost_calls > process->heap.placed_losses))
		forget_all(heap);
	else if (!heap->has_seen_blocks && process == process->collection->founder)
		collection_message(process->collection, SEVERITY_WARNING,
				   "process %d called neither malloc nor new while its heap was "
				   "traced: an allocator of its own cannot be seen",
				   process->pid);
	heap_blocks_deinit(&heap->blocks);
	heap_mappings_deinit(&heap->mappings);
	heap_owners_deinit(&heap->owners);
	free(heap);
}

const struct trace_decoder heap_decoder = {
	.kinds = (const struct kind_spec *const[]){ &heap_kind, NULL },
	.wants_paused = true,
	.open = open_heap,
	.wants_foresight = wants_foresight,
	.foresee = foresee,
	.decode = decode,
	.close = close_heap,
};
