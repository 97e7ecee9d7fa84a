#include "config.h"

#include "collector/agent/summary.h"

#include <inttypes.h>

#include "collector/base/clock.h"

/* Less than this much is rounding, not a flaw worth a warning. */
#define NOTABLE_TIME (20 * NS_PER_MS)
#define NOTABLE_PERCENT 5.0

static double percent(uint64_t part, uint64_t whole)
{
	return whole ? 100.0 * (double)part / (double)whole : 0;
}

static const char *plural(uint64_t count)
{
	return count == 1 ? "" : "s";
}

static void append_heap(const struct collection *collection, struct buffer *text)
{
	if (collection->allocation_count || collection->settings.traces[TRACE_HEAP])
		buffer_printf(text, ", %" PRIu64 " allocation%s", collection->allocation_count,
			      plural(collection->allocation_count));
	if (collection->heap_error_count)
		buffer_printf(text, ", %" PRIu64 " heap error%s", collection->heap_error_count,
			      plural(collection->heap_error_count));
}

static void append_waits_and_io(const struct collection *collection, struct buffer *text)
{
	if (collection->wait_count || collection->settings.traces[TRACE_SYNC])
		buffer_printf(text, ", %" PRIu64 " wait%s", collection->wait_count,
			      plural(collection->wait_count));
	if (collection->io_count || collection->settings.traces[TRACE_IO])
		buffer_printf(text,
			      ", %" PRIu64 " I/O call%s (%" PRIu64 " bytes read, %" PRIu64
			      " written)",
			      collection->io_count, plural(collection->io_count),
			      collection->bytes_read, collection->bytes_written);
}

static void append_deadlocks(const struct collection *collection, struct buffer *text)
{
	const uint64_t *counts = collection->deadlock_counts;
	const bool is_traced = collection->settings.traces[TRACE_DEADLOCK];

	if (counts[DEADLOCK_ACTUAL] || collection->settings.traces[TRACE_HANGS])
		buffer_printf(text, ", %" PRIu64 " actual deadlock%s", counts[DEADLOCK_ACTUAL],
			      plural(counts[DEADLOCK_ACTUAL]));
	if (counts[DEADLOCK_SUSPECTED])
		buffer_printf(text, ", %" PRIu64 " suspected deadlock%s",
			      counts[DEADLOCK_SUSPECTED], plural(counts[DEADLOCK_SUSPECTED]));
	if (counts[DEADLOCK_POTENTIAL] || is_traced)
		buffer_printf(text, ", %" PRIu64 " potential deadlock%s",
			      counts[DEADLOCK_POTENTIAL], plural(counts[DEADLOCK_POTENTIAL]));
}

static char *contents(const struct collection *collection)
{
	const uint64_t *quality = collection->quality;
	struct buffer text = { 0 };

	if (!collection->settings.profile && !quality[QUALITY_KERNEL_CPU])
		buffer_printf(&text, "no clock profile, and the resource usage of %.3f s",
			      seconds_from_ns(collection_time(collection, clock_now())));
	else
		buffer_printf(&text, "%" PRIu64 " clock sample%s, %.3f s of CPU time in %.3f s",
			      quality[QUALITY_SAMPLES], plural(quality[QUALITY_SAMPLES]),
			      seconds_from_ns(quality[QUALITY_SAMPLED_CPU] +
					      quality[QUALITY_INFERRED_CPU] +
					      quality[QUALITY_UNATTRIBUTED_CPU]),
			      seconds_from_ns(collection_time(collection, clock_now())));
	append_heap(collection, &text);
	append_waits_and_io(collection, &text);
	append_deadlocks(collection, &text);
	if (collection->has_mpi)
		buffer_printf(&text, ", %" PRIu64 " MPI call%s (%" PRIu64 " bytes sent)",
			      collection->mpi_call_count, plural(collection->mpi_call_count),
			      collection->mpi_bytes_sent);
	if (collection->has_race_detector)
		buffer_printf(&text, ", %" PRIu64 " report%s of a data race",
			      collection->race_count, plural(collection->race_count));
	if (collection->fpe_count || collection->settings.traces[TRACE_FPE])
		buffer_printf(&text, ", %" PRIu64 " floating-point exception%s",
			      collection->fpe_count, plural(collection->fpe_count));
	if (collection->counter_kinds.count)
		buffer_printf(&text, ", %" PRIu64 " counter sample%s", collection->counter_samples,
			      plural(collection->counter_samples));
	if (collection->fault_count)
		buffer_printf(&text, ", %" PRIu64 " page fault%s", collection->fault_count,
			      plural(collection->fault_count));
	if (collection->look_count)
		buffer_printf(&text, ", %" PRIu64 " look%s at the address space",
			      collection->look_count, plural(collection->look_count));
	if (collection->calls.since)
		buffer_printf(&text, ", %" PRIu64 " system call%s (%" PRIu64 " failed)",
			      collection->calls.count, plural(collection->calls.count),
			      collection->calls.failed);
	if (collection->descendant_count)
		buffer_printf(&text, ", %zu descendant%s", collection->descendant_count,
			      plural(collection->descendant_count));
	return buffer_take_string(&text);
}

