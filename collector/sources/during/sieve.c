#include "config.h"

#include "collector/sources/during/sieve.h"

#include "collector/format/kind_data.h"
#include "collector/format/kind_heap.h"
#include "collector/format/kind_memory.h"
#include "collector/sources/collection.h"
#include "collector/sources/during/kept_blocks.h"

/* Past this, the agent waits for the finder, and what it then loses is counted as lost. */
enum {
	MAX_WAITING_EVENTS = 4 << 20
};

struct waiting_event {
	const struct kind_spec *kind;
	struct event event; /* but for `fields` */
};

struct sieve {
	struct collection *collection;
	struct process *process; /* or `remains` */
	struct finder *finder;
	VECTOR(uint8_t) verdicts; /* enum presence, by stack */
	VECTOR(stack_id) path;
	VECTOR(struct waiting_event) waiting;
	VECTOR(uint64_t) waiting_fields;
	size_t first_waiting, first_field;
	struct kept_blocks blocks;
	struct process *remains; /* has only the writer, the objects and the quality */
	struct record end;
};

struct sieve *sieve_create(struct process *process)
{
	struct sieve *sieve = NEW(struct sieve);

	sieve->collection = process->collection;
	sieve->process = process;
	kept_blocks_init(&sieve->blocks, &process->heap);
	return sieve;
}

void sieve_destroy(struct sieve *sieve)
{
	if (!sieve)
		return;
	if (sieve->remains)
		process_destroy(sieve->remains);
	buffer_deinit(&sieve->end.attributes);
	kept_blocks_deinit(&sieve->blocks);
	vector_deinit(&sieve->verdicts);
	vector_deinit(&sieve->path);
	vector_deinit(&sieve->waiting);
	vector_deinit(&sieve->waiting_fields);
	free(sieve);
}

void sieve_aim(struct sieve *sieve, struct finder *finder)
{
	sieve->finder = finder;
	sieve->verdicts.count = 0;
}

static enum presence judge_frame(const struct sieve *sieve, const struct stored_frame *frame,
				 bool is_outermost)
{
	const object_list *objects = &sieve->process->objects;

	/* Callers are missing above these, or were not asked for. */
	if (frame->object == ARTIFICIAL_OBJECT)
		return is_outermost && frame->offset != ARTIFICIAL_COLLECTOR ? PRESENCE_UNKNOWN
									     : PRESENCE_OUTSIDE;
	if (frame->object >= objects->count || !objects->items[frame->object])
		return PRESENCE_OUTSIDE;
	return finder_ask(sieve->finder, objects->items[frame->object],
			  frame->offset - (frame->flags & FRAME_RETURN ? 1 : 0));
}

/* Each stack is judged once, from its caller's verdict and its own last frame. */
static enum presence judge_stack(struct sieve *sieve, stack_id stack)
{
	const struct stack_table *table = writer_stacks(sieve->process->writer);

	vector_extend(&sieve->verdicts, (size_t)stack + 1);
	for (sieve->path.count = 0; stack && sieve->verdicts.items[stack] == PRESENCE_PENDING;
	     stack = stack_table_top(table, stack).parent)
		vector_push(&sieve->path, stack);

	enum presence verdict = stack ? sieve->verdicts.items[stack] : PRESENCE_OUTSIDE;
	while (sieve->path.count) {
		stack = sieve->path.items[--sieve->path.count];

		const struct stored_stack top = stack_table_top(table, stack);
		const enum presence own =
			verdict == PRESENCE_INSIDE
				? verdict
				: judge_frame(sieve, &table->frames.items[top.frame], !top.parent);
		if (own == PRESENCE_INSIDE ||
		    (own != PRESENCE_OUTSIDE && verdict != PRESENCE_PENDING))
			verdict = own;
		sieve->verdicts.items[stack] = (uint8_t)verdict;
	}
	return verdict;
}

static enum presence judge(struct sieve *sieve, const struct kind_spec *kind, stack_id stack)
{
	/* A look at the address space is of the process as a whole. */
	if (!sieve->finder || kind == &segment_kind || kind == &page_run_kind ||
	    kind == &region_kind)
		return PRESENCE_INSIDE;
	if (!stack)
		return kind == &heap_kind ? PRESENCE_OUTSIDE : PRESENCE_UNKNOWN;

