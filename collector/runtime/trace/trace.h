/*
 * What a kind that is traced inside the target builds on. Unless it says otherwise, each function
 * keeps errno, takes no lock, is no cancellation point and is safe in a signal handler.
 *
 *	static ssize_t traced_write(int fd, const void *data, size_t size)
 *	{
 *		const ssize_t result = TRACE_REAL(hooks[WRITE], write)(fd, data, size);
 *
 *		if (trace_is_recording(TRACED_IO))
 *			trace_emit(TRACED_IO, IO_WRITE, &TRACE_CALLER(hooks[WRITE].real), &body,
 *				   sizeof(body));
 *		return result;
 *	}
 *
 * A wrapper may be called at any time after its kind has stopped, and must then still work.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "collector/format/trace.h"

#define TRACE_THREAD_LOCAL __thread __attribute__((tls_model("initial-exec")))

/* A row of the table in table.c. These are never called in a signal handler. */
struct traced_kind_ops {
	/* Returns NULL, or why this process cannot be traced; it must then have changed nothing. */
	const char *(*start)(void);
	void (*stop)(void);
	void (*forked)(void); /* in the child, if the kind is on; may be NULL */
};

/* Never NULL. All zeroes while no agent traces this process. */
extern const volatile struct trace_control *volatile trace_control;

static inline bool trace_is_on(enum traced_kind kind)
{
	return trace_control->kinds >> kind & 1;
}

/* On, and not paused. The pause of a single thread is applied by the agent. */
static inline bool trace_is_recording(enum traced_kind kind)
{
	return trace_is_on(kind) && !trace_control->is_paused;
}

/* What the kind's decoder has chosen to tell it. It may change at any time. */
static inline uint64_t trace_parameter(enum traced_kind kind)
{
	return trace_control->parameters[kind];
}

uint64_t trace_monotonic(void);

/* In ticks. The decoder turns them into nanoseconds. */
static inline uint64_t trace_now(void)
{
	return trace_control->uses_tsc ? __builtin_ia32_rdtsc() : trace_monotonic();
}

static inline uint64_t trace_ticks_from_ns(uint64_t ns)
{
	return ns >> 40 ? UINT64_MAX : ns * trace_control->ticks_per_ms / 1000000;
}

/* Where a stack starts. */
struct trace_caller {
	uint64_t pc, sp, fp;
	/* The innermost frame, which `pc` has called. NULL if `pc` is an interrupted instruction.
	 */
	const void *function;
};

/* Only in the wrapper itself, or in a function that is always inlined into it. */
#define TRACE_CALLER(called) \
	((const struct trace_caller){ .pc = (uint64_t)__builtin_return_address(0), \
				      .sp = (uint64_t)__builtin_dwarf_cfa(), \
				      .fp = *(const uint64_t *)__builtin_frame_address(0), \
				      .function = (called) })

/*
 * Send a record, stamped with the time of this call. @type, below 256, is the kind's own. @size is
 * at most TRACE_MAX_BODY, and is padded with zeroes to a multiple of 8. Without @caller it has no
 * stack. False if it was lost, which is counted.
 *
 * If one call returns before another begins, in whichever thread, they are decoded in that order.
 * So tell of a release before it is made, and of an acquisition after it.
 */
bool trace_emit(enum traced_kind kind, unsigned type, const struct trace_caller *caller,
		const void *body, size_t size);
/* The agent shows "process PID (NAME): @text" to the user, once for each text. */
void trace_warn(const char *text);

/*
 * For a wrapper whose real function calls other wrapped ones, as operator new calls malloc. Keep
 * one in a TRACE_THREAD_LOCAL. trace_emit needs none.
 */
struct trace_guard {
	uint64_t sp, pc;
};

/* Whether @caller runs inside the call that holds @guard, and longjmp or throw has not left it. */
static inline bool trace_is_nested(const struct trace_guard *guard,
				   const struct trace_caller *caller)
{
	const uint64_t reach = 16 << 10;

	return guard->sp - caller->sp - 1 < reach && ((const uint64_t *)guard->sp)[-1] == guard->pc;
}

/* False if the call is nested; otherwise trace_leave follows. */
static inline bool trace_enter(struct trace_guard *guard, const struct trace_caller *caller)
{
	if (trace_is_nested(guard, caller))
		return false;
	*guard = (struct trace_guard){ caller->sp, caller->pc };
	return true;
}

static inline void trace_leave(struct trace_guard *guard)
{
	guard->sp = 0;
}