static void tell_restriction(const struct collection *collection, struct reply *reply)
{
	const uint64_t *quality = collection->quality;
	const uint64_t left_out = quality[QUALITY_OUTSIDE] + quality[QUALITY_UNJUDGED];
	const uint64_t all = quality[QUALITY_SAMPLED_CPU] + quality[QUALITY_INFERRED_CPU] +
			     quality[QUALITY_UNATTRIBUTED_CPU];
	const uint64_t unjudged = quality[QUALITY_UNJUDGED_CPU];

	if (collection->settings.during || left_out)
		reply_say(reply,
			  "Of that, `during %s` has kept %.3f s of CPU time, and left out %" PRIu64
			  " event%s.",
			  collection->settings.during ?: "FUNCTION",
			  seconds_from_ns(all - MIN(all, quality[QUALITY_OUTSIDE_CPU] + unjudged)),
			  left_out, plural(left_out));
	if (collection->settings.between)
		reply_say(reply, "That is only what ran between %s.", collection->settings.between);
	if (percent(unjudged, all) >= NOTABLE_PERCENT && unjudged > NOTABLE_TIME)
		reply_warn(
			reply,
			"%.3f s of CPU time is left out because its stacks are too incomplete to "
			"show whether it was beneath the function",
			seconds_from_ns(unjudged));
}

static void warn_of_flaws(const struct collection *collection, struct reply *reply)
{
	const uint64_t *quality = collection->quality;
	const double truncated = percent(quality[QUALITY_TRUNCATED], quality[QUALITY_SAMPLES]);
	const double unattributed =
		percent(quality[QUALITY_UNATTRIBUTED_CPU], quality[QUALITY_KERNEL_CPU]);

	tell_restriction(collection, reply);
	if (quality[QUALITY_LOST])
		reply_warn(reply, "%" PRIu64 " event%s lost: the agent could not keep up",
			   quality[QUALITY_LOST], quality[QUALITY_LOST] == 1 ? " was" : "s were");
	if (truncated >= NOTABLE_PERCENT && quality[QUALITY_TRUNCATED] > 10)
		reply_warn(reply, "%.0f%% of the stacks are truncated", truncated);
	if (unattributed >= NOTABLE_PERCENT && quality[QUALITY_UNATTRIBUTED_CPU] > NOTABLE_TIME)
		reply_warn(reply, "%.0f%% of the CPU time is <Unattributed>", unattributed);
}

void summary_of_open(const struct collection *collection, struct reply *reply)
{
	AUTO_FREE char *text = contents(collection);

	reply_say(reply, "Experiment %s is %s (process %d, %s engine).", collection->name,
		  collection->paused_at ? "paused"
		  : collection->is_full ? "at its size limit"
					: "recording",
		  collection->target.pid, collection->engine);
	reply_say(reply, "So far: %s.", text);
	warn_of_flaws(collection, reply);
}

void summary_of_closed(const struct collection *collection, struct reply *reply)
{
	AUTO_FREE char *text = contents(collection);

	reply_say(reply, "Recorded %s: %s.", collection->name, text);
	warn_of_flaws(collection, reply);
}

char *summary_progress(const struct collection *collection)
{
	const uint64_t *quality = collection->quality;
	const uint64_t length = collection->settings.close_after;
	struct buffer text = { 0 };

	buffer_printf(&text, "%s %.1f",
		      collection->paused_at ? "Paused"
		      : collection->is_full ? "Full"
					    : "Recording",
		      seconds_from_ns(collection_time(collection, clock_now())));
	if (length)
		buffer_printf(&text, " of %g", seconds_from_ns(length));
	buffer_printf(&text, " s: %" PRIu64 " sample%s", quality[QUALITY_SAMPLES],
		      plural(quality[QUALITY_SAMPLES]));
	if (quality[QUALITY_LOST])
		buffer_printf(&text, ", %" PRIu64 " lost", quality[QUALITY_LOST]);
	buffer_printf(&text, ", %zu thread%s, %.1f MB", collection->threads.count,
		      plural(collection->threads.count), (double)collection->size / (1 << 20));
	return buffer_take_string(&text);
}
