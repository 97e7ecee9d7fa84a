#include "config.h"

#include "collector/sources/deep/held.h"

#include "collector/base/clock.h"
#include "collector/sources/collection.h"
#include "collector/sources/stacks.h"

/* A stop speaks only for what the thread was doing about then. */
#define LONGEST_WAIT (100 * NS_PER_MS)

enum {
	LARGEST_COPY = 64 << 10,
};

/* perf's copy also ends at a page that was never touched, as in a large buffer. A read maps it. */
static void touch_gap(struct process *process, const struct unwind_input *input, uint64_t wanted)
{
	const uint64_t sp = input->registers.value[REGISTER_SP], page = (uint64_t)getpagesize();
	uint8_t byte;

	for (uint64_t address = sp + input->stack_size;
	     address <= wanted && address < sp + LARGEST_COPY; address += page)
		if (!access_read_memory(process, address, &byte, sizeof(byte)))
			return;
}

bool held_offer(struct thread *thread, const struct cpu_sample *sample,
		const struct captured_stack *stack, const struct unwind_input *input)
{
	struct collection *collection = thread->process->collection;
	struct held_samples *held = &thread->held;

	if (!collection->traits.copies_stacks || !stack->is_truncated ||
	    stack->end != UNWIND_SHORT_STACK)
		return false;
	if (input->stack_size < collection->traits.copies_stacks)
		touch_gap(thread->process, input, stack->wanted_address);
	if (!collection->deep.may_stop || thread->is_paused) {
		collection->deep.cut_by_copy++;
		return false;
	}
	if (!held->is_listed)
		vector_push(&collection->deep.threads, thread->tid);
	held->is_listed = true;
	held->latest_sp = input->registers.value[REGISTER_SP];
	held->highest_sp = MAX(held->highest_sp, held->latest_sp);
	vector_push(&held->samples, (struct held_sample){ { sample->time, sample->duration,
							    thread->id, stack->id, sample->state },
							  sample->cpu });
	return true;
}

void held_release(struct thread *thread, const struct captured_stack *whole)
{
	struct process *process = thread->process;
	const uint64_t now = whole ? clock_now() : 0;

	vector_for_each (sample, &thread->held.samples) {
		const bool is_replaced = whole && now - sample->time.time < LONGEST_WAIT;

		if (is_replaced)
			sample->time.stack = thread->ledger.last_stack = whole->id;
		else
			process->collection->deep.cut_by_copy++;
		process_add_time(process, &sample->time, sample->cpu);
		process_count(process, QUALITY_TRUNCATED, !is_replaced || whole->is_truncated);
	}
	vector_deinit(&thread->held.samples);
}
