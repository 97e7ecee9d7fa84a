#include "config.h"

#include "collector/sources/syscalls/stopped.h"

#include "collector/arch/interrupted.h"
#include "collector/base/clock.h"
#include "collector/format/kind_syscall.h"
#include "collector/sources/collection.h"

static struct call_site site_of(const struct user_regs_struct *user)
{
	struct registers registers;

	registers_from_ptrace(user, &registers);
	return (struct call_site){ (uint64_t)stopped_call_of(user).number,
				   registers.value[REGISTER_PC], registers.value[REGISTER_SP] };
}

static void capture(struct thread *thread, const struct user_regs_struct *user)
{
	uint8_t copy[2048];
	struct unwind_input input = { .stack = copy,
				      .read_memory = access_read_memory,
				      .context = thread->process };

	if (!registers_are_native(user))
		return;
	registers_from_ptrace(user, &input.registers);
	input.stack_size = access_read_memory(thread->process, input.registers.value[REGISTER_SP],
					      copy, sizeof(copy));
	calls_capture(thread, &input);
}

/*
 * A tracer hears of a stop late. But a thread that has had one turn on a CPU since it was resumed
 * never slept, so the scheduler's counts tell when it stopped. Returns its wait for a CPU.
 */
static uint64_t find_time_of_stop(struct thread *thread, uint64_t seen_at)
{
	struct thread_call *call = &thread->call;
	const struct schedule before = call->schedule, *now = &thread->watch.schedule;
	const uint64_t switched_at = thread->ledger.is_off_cpu ? thread->ledger.running_since : 0;

	watch_read_schedule(thread);
	thread->watch.has_moved = true;
	call->schedule = *now;
	call->stopped_at = seen_at;
	if (!call->resumed_at)
		return 0;

	const uint64_t waited = now->wait - before.wait;
	if (now->slices == before.slices + 1)
		call->stopped_at = MIN(seen_at, call->resumed_at + waited + now->run - before.run);
	else if (switched_at > call->resumed_at)
		call->stopped_at = MIN(seen_at, switched_at);
	return waited;
}

void stopped_at_call(struct thread *thread, const struct call_stop *stop, uint64_t seen_at)
{
	const struct collection *collection = thread->process->collection;
	const int64_t result = stopped_call_of(&stop->registers).result;
	const uint64_t waited = find_time_of_stop(thread, seen_at);
	struct call_site site = site_of(&stop->registers);

	if (!calls_are_wanted(collection))
		return;
	if (stop->is_foreign)
		site.number |= SYSCALL_FOREIGN;
	if (stop->is_entry ? calls_enter(thread, &site, seen_at, NO_CPU)
			   : calls_adopt(thread, &site, result, collection->calls.since))
		capture(thread, &stop->registers);
	if (!stop->is_entry)
		calls_leave(thread, result, thread->call.stopped_at, waited);
}

void stopped_elsewhere(struct thread *thread, uint64_t seen_at)
{
	struct thread_call *call = &thread->call;
	const uint64_t waited = find_time_of_stop(thread, seen_at);

	if (call->phase == CALL_RUNNING)
		call->duration += call->stopped_at - MIN(call->stopped_at, call->time + waited);
}

uint64_t stopped_resuming(struct thread *thread)
{
	struct thread_call *call = &thread->call;

	call->resumed_at = clock_now();
	if (call->phase == CALL_RUNNING)
		call->time = call->resumed_at;
	return call->resumed_at - MIN(call->stopped_at, call->resumed_at);
}

void stopped_in_call(struct thread *thread, const struct user_regs_struct *registers)
{
	const struct call_site site = site_of(registers);
	const int64_t result = stopped_call_of(registers).result;
	const uint64_t now = clock_now();

	if (!calls_are_wanted(thread->process->collection) || !result_is_restart(result) ||
	    !calls_adopt(thread, &site, result, now))
		return;
	capture(thread, registers);
	calls_leave(thread, result, now, 0);
}
