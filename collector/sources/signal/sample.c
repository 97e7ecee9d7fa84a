/* Unwinds a sample against the code that was mapped when it was taken. */
#include "config.h"

#include "collector/sources/signal/engine.h"

#include "collector/arch/syscall.h"
#include "collector/base/clock.h"
#include "collector/object/proc_maps.h"
#include "collector/sources/data/accesses.h"
#include "collector/sources/family.h"
#include "collector/sources/samples.h"

/* More than a timer's longest period and a kernel tick together. */
#define LATEST_TICK (25 * NS_PER_MS)

static void apply(struct process *process, const struct proc_maps *maps)
{
	vector_for_each (line, &maps->lines)
		if (line->is_executable)
			family_mapped(process, &line->report);
}

void sample_read_mappings(struct process *process)
{
	AUTO_DEINIT(proc_maps_deinit) struct proc_maps maps = { 0 };

	error_destroy(proc_maps_read(process->pid, &maps));
	apply(process, &maps);
}

void sample_apply_mappings(struct signal_source *engine, struct process *process,
			   const struct ring_record *record)
{
	AUTO_DEINIT(proc_maps_deinit) struct proc_maps maps = { 0 };
	struct peer *peer = peer_of(engine, process->pid);

	buffer_append(&maps.text, record + 1, record->size - sizeof(*record));
	proc_maps_parse(&maps);
	apply(process, &maps);
	peer->is_stale = false;
	peer->mappings_time = record->time;
}

/* The next record after @index that tells of the process's mappings, or that they have gone. */
static const struct ring_record *next_change(const struct inbox *inbox, size_t index, pid_t pid)
{
	while (++index < inbox->records.count) {
		const struct ring_record *record = inbox->records.items[index];

		if (record->pid == pid &&
		    (record->type == RING_MAPPINGS || record->type == RING_UNLOADED ||
		     record->type == RING_STARTED))
			return record;
	}
	return NULL;
}

/*
 * The runtime reports its mappings before it unmaps any. So the next such report holds all that
 * the sample at @index ran in; and if there is none even after we have read /proc, /proc did.
 */
static void learn_mappings(struct signal_source *engine, struct process *process, size_t index)
{
	const struct ring_record *change = next_change(engine->inbox, index, process->pid);
	struct peer *peer = peer_of(engine, process->pid);

	if (!change) {
		AUTO_DEINIT(proc_maps_deinit) struct proc_maps maps = { 0 };
		const uint64_t now = clock_now();

		error_destroy(proc_maps_read(process->pid, &maps));
		inbox_gather(engine->inbox, index + 1);
		if (!(change = next_change(engine->inbox, index, process->pid))) {
			apply(process, &maps);
			peer->is_stale = false;
			peer->mappings_time = now;
		}
	}
	if (change && change->type == RING_MAPPINGS)
		sample_apply_mappings(engine, process, change);
}

static size_t read_interrupted_stack(void *context, uint64_t address, void *out, size_t size)
{
	const struct ring_sample *sample = context;
	const uint64_t offset = address - sample->stacks[1].start;

	if (offset >= sample->stacks[1].size)
		return 0;
	size = MIN(size, sample->stacks[1].size - offset);
	memcpy(out, (const uint8_t *)(sample + 1) + sample->stacks[0].size + offset, size);
	return size;
}

/* A tick that lands in the kernel is delivered on the way back, after the call or the fault. */
static enum thread_state state_of(const struct ring_sample *sample, bool follows_syscall)
{
	const bool is_clear = !sample->user_time != !sample->system_time;

	return (is_clear ? sample->system_time != 0 : follows_syscall) ? STATE_SYSTEM : STATE_USER;
}

/*
 * If the kernel found the thread in user code at tick after tick, its signal was blocked, and the
 * place where it was let through does not stand for that time.
 */
static uint64_t weight_of(const struct collection *collection, const struct ring_sample *sample)
{
	const uint64_t usual =
		MAX(collection->settings.interval, collection->traits.shortest_interval);

	return sample->user_time > usual + LATEST_TICK
		       ? MIN(sample->record.duration, usual + sample->system_time)
		       : sample->record.duration;
}

void sample_decode(struct signal_source *engine, struct thread *thread, size_t index)
{
	struct ring_sample *sample = (struct ring_sample *)engine->inbox->records.items[index];
	const struct ring_record *record = &sample->record;
	struct process *process = thread->process;
	const struct peer *peer = peer_of(engine, process->pid);
	struct unwind_input input = {
		.stack = (const uint8_t *)(sample + 1),
		.stack_size = sample->stacks[0].size,
		.read_memory = sample->stacks[1].size ? read_interrupted_stack : NULL,
		.context = sample,
	};

	if (!record->duration || record->time <= process->ledger.counting_since ||
	    !samples_wanted(thread, record->time))
		return;
	for (unsigned i = 0; i < REGISTER_COUNT; i++)
		registers_set(&input.registers, i, sample->registers[i]);
	if (peer->is_stale)
		learn_mappings(engine, process, index);

	struct captured_stack stack = stacks_capture(process, &input);
	if ((stack.end == UNWIND_NO_RULE || stack.is_unknown) &&
	    peer->mappings_time < record->time) {
		learn_mappings(engine, process, index);
		stack = stacks_capture(process, &input);
	}

	const bool follows_syscall = registers_follow_syscall(&input.registers);
	const uint64_t weight = weight_of(process->collection, sample);
	const struct cpu_sample charge = {
		.time = record->time,
		.duration = MIN(weight, record->time - process->ledger.counting_since),
		.cpu = record->cpu,
		.state = state_of(sample, follows_syscall),
		.follows_syscall = follows_syscall,
	};
	process->ledger.observed += record->duration - weight;
	accesses_add(thread, &charge, &stack, &input);
	samples_add_captured(thread, charge, &stack);
}
