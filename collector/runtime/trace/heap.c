#include "config.h"

#include "collector/runtime/trace/heap.h"

#include <link.h>
#include <string.h>
#include <sys/mman.h>

#include "collector/format/trace_heap.h"
#include "collector/runtime/trace/heap_functions.h"
#include "collector/runtime/trace/hooks.h"

#define INLINE static inline __attribute__((always_inline))
#define HOOK_NUMBER(name, shape) HOOK_##name,

enum heap_hook {
	HOOK_mmap,
	HOOK_mmap64,
	HOOK_munmap,
	HOOK_mremap,
	HOOK_xallocx,
	HEAP_C_FUNCTIONS(HOOK_NUMBER) HEAP_OPERATORS(HOOK_NUMBER) HOOK_COUNT,
	FIRST_OPERATOR = HOOK__Znwm,
};

struct code_range {
	uint64_t start, size;
};

typedef uint64_t heap_function(uint64_t, uint64_t, uint64_t);

struct call {
	enum heap_hook hook;
	struct trace_caller caller;
	uint64_t a, b, c; /* the arguments */
};

/* The outermost wrapped call that a thread is in. */
struct held_call {
	struct trace_guard guard;
	enum heap_hook hook;
	uint64_t fp, size; /* of an operator new */
};

extern void *__libc_stack_end;

static struct trace_hook hooks[HOOK_COUNT];
static size_t installed;
static enum heap_start beginning;
/* Other threads run meanwhile. With `free` hooked and `malloc` not yet, they would free twice. */
static _Atomic bool is_installing;
static struct code_range homes[HOOK_COUNT]; /* the object of each real function */
static struct code_range our_code, libc_code;
static _Atomic uint64_t losses, losses_told;
static TRACE_THREAD_LOCAL struct held_call held, interrupted_new;
static TRACE_THREAD_LOCAL uint64_t failed_news; /* counts those that a nested call has told of */

static bool contains(const struct code_range *range, uint64_t address)
{
	return address - range->start < range->size;
}

/* The agent must hear of a loss before any record that could be about the same block. */
static __attribute__((noinline)) bool tell_losses(void)
{
	const uint64_t count = losses, untold = count - losses_told;
	const bool is_told = trace_emit(TRACED_HEAP, HEAP_CALL_LOSS, NULL, &untold, sizeof(untold));

	if (is_told)
		losses_told = count;
	return is_told;
}

/* During a pause the agent still follows the blocks, but needs no stacks. */
INLINE void tell(enum heap_call type, const struct trace_caller *caller, struct heap_call_body body)
{
	if (is_installing)
		return;
	if ((losses != losses_told && !tell_losses()) ||
	    !trace_emit(TRACED_HEAP, type, trace_control->is_paused ? NULL : caller, &body,
			heap_call_size(type)))
		losses++;
}

INLINE uint64_t call_real(const struct call *call)
{
	return ((heap_function *)hooks[call->hook].real)(call->a, call->b, call->c);
}

static bool is_new(enum heap_hook hook)
{
	return hook >= FIRST_OPERATOR && hook < HOOK__ZdlPv;
}

/*
 * Whether the held call makes this one to do its job; a tail call seems to come from us. What a
 * new-handler or libc does meanwhile are calls in their own right.
 */
static __attribute__((noinline)) bool is_inner(uint64_t pc)
{
	if (contains(&our_code, pc) || contains(&homes[held.hook], pc) ||
	    contains(&homes[HOOK_malloc], pc))
		return true;
	if (is_new(held.hook))
		interrupted_new = held;
	return false;
}

/* Whether the call is to be told of. If so, trace_leave follows. */
INLINE bool enter(const struct call *call)
{
	if (!trace_is_on(TRACED_HEAP) ||
	    (trace_is_nested(&held.guard, &call->caller) && is_inner(call->caller.pc)))
		return false;
	held.guard = (struct trace_guard){ call->caller.sp, call->caller.pc };
	held.hook = call->hook;
	return true;
}

/* An operator new that fails may never return, so it is told of from inside, and let go. */
static __attribute__((noinline)) void fail_new(struct held_call *call,
					       const struct trace_caller *inner)
{
	if (!trace_is_on(TRACED_HEAP) || !trace_is_nested(&call->guard, inner) ||
	    !is_new(call->hook))
		return;
	const struct trace_caller caller = { call->guard.pc, call->guard.sp, call->fp,
					     hooks[call->hook].real };

	tell(HEAP_CALL_ALLOCATED, &caller, (struct heap_call_body){ .size = call->size });
	failed_news++;
	trace_leave(&call->guard);
}

INLINE uint64_t allocated(const struct call *call, uint64_t block, uint64_t size)
{
	trace_leave(&held.guard);
	if (block || size)
		tell(HEAP_CALL_ALLOCATED, &call->caller,
		     (struct heap_call_body){ .address = block, .size = size });
	return block;
}

