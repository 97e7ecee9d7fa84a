#include "config.h"

#include "collector/sources/deep/preempter.h"

#include <sched.h>

#include "collector/base/clock.h"
#include "collector/object/proc_maps.h"
#include "collector/sources/deep/snapshot.h"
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
		thread->process->collection->deep.cut_by_copy += held->samples.count;
	held_release(thread, &whole);
}

static uint32_t cpu_of(const struct thread *thread)
{
	return vector_last(&thread->held.samples).cpu - 1;
}

static bool prepare(struct thread *thread, struct snapshot *ret)
{
	const struct held_samples *held = &thread->held;

	if (!may_preempt(thread->tid) || !find_mapping(thread))
		return false;
	*ret = (struct snapshot){
		.tid = thread->tid,
		.cpu = cpu_of(thread),
		.memory_fd = access_memory(thread->process),
		.start = held->mapping_start,
		.end = held->mapping_end,
		.limit = MAX(held->read_size, FIRST_READ),
	};
	return ret->memory_fd >= 0 && snapshot_open(ret);
}

static struct thread *thread_of(const struct collection *collection, pid_t tid)
{
	return map_get(&collection->threads, (uint64_t)tid);
}

/* No ring is read during a visit, so each goes to one CPU: that of the most neglected thread. */
static uint32_t choose_cpu(const struct collection *collection, const pid_list *deep)
{
	const struct thread *first = thread_of(collection, deep->items[0]);

	vector_for_each (tid, deep) {
		const struct thread *thread = thread_of(collection, *tid);

		if (thread->held.visited_at < first->held.visited_at)
			first = thread;
	}
	return cpu_of(first);
}

uint64_t preempter_visit(struct collection *collection, const pid_list *deep, struct worker *worker)
{
	const uint64_t start = clock_now();
	const uint32_t cpu = choose_cpu(collection, deep);
	struct snapshot_round round = { 0 };
	size_t neighbours = 0;
	bool is_taken = false;

	vector_for_each (tid, deep) {
		struct thread *thread = thread_of(collection, *tid);

		if (cpu_of(thread) != cpu)
			continue;
		neighbours++;
		thread->held.visited_at = start;
		if (round.count < MAX_SNAPSHOTS)
			round.count += prepare(thread, &round.snapshots[round.count]);
	}
	if (round.count)
		worker_run(worker, snapshot_take, &round);
	for (size_t i = 0; i < round.count; i++) {
		struct snapshot *snapshot = &round.snapshots[i];

		if (snapshot->is_taken)
			use(thread_of(collection, snapshot->tid), snapshot);
		is_taken |= snapshot->is_taken;
		snapshot_close(snapshot);
	}

	/* While we waited in vain they were sampled ten times as often. */
	const uint64_t cost = round.delay + (is_taken ? 0 : (clock_now() - start) / 10);
	return cost * neighbours / deep->count;
}
