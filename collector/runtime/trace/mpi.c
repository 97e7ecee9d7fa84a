#include "config.h"

#include "collector/runtime/trace/mpi.h"

#include <sys/mman.h>

#include "collector/format/trace_mpi.h"
#include "collector/runtime/kernel.h"
#include "collector/runtime/trace/hooks.h"
#include "collector/runtime/trace/mpi_collective.h"

enum {
	MOST_ARGUMENTS = 12,
	REQUESTS_ON_STACK = 32,
};

/* All take words only, and their callers remove them, so one type serves for every function. */
#define PARAMETERS \
	word a, word b, word c, word d, word e, word f, word g, word h, word i, word j, word k, \
		word l
typedef int any_function(PARAMETERS);

/* Which arguments, from 1, a function that gives statuses has. */
static const struct outputs {
	uint8_t statuses, requests, count, flag, index, done_count;
} outputs[MPI_FUNCTION_COUNT] = {
	[CALL_MPI_Recv] = { .statuses = 7 },
	[CALL_MPI_Mrecv] = { .statuses = 5 },
	[CALL_MPI_Sendrecv] = { .statuses = 12 },
	[CALL_MPI_Sendrecv_replace] = { .statuses = 9 },
	[CALL_MPI_Request_free] = { .requests = 1 },
	[CALL_MPI_Wait] = { .statuses = 2, .requests = 1 },
	[CALL_MPI_Test] = { .statuses = 3, .requests = 1, .flag = 2 },
	[CALL_MPI_Waitall] = { .statuses = 3, .requests = 2, .count = 1 },
	[CALL_MPI_Testall] = { .statuses = 4, .requests = 2, .count = 1, .flag = 3 },
	[CALL_MPI_Waitany] = { .statuses = 4, .requests = 2, .count = 1, .index = 3 },
	[CALL_MPI_Testany] = { .statuses = 5, .requests = 2, .count = 1, .flag = 4, .index = 3 },
	[CALL_MPI_Waitsome] = { .statuses = 5,
				.requests = 2,
				.count = 1,
				.index = 4,
				.done_count = 3 },
	[CALL_MPI_Testsome] = { .statuses = 5,
				.requests = 2,
				.count = 1,
				.index = 4,
				.done_count = 3 },
};

struct call {
	const struct trace_caller *caller;
	word *argument;
	struct mpi_call_body body;
	size_t note_count;

	/* The handles as they were, for the call resets them; and statuses if the program wants
	 * none. */
	size_t request_count, mapped_size;
	word *requests;
	word own_requests[REQUESTS_ON_STACK];
	struct status_room own_statuses[REQUESTS_ON_STACK];
};

/* Fortran and other tools call the first, and the program mostly the second: one function. */
static struct trace_hook inner_hooks[MPI_FUNCTION_COUNT], outer_hooks[MPI_FUNCTION_COUNT];
static size_t outer_count;
static bool is_installed, has_told_place;
static bool has_seen_init; /* and every call since, so that `meetings` is the same in all ranks */
static uint32_t meetings;

static void emit(struct call *call, enum mpi_record type)
{
	trace_emit(
		TRACED_MPI, type, trace_is_recording(TRACED_MPI) ? call->caller : NULL, &call->body,
		offsetof(struct mpi_call_body, notes) + call->note_count * sizeof(struct mpi_note));
	call->note_count = 0;
}

static void note(struct call *call, struct mpi_note new)
{
	if (call->note_count == MPI_NOTES_AT_ONCE)
		emit(call, MPI_RECORD_NOTES);
	call->body.notes[call->note_count++] = new;
}

/* Every send begins with a buffer, a count, a datatype, a rank and a tag. */
static void note_send(struct call *call, enum mpi_note_type type, word communicator, word request)
{
	const word *argument = call->argument;

	if ((int)argument[3] >= 0)
		note(call, (struct mpi_note){ request, mpi_bytes((int)argument[1], argument[2]),
					      mpi_world_rank(communicator, (int)argument[3]),
					      (int)argument[4], type });
}

static void note_receipt(struct call *call, word statuses, const word *communicator)
{
	const struct mpi_status status = mpi_status_at(statuses, 0);

	if (status.source >= 0)
		note(call,
		     (struct mpi_note){ 0, status.bytes,
					communicator ? mpi_world_rank(*communicator, status.source)
						     : PEER_UNKNOWN,
					status.tag, NOTE_RECEIVED });
}