INLINE uint64_t allocate_bytes(const struct call *call, uint64_t size)
{
	if (enter(call))
		return allocated(call, call_real(call), size);
	const uint64_t block = call_real(call);

	if (!block)
		fail_new(&held, &call->caller);
	return block;
}

static uint64_t product(uint64_t count, uint64_t size)
{
	uint64_t bytes;

	return __builtin_mul_overflow(count, size, &bytes) ? UINT64_MAX : bytes;
}

INLINE uint64_t allocate(const struct call *call)
{
	return allocate_bytes(call, call->a);
}

INLINE uint64_t allocate_aligned(const struct call *call)
{
	return allocate_bytes(call, call->b);
}

INLINE uint64_t allocate_array(const struct call *call)
{
	return allocate_bytes(call, product(call->a, call->b));
}

INLINE uint64_t allocate_through(const struct call *call)
{
	const bool is_outermost = enter(call);
	const uint64_t result = call_real(call);

	if (is_outermost)
		allocated(call, (int)result ? 0 : *(const uint64_t *)call->a, call->c);
	else if ((int)result)
		fail_new(&held, &call->caller);
	return result;
}

/*
 * Once the malloc under an operator new has failed, its further tries are told of as they are.
 * An allocator's own operator new tries again without any call that we see.
 */
INLINE uint64_t construct(const struct call *call)
{
	if (!enter(call))
		return call_real(call);
	held.fp = call->caller.fp;
	held.size = call->a;

	const uint64_t failures = failed_news, block = call_real(call);
	trace_leave(&interrupted_new.guard);
	if (failed_news == failures ||
	    (block && homes[call->hook].start == homes[HOOK_malloc].start))
		return allocated(call, block, call->a);
	return block;
}

INLINE uint64_t prepare_throw(const struct call *call)
{
	fail_new(&held, &call->caller);
	fail_new(&interrupted_new, &call->caller);
	return call_real(call);
}

/* Another thread's stack may lie in the heap, but the one that the kernel made does not. */
INLINE bool is_on_main_stack(const struct call *call)
{
	const uint64_t depth = (uint64_t)__libc_stack_end - call->caller.sp;

	return depth < 8 << 20 && call->a - call->caller.sp < depth;
}

INLINE uint64_t release(const struct call *call)
{
	if (!call->a || !enter(call))
		return call_real(call);
	const struct heap_call_body body = { .address = call->a };

	if (is_on_main_stack(call))
		tell(HEAP_CALL_FREEING_STACK, &call->caller, body);
	else
		tell(HEAP_CALL_FREEING, &call->caller, body);
	call_real(call);
	trace_leave(&held.guard);
	return 0;
}

INLINE uint64_t resize_bytes(const struct call *call, uint64_t size)
{
	if (!enter(call))
		return call_real(call);
	if (call->a)
		tell(HEAP_CALL_RESIZING, &call->caller,
		     (struct heap_call_body){ .address = call->a });

	const uint64_t block = call_real(call);
	trace_leave(&held.guard);
	tell(HEAP_CALL_RESIZED, &call->caller, (struct heap_call_body){ block, size, call->a });
	return block;
}

INLINE uint64_t resize(const struct call *call)
{
	return resize_bytes(call, call->b);
}

INLINE uint64_t resize_array(const struct call *call)
{
	return resize_bytes(call, product(call->b, call->c));
}

/* xallocx has a fourth argument. It returns the size that the block has now. */
static uint64_t traced_xallocx(uint64_t block, uint64_t size, uint64_t extra, uint64_t flags)
{
	const struct trace_caller caller = TRACE_CALLER(hooks[HOOK_xallocx].real);
	const uint64_t result =
		TRACE_REAL(hooks[HOOK_xallocx], traced_xallocx)(block, size, extra, flags);

	if (result >= size && trace_is_on(TRACED_HEAP)) {
		tell(HEAP_CALL_RESIZING, &caller, (struct heap_call_body){ .address = block });
		tell(HEAP_CALL_RESIZED, &caller, (struct heap_call_body){ block, size, block });
	}
	return result;
}

