/*
 * The functions that heap tracing wraps, each with its shape: which arguments mean what. All take
 * at most three integers or pointers, so one signature can pass on whatever follows those.
 */
#pragma once

#define HEAP_C_FUNCTIONS(X) \
	X(malloc, allocate) \
	X(calloc, allocate_array) \
	X(realloc, resize) \
	X(reallocarray, resize_array) \
	X(free, release) \
	X(free_sized, release) \
	X(free_aligned_sized, release) \
	X(aligned_alloc, allocate_aligned) \
	X(memalign, allocate_aligned) \
	X(posix_memalign, allocate_through) \
	X(valloc, allocate) \
	X(pvalloc, allocate) \
	X(__libc_malloc, allocate) \
	X(__libc_calloc, allocate_array) \
	X(__libc_realloc, resize) \
	X(__libc_memalign, allocate_aligned) \
	X(__libc_free, release) \
	X(mallocx, allocate) \
	X(rallocx, resize) \
	X(dallocx, release) \
	X(sdallocx, release) \
	X(tc_malloc, allocate) \
	X(tc_calloc, allocate_array) \
	X(tc_realloc, resize) \
	X(tc_memalign, allocate_aligned) \
	X(tc_posix_memalign, allocate_through) \
	X(tc_free, release) \
	X(tc_free_sized, release)

/* Every form of new, new[], delete and delete[]. */
#define HEAP_OPERATORS(X) \
	X(_Znwm, construct) \
	X(_Znam, construct) \
	X(_ZnwmRKSt9nothrow_t, construct) \
	X(_ZnamRKSt9nothrow_t, construct) \
	X(_ZnwmSt11align_val_t, construct) \
	X(_ZnamSt11align_val_t, construct) \
	X(_ZnwmSt11align_val_tRKSt9nothrow_t, construct) \
	X(_ZnamSt11align_val_tRKSt9nothrow_t, construct) \
	X(_ZdlPv, release) \
	X(_ZdaPv, release) \
	X(_ZdlPvm, release) \
	X(_ZdaPvm, release) \
	X(_ZdlPvRKSt9nothrow_t, release) \
	X(_ZdaPvRKSt9nothrow_t, release) \
	X(_ZdlPvSt11align_val_t, release) \
	X(_ZdaPvSt11align_val_t, release) \
	X(_ZdlPvmSt11align_val_t, release) \
	X(_ZdaPvmSt11align_val_t, release) \
	X(_ZdlPvSt11align_val_tRKSt9nothrow_t, release) \
	X(_ZdaPvSt11align_val_tRKSt9nothrow_t, release) \
	X(__cxa_allocate_exception, prepare_throw)
