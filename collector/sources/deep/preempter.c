#include "config.h"

#include "collector/sources/deep/preempter.h"

#include <sched.h>

#include "collector/base/clock.h"
#include "collector/object/proc_maps.h"
#include "collector/sources/collection.h"
#include "collector/sources/stacks.h"

enum {
	/* Stacks that a program carves from its heap have no end that we could see. */
	FIRST_READ = 256 << 10,
	LARGEST_READ = 8 << 20,
};

/* A real-time thread would not let us in, nor let us leave its CPU. */
static bool may_preempt(pid_t tid)
{
	const int policy = sched_getscheduler(tid) & ~SCHED_RESET_ON_FORK;

	return policy == SCHED_OTHER || policy == SCHED_BATCH || policy == SCHED_IDLE;
}

/* Reads stay in the stack's own mapping: the next one may be a device's. */
static bool find_mapping(struct thread *thread)
{
	AUTO_DEINIT(proc_maps_deinit) struct proc_maps maps = { 0 };
	struct held_samples *held = &thread->held;

	if (held->latest_sp >= held->mapping_start && held->latest_sp < held->mapping_end)
		return true;
	error_destroy(proc_maps_read(thread->process->pid, &maps));
	vector_for_each (line, &maps.lines) {
		if (held->latest_sp < line->report.start || held->latest_sp >= line->report.end)
			continue;
		held->mapping_start = line->report.start;
		held->mapping_end = line->report.end;
		return true;
	}
	return false;
}

static void use(struct thread *thread, const struct snapshot *snapshot)
{
	struct held_samples *held = &thread->held;
	struct unwind_input input = { .registers = snapshot->registers,
				      .stack = snapshot->stack.data,
				      .stack_size = snapshot->stack.size };

	if (input.registers.value[REGISTER_SP] > held->highest_sp)
		return;

	const struct captured_stack whole = stacks_capture(thread->process, &input);
	if (whole.end == UNWIND_SHORT_STACK && snapshot->stack.size == snapshot->limit &&
	    snapshot->limit < LARGEST_READ) {
		held->read_size = 2 * snapshot->limit;
		return;
	}
	if (whole.end == UNWIND_SHORT_STACK)
		thread->process->collection->cut_by_copy += held->samples.count;
	held_release(thread, &whole);
}

uint64_t preempter_visit(struct thread *thread, struct worker *worker, struct snapshot *snapshot)
{
	const struct held_samples *held = &thread->held;
	const uint64_t start = clock_now();

	if (!may_preempt(thread->tid) || !find_mapping(thread))
		return clock_now() - start;
	*snapshot = (struct snapshot){
		.tid = thread->tid,
		.cpu = vector_last(&held->samples).cpu - 1,
		.memory_fd = access_memory(thread->process),
		.start = held->mapping_start,
		.end = held->mapping_end,
		.limit = MAX(held->read_size, FIRST_READ),
		.stack = snapshot->stack,
	};
	if (snapshot->memory_fd < 0 || !snapshot_open(snapshot))
		return clock_now() - start;
	worker_run(worker, snapshot_take, snapshot);
	snapshot_close(snapshot);
	/* It was sampled ten times as often meanwhile, which costs it less than this. */
	if (!snapshot->is_taken)
		return MAX(snapshot->delay, (clock_now() - start) / 4);
	use(thread, snapshot);
	return snapshot->delay;
}