	const enum presence verdict = judge_stack(sieve, stack);
	return verdict == PRESENCE_OUTSIDE && sieve->collection->settings.stack_depth == 1
		       ? PRESENCE_UNKNOWN
		       : verdict;
}

static void count_left_out(struct sieve *sieve, const struct kind_spec *kind,
			   const uint64_t *fields, bool is_judged)
{
	process_count(sieve->process, is_judged ? QUALITY_OUTSIDE : QUALITY_UNJUDGED, 1);
	if (kind == &clock_kind && fields[CLOCK_FIELD_STATE] <= STATE_SYSTEM)
		process_count(sieve->process,
			      is_judged ? QUALITY_OUTSIDE_CPU : QUALITY_UNJUDGED_CPU,
			      fields[CLOCK_FIELD_DURATION]);
}

/* The stack of such an event is a guess at callers, which may end above the function. */
static bool is_vague(const struct sieve *sieve, stack_id stack)
{
	const struct stack_table *table = writer_stacks(sieve->process->writer);
	const struct stored_frame *leaf = &table->frames.items[stack_table_top(table, stack).frame];

	return leaf->object == ARTIFICIAL_OBJECT && leaf->offset == ARTIFICIAL_KERNEL;
}

static void pass(struct sieve *sieve, const struct kind_spec *kind, struct event event,
		 enum presence verdict)
{
	uint64_t fields[HEAP_FIELD_COUNT];
	bool is_kept = verdict == PRESENCE_INSIDE;
	const bool is_judged =
		verdict == PRESENCE_OUTSIDE && !(event.stack && is_vague(sieve, event.stack));

	if (kind == &heap_kind) {
		event.fields = memcpy(fields, event.fields, sizeof(fields));
		is_kept = kept_blocks_admit(&sieve->blocks, is_kept, fields, &event.stack);
	}
	if (is_kept)
		writer_add_event(sieve->process->writer, kind, &event);
	else
		count_left_out(sieve, kind, event.fields, is_judged || verdict == PRESENCE_INSIDE);
	sieve->process->has_news = true;
}

bool sieve_has_waiting(const struct sieve *sieve)
{
	return sieve->waiting.count != 0;
}

void sieve_release(struct sieve *sieve)
{
	for (; sieve->first_waiting < sieve->waiting.count; sieve->first_waiting++) {
		struct waiting_event *next = &sieve->waiting.items[sieve->first_waiting];
		const enum presence verdict = judge(sieve, next->kind, next->event.stack);

		if (verdict == PRESENCE_PENDING)
			return;
		next->event.fields = &sieve->waiting_fields.items[sieve->first_field];
		sieve->first_field += next->kind->field_count;
		pass(sieve, next->kind, next->event, verdict);
	}
	vector_deinit(&sieve->waiting);
	vector_deinit(&sieve->waiting_fields);
	sieve->first_waiting = sieve->first_field = 0;
}

void sieve_add(struct sieve *sieve, const struct kind_spec *kind, const struct event *event)
{
	const enum presence verdict =
		sieve_has_waiting(sieve) ? PRESENCE_PENDING : judge(sieve, kind, event->stack);

	if (verdict != PRESENCE_PENDING) {
		pass(sieve, kind, *event, verdict);
		return;
	}
	vector_push(&sieve->waiting, (struct waiting_event){ kind, *event });
	for (size_t i = 0; i < kind->field_count; i++)
		vector_push(&sieve->waiting_fields, event->fields[i]);
	for (; sieve->waiting.count > MAX_WAITING_EVENTS; sieve_release(sieve)) {
		finder_doze();
		finder_poll(sieve->finder);
	}
}

void sieve_inherit(struct sieve *sieve, struct record *end)
{
	struct process *process = sieve->process;
	struct process *remains =
		process_create(sieve->collection, process->pid, process->born, NULL, NULL);

	remains->writer = TAKE(process->writer);
	remains->objects = process->objects;
	process->objects = (object_list){ 0 };
	remains->size = process->size;
	memcpy(remains->quality, process->quality, sizeof(remains->quality));
	sieve->process = sieve->remains = remains;
	sieve->end = *end;
	*end = (struct record){ 0 };
}

void sieve_finish(struct sieve *sieve)
{
	process_finish_writing(sieve->remains, &sieve->end);
}