/* The communicator may be gone by the time that the sender is known. */
static void note_posting(struct call *call, enum mpi_note_type type)
{
	const word source = call->argument[3], communicator = call->argument[5];
	const int any = mpi_is_world(communicator) ? PEER_IN_STATUS : PEER_UNKNOWN;

	if ((int)source >= 0 || mpi_is_any_source(source))
		note(call, (struct mpi_note){ .request = mpi_handle_at(call->argument[6], 0),
					      .peer = (int)source < 0 ? any
								      : mpi_world_rank(communicator,
										       (int)source),
					      .type = type });
}

static int output(const struct call *call, size_t argument, size_t index)
{
	return ((const int *)call->argument[argument - 1])[index];
}

static void note_completions(struct call *call, const struct outputs *has)
{
	const int count = has->flag && !output(call, has->flag, 0) ? 0
			  : has->done_count ? output(call, has->done_count, 0)
			  : has->index	    ? 1
					    : (int)call->request_count;

	for (int i = 0; i < count; i++) {
		const size_t which = (size_t)(has->index ? output(call, has->index, (size_t)i) : i);
		const struct mpi_status status =
			mpi_status_at(call->argument[has->statuses - 1], (size_t)i);

		if (which < call->request_count)
			note(call, (struct mpi_note){ call->requests[which], status.bytes,
						      status.source < 0 ? PEER_NONE : status.source,
						      status.tag, NOTE_COMPLETED });
	}
}

static void note_traffic(struct call *call, enum mpi_function function)
{
	const struct mpi_traffic traffic = mpi_traffic_of(function, call->argument);

	if (traffic.sent)
		note(call, (struct mpi_note){ 0, traffic.sent, PEER_UNKNOWN, -1, NOTE_SENT });
	if (traffic.received)
		note(call,
		     (struct mpi_note){ 0, traffic.received, PEER_UNKNOWN, -1, NOTE_RECEIVED });
	if (traffic.is_meeting && has_seen_init)
		call->body.meeting = ++meetings;
}

static void note_outcome(struct call *call, enum mpi_function function)
{
	const word *argument = call->argument;

	switch (function) {
	case CALL_MPI_Init:
	case CALL_MPI_Init_thread:
		has_seen_init = true;
		break;
	case CALL_MPI_Send ... CALL_MPI_Irsend:
		note_send(call, NOTE_SENT, argument[5], 0);
		break;
	case CALL_MPI_Recv:
		note_receipt(call, argument[6], &argument[5]);
		break;
	case CALL_MPI_Mrecv:
		note_receipt(call, argument[4], NULL);
		break;
	case CALL_MPI_Sendrecv:
	case CALL_MPI_Sendrecv_replace: {
		const word *status = &argument[outputs[function].statuses - 1];

		note_send(call, NOTE_SENT, status[-1], 0);
		note_receipt(call, *status, &status[-1]);
		break;
	}
	case CALL_MPI_Irecv:
	case CALL_MPI_Recv_init:
		note_posting(call, function == CALL_MPI_Irecv ? NOTE_POSTED : NOTE_RECEIVE_PLAN);
		break;
	case CALL_MPI_Imrecv:
		note(call, (struct mpi_note){ .request = mpi_handle_at(argument[4], 0),
					      .peer = PEER_UNKNOWN,
					      .type = NOTE_POSTED });
		break;
	case CALL_MPI_Send_init ... CALL_MPI_Rsend_init:
		note_send(call, NOTE_SEND_PLAN, argument[5], mpi_handle_at(argument[6], 0));
		break;
	case CALL_MPI_Start:
		note(call, (struct mpi_note){ .request = mpi_handle_at(argument[0], 0),
					      .type = NOTE_STARTED });
		break;
	case CALL_MPI_Startall:
		for (int i = 0; i < (int)argument[0]; i++)
			note(call,
			     (struct mpi_note){ .request = mpi_handle_at(argument[1], (size_t)i),
						.type = NOTE_STARTED });
		break;
	case CALL_MPI_Request_free:
		if (call->request_count)
			note(call,
			     (struct mpi_note){ .request = call->requests[0], .type = NOTE_FREED });
		break;
	case CALL_MPI_Wait ... CALL_MPI_Testsome:
		note_completions(call, &outputs[function]);
		break;
	default:
		note_traffic(call, function);
	}
}