#define WRAPPER(name, shape) \
	static uint64_t traced_##name(uint64_t a, uint64_t b, uint64_t c) \
	{ \
		return shape(&(const struct call){ \
			HOOK_##name, TRACE_CALLER(hooks[HOOK_##name].real), a, b, c }); \
	}

HEAP_C_FUNCTIONS(WRAPPER)
HEAP_OPERATORS(WRAPPER)

/* What the allocator maps holds the blocks, and would count twice. glibc's calls never get here. */
static bool wants_mapping(const struct trace_caller *caller)
{
	return trace_is_on(TRACED_HEAP) && !contains(&our_code, caller->pc) &&
	       (!contains(&homes[HOOK_malloc], caller->pc) || contains(&libc_code, caller->pc));
}

static void tell_pages(enum heap_call type, const struct trace_caller *caller, const void *start,
		       size_t size, uint64_t began)
{
	if (size && wants_mapping(caller))
		tell(type, caller,
		     (struct heap_call_body){ (uint64_t)start, (size + 4095) & ~(size_t)4095,
					      began });
}

#define MMAP_WRAPPER(name) \
	static void *traced_##name(void *hint, size_t size, int protection, int flags, int fd, \
				   off_t offset) \
	{ \
		void *start = TRACE_REAL(hooks[HOOK_##name], mmap)(hint, size, protection, flags, \
								   fd, offset); \
\
		if (start != MAP_FAILED) \
			tell_pages(HEAP_CALL_MAPPED, &TRACE_CALLER(hooks[HOOK_##name].real), \
				   start, size, 0); \
		return start; \
	}

MMAP_WRAPPER(mmap)
MMAP_WRAPPER(mmap64)

static int traced_munmap(void *start, size_t size)
{
	const uint64_t began = trace_now();
	const int result = TRACE_REAL(hooks[HOOK_munmap], munmap)(start, size);

	if (!result)
		tell_pages(HEAP_CALL_UNMAPPED, &TRACE_CALLER(hooks[HOOK_munmap].real), start, size,
			   began);
	return result;
}

static void *traced_mremap(void *old, size_t old_size, size_t size, int flags, void *place)
{
	const struct trace_caller caller = TRACE_CALLER(hooks[HOOK_mremap].real);
	const uint64_t began = trace_now();
	void *start = TRACE_REAL(hooks[HOOK_mremap], mremap)(old, old_size, size, flags, place);

	if (start == MAP_FAILED)
		return start;
	if (!(flags & MREMAP_DONTUNMAP))
		tell_pages(HEAP_CALL_UNMAPPED, &caller, old, old_size, began);
	tell_pages(HEAP_CALL_MAPPED, &caller, start, size, 0);
	return start;
}

#define HOOK_ROW(function, shape) \
	[HOOK_##function] = { .name = #function, .wrapper = (void *)traced_##function },

static struct trace_hook hooks[HOOK_COUNT] = { HOOK_ROW(mmap, ) HOOK_ROW(mmap64, ) HOOK_ROW(
	munmap, ) HOOK_ROW(mremap, ) HOOK_ROW(xallocx, ) HEAP_C_FUNCTIONS(HOOK_ROW)
						       HEAP_OPERATORS(HOOK_ROW) };

static int find_homes(struct dl_phdr_info *info, size_t size, void *unused)
{
	(void)size;
	(void)unused;
	for (size_t i = 0; i < info->dlpi_phnum; i++) {
		const ElfW(Phdr) *header = &info->dlpi_phdr[i];
		const struct code_range range = { info->dlpi_addr + header->p_vaddr,
						  header->p_memsz };

		if (header->p_type != PT_LOAD || !(header->p_flags & PF_X))
			continue;
		if (contains(&range, (uint64_t)find_homes))
			our_code = range;
		if (strstr(info->dlpi_name, "/libc.so"))
			libc_code = range;
		for (size_t hook = 0; hook < HOOK_COUNT; hook++)
			if (contains(&range, (uint64_t)hooks[hook].real))
				homes[hook] = range;
	}
	return 0;
}

/* Replaced operators may do anything. They are left alone, and we see the malloc under them. */
static bool has_standard_operators(void)
{
	for (size_t i = FIRST_OPERATOR; i < HOOK_COUNT; i++)
		if (hooks[i].real && homes[i].start != homes[HOOK_malloc].start &&
		    !strstr(hooks[i].file, "/libstdc++.so") && !strstr(hooks[i].file, "/libc++"))
			return false;
	return true;
}

static const char *start(void)
{
	trace_hooks_resolve(hooks, HOOK_COUNT);
	if (!hooks[HOOK_malloc].real || !hooks[HOOK_malloc].file[0])
		return "it " HEAP_BUILT_IN;
	dl_iterate_phdr(find_homes, NULL);
	installed = has_standard_operators() ? HOOK_COUNT : FIRST_OPERATOR;
	beginning = trace_is_before_libc() ? HEAP_START_FIRST : HEAP_START_LATE;
	tell(HEAP_CALL_START, NULL, (struct heap_call_body){ .address = beginning });
	is_installing = true;
	trace_hooks_install(hooks, installed);
	is_installing = false;
	return NULL;
}

static void stop(void)
{
	trace_hooks_remove(hooks, installed);
}

static void forked(void)
{
	if (beginning == HEAP_START_FIRST)
		beginning = HEAP_START_FORKED;
	tell(HEAP_CALL_START, NULL, (struct heap_call_body){ .address = beginning });
}

const struct traced_kind_ops traced_heap = { start, stop, forked };
