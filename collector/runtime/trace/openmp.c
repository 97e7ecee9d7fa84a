#include "config.h"

#include "collector/runtime/trace/openmp.h"

#include <dlfcn.h>

#include "collector/format/kind_openmp.h"
#include "collector/format/trace_openmp.h"
#include "collector/runtime/kernel.h"
#include "collector/runtime/trace/hooks.h"
#include "collector/runtime/trace/openmp_guest.h"

enum {
	/* Recursive tasks have a new stack each. Beyond so many on one thread, none is taken. */
	DEEPEST_TASK = 10
};

#define GUEST(event, type) ((ompt_callback_##type##_t)guest_callbacks[ompt_callback_##event])
#define PASS_ON(event, type, ...) \
	do { \
		const ompt_callback_##type##_t callback = GUEST(event, type); \
		if (callback) \
			callback(__VA_ARGS__); \
	} while (0)
/* The stack from the runtime's frame outwards. Only in a callback itself. */
#define HERE(callback) (wants_stack() ? &TRACE_CALLER(callback) : NULL)

static ompt_get_task_info_t get_task_info;
static bool is_active;
static _Atomic uint64_t region_count;

static bool wants_stack(void)
{
	return trace_is_on(TRACED_OPENMP) &&
	       !get_task_info(DEEPEST_TASK, NULL, NULL, NULL, NULL, NULL);
}

/* Also during a pause, or the agent would not know where the threads are after it. */
static void tell(enum openmp_record type, const struct trace_caller *caller, uint64_t id,
		 uint64_t detail)
{
	if (trace_is_on(TRACED_OPENMP))
		trace_emit(TRACED_OPENMP, type, caller, &(struct openmp_body){ id, detail },
			   sizeof(struct openmp_body));
}

static void on_thread_begin(ompt_thread_t type, ompt_data_t *thread)
{
	PASS_ON(thread_begin, thread_begin, type, thread);
	tell(OMP_THREAD_BEGIN, NULL, 0, type != ompt_thread_initial);
}

static void on_thread_exit(ompt_data_t *thread)
{
	PASS_ON(thread_end, thread_end, thread);
	tell(OMP_THREAD_END, NULL, 0, 0);
}

/* Only the value of @region reaches the team. If another tool sets it, that value has to do. */
static void on_parallel_begin(ompt_data_t *task, const ompt_frame_t *frame, ompt_data_t *region,
			      unsigned threads, int flags, const void *code)
{
	if (!GUEST(parallel_begin, parallel_begin))
		region->value = ++region_count;
	PASS_ON(parallel_begin, parallel_begin, task, frame, region, threads, flags, code);
	tell(OMP_REGION_OPEN, HERE(on_parallel_begin), region->value, (uintptr_t)code);
}

static void on_parallel_end(ompt_data_t *region, ompt_data_t *task, int flags, const void *code)
{
	tell(OMP_REGION_CLOSE, NULL, 0, 0);
	PASS_ON(parallel_end, parallel_end, region, task, flags, code);
}

/* A worker hears of the end only when its next region begins, so the opener's word counts. */
static void on_implicit_task(ompt_scope_endpoint_t endpoint, ompt_data_t *region, ompt_data_t *task,
			     unsigned threads, unsigned index, int flags)
{
	if (endpoint == ompt_scope_begin && region && !(flags & ompt_task_initial))
		tell(OMP_REGION_ENTER, HERE(on_implicit_task), region->value, index);
	PASS_ON(implicit_task, implicit_task, endpoint, region, task, threads, index, flags);
}

/* A task is known by the address of its data. */
static void on_task_create(ompt_data_t *creator, const ompt_frame_t *frame, ompt_data_t *task,
			   int flags, int has_dependences, const void *code)
{
	if (flags & ompt_task_explicit)
		tell(OMP_TASK_CREATE, HERE(on_task_create), (uintptr_t)task, (uintptr_t)code);
	PASS_ON(task_create, task_create, creator, frame, task, flags, has_dependences, code);
}

static void on_task_schedule(ompt_data_t *prior, ompt_task_status_t status, ompt_data_t *next)
{
	if (status == ompt_task_switch || status == ompt_task_yield)
		tell(OMP_TASK_SWITCH, HERE(on_task_schedule), (uintptr_t)next, (uintptr_t)prior);
	else if (status == ompt_task_complete || status == ompt_task_cancel ||
		 status == ompt_task_detach)
		tell(OMP_TASK_END, NULL, (uintptr_t)prior, 0);
	PASS_ON(task_schedule, task_schedule, prior, status, next);
}

/* By number, as some of the names are deprecated and others are new. */
static enum openmp_state state_of_sync(ompt_sync_region_t kind)
{
	static const enum openmp_state states[] = {
		[2] = OPENMP_IMPLICIT_BARRIER, [3] = OPENMP_EXPLICIT_BARRIER,
		[5] = OPENMP_TASKWAIT,	       [6] = OPENMP_TASKWAIT,
		[7] = OPENMP_REDUCTION,	       [8] = OPENMP_IMPLICIT_BARRIER,
		[9] = OPENMP_IMPLICIT_BARRIER, [10] = OPENMP_IMPLICIT_BARRIER,
	};

	return kind < sizeof(states) / sizeof(*states) && states[kind] ? states[kind]
								       : OPENMP_BARRIER;
}

static void on_sync_wait(ompt_sync_region_t kind, ompt_scope_endpoint_t endpoint,
			 ompt_data_t *region, ompt_data_t *task, const void *code)
{
	if (endpoint == ompt_scope_begin)
		tell(OMP_STATE, HERE(on_sync_wait), 0, state_of_sync(kind));
	else
		tell(OMP_STATE, NULL, 0, OPENMP_WORK);
	PASS_ON(sync_region_wait, sync_region, kind, endpoint, region, task, code);
}

