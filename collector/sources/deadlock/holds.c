#include "config.h"

#include "collector/sources/deadlock/holds.h"

#include "collector/format/trace_deadlock.h"
#include "collector/sources/deadlock/order.h"

enum {
	MAX_HOLDS = 1 << 14, /* for one thread */
};

struct holds {
	struct map holders; /* by thread id */
	struct order order;
};

const struct holder *holds_of(const struct process *process, uint32_t thread)
{
	const struct holds *holds = process->deadlocks.holds;

	return holds ? map_get(&holds->holders, thread) : NULL;
}

struct lock_use *holds_find(const struct holder *holder, uint64_t object)
{
	for (size_t i = holder ? holder->held.count : 0; i-- > 0;)
		if (holder->held.items[i].object == object)
			return &holder->held.items[i];
	return NULL;
}

bool holds_is_handed_on(const struct process *process, uint64_t object)
{
	return process->deadlocks.holds &&
	       order_is_handed_on(&process->deadlocks.holds->order, object);
}

/* Undo one taking of @object. False if there was none. */
static bool let_go(struct holder *holder, uint64_t object)
{
	struct lock_use *use = holds_find(holder, object);

	if (!use)
		return false;
	for (size_t i = holder->repeats.count; i-- > 0;) {
		if (holder->repeats.items[i] == object) {
			vector_swap_remove(&holder->repeats, i);
			return true;
		}
	}
	memmove(use, use + 1, (size_t)(&vector_last(&holder->held) - use) * sizeof(*use));
	holder->held.count--;
	return true;
}

static void renew(struct holds *holds, struct holder *holder, uint64_t object)
{
	while (let_go(holder, object))
		continue;
	order_end_lock(&holds->order, object);
}

static void take(const struct trace_record *record, struct holder *holder)
{
	const struct lock_step *step = record->body;
	const struct lock_use use = { step->object, step->mode, record->stack };
	struct holds *holds = record->state;

	holder->lent = 0;
	if (step->is_new)
		renew(holds, holder, use.object);
	if (holder->held.count + holder->repeats.count >= MAX_HOLDS)
		return;
	if (holds_find(holder, use.object)) {
		vector_push(&holder->repeats, use.object);
		return;
	}
	if (holder->held.count && !step->could_give_up && !record->is_paused)
		order_add(&holds->order, record->thread, record->time, &use, holder->held.items,
			  holder->held.count);
	vector_push(&holder->held, use);
}

static void release(const struct trace_record *record, struct holder *holder)
{
	const struct lock_step *step = record->body;
	struct holds *holds = record->state;

	/* A wait that is cancelled takes its mutex back without a word. */
	if (let_go(holder, step->object) || holder->lent == step->object)
		return;
	if (step->mode == LOCK_MODE_MUTEX) {
		map_for_each (other, &holds->holders) {
			if (let_go(other->pointer, step->object)) {
				order_note_handing_on(&holds->order, step->object);
				return;
			}
		}
	}
	order_distrust(&holds->order, record->thread);
}

static struct holder *holder_for(const struct trace_record *record)
{
	const struct lock_step *step = record->body;
	struct holds *holds = record->state;
	struct map_entry *entry = map_insert(&holds->holders, record->thread);
	struct holder *holder = entry->pointer = entry->pointer ?: NEW(struct holder);

	/* A record that was lost may have been an unlock. */
	if (step->sequence != holder->sequence + 1)
		holder->held.count = holder->repeats.count = 0;
	holder->sequence = step->sequence;
	holder->wanted.object = 0;
	return holder;
}

static bool decode(const struct trace_record *record)
{
	const struct lock_step *step = record->body;

	if (record->size < sizeof(*step) || step->mode > LOCK_MODE_WRITE ||
	    step->object == MAP_NO_KEY)
		return false;
	if (record->thread == NO_THREAD)
		return true;

	struct holder *holder = holder_for(record);
	switch (record->type) {
	case LOCK_RECORD_WANTED:
		holder->wanted = (struct lock_use){ step->object, step->mode, record->stack };
		return true;
	case LOCK_RECORD_TAKEN:
		take(record, holder);
		return true;
	case LOCK_RECORD_RELEASING:
		release(record, holder);
		return true;
	case LOCK_RECORD_LENDING:
		release(record, holder);
		holder->lent = step->object;
		return true;
	case LOCK_RECORD_RENEWED:
		renew(record->state, holder, step->object);
		return true;
	default:
		return record->type == LOCK_RECORD_REFUSED;
	}
}

static void destroy_holder(struct holder *holder)
{
	vector_deinit(&holder->held);
	vector_deinit(&holder->repeats);
	free(holder);
}

static void settle(struct process *process UNUSED, void *state, uint64_t time UNUSED)
{
	struct holds *holds = state;
	VECTOR(uint64_t) idle = { 0 };

	order_settle(&holds->order);
	map_for_each (entry, &holds->holders) {
		const struct holder *holder = entry->pointer;

		if (!holder->held.count && !holder->wanted.object && !holder->lent)
			vector_push(&idle, entry->key);
	}
	vector_for_each (thread, &idle) {
		destroy_holder(map_get(&holds->holders, *thread));
		map_remove(&holds->holders, *thread);
	}
	vector_deinit(&idle);
}

static void *open_holds(struct process *process)
{
	struct holds *holds = process->deadlocks.holds = NEW(struct holds);

	holds->order.process = process;
	return holds;
}

static void close_holds(struct process *process, void *state, uint64_t time UNUSED)
{
	struct holds *holds = state;

	order_settle(&holds->order);
	order_deinit(&holds->order);
	map_for_each (entry, &holds->holders)
		destroy_holder(entry->pointer);
	map_deinit(&holds->holders);
	process->deadlocks.holds = NULL;
	free(holds);
}

const struct trace_decoder deadlock_decoder = {
	.kinds = (const struct kind_spec *const[]){ &deadlock_kind, NULL },
	.wants_paused = true, /* what is held after a pause was taken in it */
	.open = open_holds,
	.decode = decode,
	.settle = settle,
	.close = close_holds,
};
