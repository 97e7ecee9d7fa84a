#include "config.h"

#include "collector/runtime/trace/trace.h"

#include "collector/runtime/kernel.h"
#include "collector/runtime/trace/lane.h"
#include "collector/runtime/trace/symbols.h"

/* The vDSO's own, since a program's clock_gettime may be a fake. */
uint64_t trace_monotonic(void)
{
	struct timespec now;

	if (!symbols_vdso_clock || symbols_vdso_clock(CLOCK_MONOTONIC, &now))
		return kernel_clock(CLOCK_MONOTONIC);
	return (uint64_t)now.tv_sec * SECOND + (uint64_t)now.tv_nsec;
}

bool trace_emit(enum traced_kind kind, unsigned type, const struct trace_caller *caller,
		const void *body, size_t size)
{
	struct lane *lane = lane_enter((uint64_t)__builtin_dwarf_cfa());
	bool is_sent = false;

	if (lane) {
		uint32_t stack =
			caller ? stacks_recognise(&lane->stacks, caller) : TRACE_EMPTY_STACK;

		if (stack == NO_STACK)
			stack = stacks_walk(lane, caller);
		is_sent = stack != NO_STACK && size <= TRACE_MAX_BODY &&
			  lane_write(lane, kind, type, stack, body, size);
		lane_leave(lane);
	}
	if (!is_sent)
		area_count_loss();
	return is_sent;
}

void trace_warn(const char *text)
{
	size_t size = 0;

	while (((const volatile char *)text)[size++] && size < TRACE_MAX_BODY)
		;
	trace_emit(TRACED_SHARED, TRACE_WARNING, NULL, text, size);
}
