#include "config.h"

#include "collector/sources/trace/fpe.h"

#include "collector/format/kind_fpe.h"

enum {
	MANY_EXCEPTIONS = 20000, /* some seconds' worth under GDB */
};

struct tally {
	uint64_t exceptions;
	bool has_gap;
};

static void *open_tally(struct process *process UNUSED)
{
	return NEW(struct tally);
}

static void close_tally(struct process *process UNUSED, void *tally, uint64_t time UNUSED)
{
	free(tally);
}

static void warn(const struct trace_record *record)
{
	struct collection *collection = record->process->collection;
	struct tally *tally = record->state;

	if (record->type == FPE_GAP && !tally->has_gap)
		collection_message(collection, SEVERITY_WARNING,
				   "process %d has run for a while with floating-point exceptions "
				   "masked, so its counts of them may be short",
				   record->process->pid);
	tally->has_gap |= record->type == FPE_GAP;
	if (record->type != FPE_GAP && ++tally->exceptions == MANY_EXCEPTIONS)
		collection_message(
			collection, SEVERITY_WARNING,
			"process %d has raised %d floating-point exceptions so far. Each is "
			"counted, at a cost of some microseconds, or hundreds under GDB; "
			"pause or fpetrace off ends that",
			record->process->pid, MANY_EXCEPTIONS);
}

static bool decode(const struct trace_record *record)
{
	if (record->type >= FPE_TYPE_COUNT)
		return false;
	trace_add_event(record, &fpe_kind, (const uint64_t[FPE_FIELD_COUNT]){ record->type });
	record->process->collection->fpe_count += record->type != FPE_GAP;
	warn(record);
	return true;
}

const struct trace_decoder fpe_decoder = {
	.kinds = (const struct kind_spec *const[]){ &fpe_kind, NULL },
	.open = open_tally,
	.decode = decode,
	.close = close_tally,
};