static enum openmp_state state_of_mutex(ompt_mutex_t kind)
{
	switch (kind) {
	case ompt_mutex_lock:
	case ompt_mutex_nest_lock:
		return OPENMP_LOCK_WAIT;
	case ompt_mutex_critical:
		return OPENMP_CRITICAL_WAIT;
	case ompt_mutex_ordered:
		return OPENMP_ORDERED_WAIT;
	case ompt_mutex_atomic:
		return OPENMP_ATOMIC_WAIT;
	default:
		return OPENMP_WORK;
	}
}

static void on_mutex_acquire(ompt_mutex_t kind, unsigned hint, unsigned method, ompt_wait_id_t id,
			     const void *code)
{
	PASS_ON(mutex_acquire, mutex_acquire, kind, hint, method, id, code);
	if (state_of_mutex(kind) != OPENMP_WORK)
		tell(OMP_STATE, HERE(on_mutex_acquire), 0, state_of_mutex(kind));
}

static void on_mutex_acquired(ompt_mutex_t kind, ompt_wait_id_t id, const void *code)
{
	tell(OMP_STATE, NULL, 0, OPENMP_WORK);
	PASS_ON(mutex_acquired, mutex, kind, id, code);
}

/* In place of the former, for a lock that the thread has already. */
static void on_nest_lock(ompt_scope_endpoint_t endpoint, ompt_wait_id_t id, const void *code)
{
	if (endpoint == ompt_scope_begin)
		tell(OMP_STATE, NULL, 0, OPENMP_WORK);
	PASS_ON(nest_lock, nest_lock, endpoint, id, code);
}

static int initialize(ompt_function_lookup_t lookup, int device, ompt_data_t *data)
{
	static const ompt_callback_t callbacks[OMPT_EVENT_LIMIT] = {
		[ompt_callback_thread_begin] = (ompt_callback_t)on_thread_begin,
		[ompt_callback_thread_end] = (ompt_callback_t)on_thread_exit,
		[ompt_callback_parallel_begin] = (ompt_callback_t)on_parallel_begin,
		[ompt_callback_parallel_end] = (ompt_callback_t)on_parallel_end,
		[ompt_callback_implicit_task] = (ompt_callback_t)on_implicit_task,
		[ompt_callback_task_create] = (ompt_callback_t)on_task_create,
		[ompt_callback_task_schedule] = (ompt_callback_t)on_task_schedule,
		[ompt_callback_sync_region_wait] = (ompt_callback_t)on_sync_wait,
		[ompt_callback_mutex_acquire] = (ompt_callback_t)on_mutex_acquire,
		[ompt_callback_mutex_acquired] = (ompt_callback_t)on_mutex_acquired,
		[ompt_callback_nest_lock] = (ompt_callback_t)on_nest_lock,
	};
	const ompt_set_callback_t set = (ompt_set_callback_t)lookup("ompt_set_callback");
	uint64_t taken = 0;

	(void)data;
	get_task_info = (ompt_get_task_info_t)lookup("ompt_get_task_info");
	for (unsigned event = 0; event < OMPT_EVENT_LIMIT; event++) {
		if (!callbacks[event])
			continue;
		if (set((ompt_callbacks_t)event, callbacks[event]) == ompt_set_always)
			taken |= UINT64_C(1) << event;
		else
			trace_warn("its OpenMP runtime does not report every event, so some waits "
				   "count as overhead");
	}
	is_active = true;
	tell(OMP_STARTED, NULL, 0, 0);
	guest_initialize(lookup, device, taken);
	return 1;
}

static void finalize(ompt_data_t *data)
{
	(void)data;
	guest_finalize();
}

static tool_starter start_tool;
static struct trace_hook hook = { .name = "ompt_start_tool", .wrapper = start_tool };

/* The next tool may in turn ask the one after it, which can be us again. */
static ompt_start_tool_result_t *start_tool(unsigned version, const char *runtime)
{
	static ompt_start_tool_result_t tool = { .initialize = initialize, .finalize = finalize };
	static TRACE_THREAD_LOCAL bool is_starting;
	ompt_start_tool_result_t *result = &tool;

	if (is_starting)
		return NULL;
	is_starting = true;

	tool_starter *next = hook.real ?: dlsym(RTLD_NEXT, hook.name);
	/* The runtime would start Archer, without which ThreadSanitizer raises false alarms. */
	const bool needs_archer = trace_find_symbol("__tsan_init", NULL);
	if (trace_is_on(TRACED_OPENMP) && needs_archer)
		trace_warn(
			"OpenMP is not profiled under ThreadSanitizer, which needs its own tool");
	if (trace_is_on(TRACED_OPENMP) && !needs_archer && !is_active)
		guest_find(next, version, runtime);
	else
		result = next ? next(version, runtime) : NULL;
	is_starting = false;
	return result;
}

/* For an OpenMP runtime that is loaded later. The hook is for one that is there already. */
EXPORTED tool_starter ompt_start_tool;
EXPORTED ompt_start_tool_result_t *ompt_start_tool(unsigned version, const char *runtime)
{
	return start_tool(version, runtime);
}

static const char *start(void)
{
	trace_hooks_install(&hook, 1);
	if (is_active)
		tell(OMP_STARTED, NULL, 0, 0);
	return NULL;
}

/* The callbacks stay, as the runtime would never ask for them again. */
static void stop(void)
{
	trace_hooks_remove(&hook, 1);
}

const struct traced_kind_ops openmp_ops = { .start = start, .stop = stop };