/* False if there is no memory for it. */
static bool prepare(struct call *call, const struct outputs *has)
{
	const int wanted = has->count ? (int)call->argument[has->count - 1] : 1;
	const word requests = has->requests ? call->argument[has->requests - 1] : 0;
	const size_t count = requests && wanted > 0 ? (size_t)wanted : 0;
	word statuses = (word)call->own_statuses;

	call->requests = call->own_requests;
	call->request_count = count;
	call->mapped_size =
		count > REQUESTS_ON_STACK ? count * (sizeof(word) + sizeof(struct status_room)) : 0;
	if (call->mapped_size) {
		const long address = KERNEL(mmap, NULL, call->mapped_size, PROT_READ | PROT_WRITE,
					    MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

		if (address < 0)
			return false;
		call->requests = (word *)address;
		statuses = (word)(call->requests + count);
	}
	for (size_t i = 0; i < count; i++)
		call->requests[i] = mpi_handle_at(requests, i);
	if (has->statuses && mpi_is_ignored(call->argument[has->statuses - 1]))
		call->argument[has->statuses - 1] = statuses;
	return true;
}

static void tell_place(void)
{
	struct mpi_place_body body;

	has_told_place = mpi_place_in_world(&body.rank, &body.size) &&
			 trace_emit(TRACED_MPI, MPI_RECORD_PLACE, NULL, &body, sizeof(body));
}

static inline __attribute__((always_inline)) int pass_on(enum mpi_function function, const word *a)
{
	return ((any_function *)inner_hooks[function].real)(a[0], a[1], a[2], a[3], a[4], a[5],
							    a[6], a[7], a[8], a[9], a[10], a[11]);
}

static int traced_mpi_call(enum mpi_function function, const struct trace_caller *caller,
			   word *arguments)
{
	static TRACE_THREAD_LOCAL struct trace_guard guard;
	struct call call; /* too large to clear each time */

	if (!trace_is_on(TRACED_MPI) || !trace_enter(&guard, caller))
		return pass_on(function, arguments);
	call.caller = caller;
	call.argument = arguments;
	call.note_count = 0;
	if (!prepare(&call, &outputs[function])) {
		trace_warn("there was no memory to trace a call of MPI");
		trace_leave(&guard);
		return pass_on(function, arguments);
	}
	call.body.function = function;
	call.body.meeting = 0;
	call.body.began = trace_now();

	const int failure = pass_on(function, arguments);
	if (!failure && !has_told_place && function != CALL_MPI_Finalize)
		tell_place();
	if (!failure)
		note_outcome(&call, function);
	if (call.note_count || trace_is_recording(TRACED_MPI))
		emit(&call, MPI_RECORD_CALL);
	if (call.mapped_size)
		KERNEL(munmap, call.requests, call.mapped_size);
	trace_leave(&guard);
	/* NOLINTNEXTLINE(clang-analyzer-core.StackAddressEscape): the arguments are done with */
	return failure;
}

#define X(name) \
	static int traced_MPI_##name(PARAMETERS) \
	{ \
		word arguments[MOST_ARGUMENTS] = { a, b, c, d, e, f, g, h, i, j, k, l }; \
		return traced_mpi_call(CALL_MPI_##name, \
				       &TRACE_CALLER(inner_hooks[CALL_MPI_##name].real), \
				       arguments); \
	}
MPI_FUNCTIONS(X)
#undef X

static struct trace_hook inner_hooks[MPI_FUNCTION_COUNT] = {
#define X(name_) { .name = "PMPI_" #name_, .wrapper = traced_MPI_##name_ },
	MPI_FUNCTIONS(X)
#undef X
};

static const char *start(void)
{
	const enum mpi_family family = mpi_find_library();

	if (family == MPI_ABSENT)
		return NULL;
	if (family == MPI_FOREIGN)
		return "its MPI library has the binary interface of neither Open MPI nor MPICH";
	trace_hooks_resolve(inner_hooks, MPI_FUNCTION_COUNT);
	outer_count = 0;
	for (const struct trace_hook *inner = inner_hooks; inner < inner_hooks + MPI_FUNCTION_COUNT;
	     inner++)
		if (inner->real && trace_find_symbol(inner->name + 1, NULL) == inner->real)
			outer_hooks[outer_count++] =
				(struct trace_hook){ .name = inner->name + 1,
						     .wrapper = inner->wrapper };
	trace_hooks_resolve(outer_hooks, outer_count);
	has_told_place = has_seen_init = false;
	is_installed = true;
	trace_hooks_install(inner_hooks, MPI_FUNCTION_COUNT);
	trace_hooks_install(outer_hooks, outer_count);
	return NULL;
}

static void stop(void)
{
	if (!is_installed)
		return;
	trace_hooks_remove(outer_hooks, outer_count);
	trace_hooks_remove(inner_hooks, MPI_FUNCTION_COUNT);
	is_installed = false;
}

const struct traced_kind_ops mpi_ops = { .start = start, .stop = stop };
