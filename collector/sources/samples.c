#include "config.h"

#include "collector/sources/samples.h"

#include "collector/arch/syscall.h"
#include "collector/sources/data/accesses.h"
#include "collector/sources/kernel/recording.h"

bool samples_wanted(struct thread *thread, uint64_t time)
{
	struct process *process = thread->process;

	return process->ledger.is_counting && time >= process->ledger.counting_since &&
	       process_takes_event(process);
}

void samples_add_captured(struct thread *thread, struct cpu_sample sample,
			  const struct captured_stack *stack)
{
	sample.stack = stack->id;
	if (!thread->is_paused && !sample.is_held) {
		process_count(thread->process, QUALITY_TRUNCATED, stack->is_truncated);
		process_count(thread->process, QUALITY_GUESSED, stack->is_guessed);
	}
	ledger_add_sample(thread, &sample);
}

struct captured_stack samples_add(struct thread *thread, struct cpu_sample sample,
				  struct unwind_input *input)
{
	struct process *process = thread->process;
	struct captured_stack stack = { .end = UNWIND_COMPLETE };

	/* In the middle of exec the registers are still those of the old image. */
	if (sample.state == STATE_SYSTEM && !input->read_memory &&
	    !address_space_find(process->space, input->registers.value[REGISTER_PC]))
		stack.id = stacks_push_artificial(process, EMPTY_STACK, ARTIFICIAL_KERNEL);
	else
		stack = stacks_capture(process, input);
	sample.follows_syscall = registers_follow_syscall(&input->registers);
	accesses_add(thread, &sample, &stack, input);
	stack.id = kernel_push(process, stack.id, sample.kernel);
	/* The stack of a later stop did not lead to these frames of the kernel. */
	sample.is_held = !sample.kernel.count && held_offer(thread, &sample, &stack, input);
	samples_add_captured(thread, sample, &stack);
	return stack;
}
