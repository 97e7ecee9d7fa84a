#include "config.h"

#include "collector/sources/data/accesses.h"

#include "collector/sources/data/backtrack.h"
#include "collector/sources/data/regions.h"
#include "collector/sources/data/steps.h"

struct error *accesses_prepare(struct collection *collection)
{
	if (!collection->settings.data_space)
		return NULL;
	if (!step_can_decode())
		return error_new("cannot record data addresses: this Dwell was built without Zydis "
				 "(install libzydis-dev, and configure and build it again)");
	if (!collection->backtracker)
		collection->backtracker = backtracker_create(collection->unwinder);
	/* So that the metric exists even if no sample follows an access. */
	if (collection->founder->writer)
		writer_add_kind(collection->founder->writer, &access_kind);
	return NULL;
}

void accesses_add(struct thread *thread, const struct cpu_sample *sample,
		  const struct captured_stack *stack, const struct unwind_input *input)
{
	struct process *process = thread->process;
	const struct collection *collection = process->collection;
	struct data_access access;
	stack_id id = stack->id;

	if (!collection->settings.data_space || !collection->backtracker || thread->is_paused ||
	    sample->state != STATE_USER ||
	    !backtracker_find(collection->backtracker, input, &access))
		return;
	if (access.pc != input->registers.value[REGISTER_PC])
		id = stacks_push_address(process,
					 stack_table_top(writer_stacks(process->writer), id).parent,
					 process->space, access.pc, false);

	const uint64_t fields[ACCESS_FIELD_END] = {
		[ACCESS_FIELD_STATUS] = access.status,	 [ACCESS_FIELD_TIME] = sample->duration,
		[ACCESS_FIELD_ADDRESS] = access.address, [ACCESS_FIELD_MODE] = access.mode,
		[ACCESS_FIELD_BASE] = access.base,	 [ACCESS_FIELD_OFFSET] = access.offset,
	};
	regions_note(process, thread, stack, access.address, sample->time);
	process_add_event(process, &access_kind,
			  (struct event){ sample->time, thread->id, sample->cpu, id, fields });
}
