/* SPDX-License-Identifier: MIT */
#include "config.h"

#include "collector/runtime/api/tha_interface.h"

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>

#ifdef HAVE_VALGRIND_HELGRIND_H
#include <valgrind/helgrind.h>
#else
#define RUNNING_ON_VALGRIND 0
#define VALGRIND_DISABLE_ERROR_REPORTING (void)0
#define VALGRIND_ENABLE_ERROR_REPORTING (void)0
#define ANNOTATE_HAPPENS_BEFORE(address) (void)0
#define ANNOTATE_HAPPENS_AFTER(address) (void)0
#endif

#define EXPORTED __attribute__((visibility("default")))
#define IN_SANITIZER __attribute__((weak)) void

/* NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming) */
IN_SANITIZER __tsan_acquire(void *address);
IN_SANITIZER __tsan_release(void *address);
IN_SANITIZER AnnotateIgnoreReadsBegin(const char *file, int line);
IN_SANITIZER AnnotateIgnoreReadsEnd(const char *file, int line);
/* NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming) */

enum {
	SLOT_BITS = 16,
	MOST_PROBES = 64,
	MOST_READ_LOCKS = 32,
};

/* ThreadSanitizer keeps an order at an address of the program's, which an id need not be. */
static struct slot {
	_Atomic uintptr_t id; /* inverted, so that 0 is free */
	uint64_t writers, readers;
} slots[1 << SLOT_BITS];

static __thread uintptr_t read_locks[MOST_READ_LOCKS];
static __thread size_t read_lock_count;

static bool is_watched(void)
{
	return __tsan_acquire || RUNNING_ON_VALGRIND;
}

/* In a full table ids share a slot, which can hide a race but never makes one up. */
static struct slot *slot_of(uintptr_t id)
{
	const size_t home = id * UINT64_C(0x9e3779b97f4a7c15) >> (64 - SLOT_BITS);

	for (size_t probe = 0; probe < MOST_PROBES; probe++) {
		struct slot *slot = &slots[(home + probe) % (1 << SLOT_BITS)];
		uintptr_t found = 0;

		if (atomic_compare_exchange_strong(&slot->id, &found, ~id) || found == ~id)
			return slot;
	}
	return &slots[home];
}

static void comes_after(void *address)
{
	if (__tsan_acquire)
		__tsan_acquire(address);
	ANNOTATE_HAPPENS_AFTER(address);
}

static void comes_before(void *address)
{
	if (__tsan_release)
		__tsan_release(address);
	ANNOTATE_HAPPENS_BEFORE(address);
}

/* ThreadSanitizer has one switch for reads and writes. */
static void look_away(void)
{
	if (AnnotateIgnoreReadsBegin)
		AnnotateIgnoreReadsBegin(__FILE__, __LINE__);
	VALGRIND_DISABLE_ERROR_REPORTING;
}

static void look_again(void)
{
	if (AnnotateIgnoreReadsEnd)
		AnnotateIgnoreReadsEnd(__FILE__, __LINE__);
	VALGRIND_ENABLE_ERROR_REPORTING;
}

static void have_acquired(uintptr_t id, bool is_shared)
{
	if (!is_watched())
		return;

	struct slot *slot = slot_of(id);
	comes_after(&slot->writers);
	if (!is_shared)
		comes_after(&slot->readers);
	else if (read_lock_count < MOST_READ_LOCKS)
		read_locks[read_lock_count++] = id;
	look_again();
}

static bool drop_read_lock(uintptr_t id)
{
	for (size_t i = 0; i < read_lock_count; i++) {
		if (read_locks[i] == id) {
			read_locks[i] = read_locks[--read_lock_count];
			return true;
		}
	}
	return false;
}

static void will_release(uintptr_t id)
{
	if (!is_watched())
		return;
	look_away();

	struct slot *slot = slot_of(id);
	comes_before(drop_read_lock(id) ? &slot->readers : &slot->writers);
}

#define DEFINE(name, body) \
	EXPORTED void tha_notify_##name(uintptr_t id) \
	{ \
		(void)id; \
		body; \
	}

DEFINE(acquire_lock, look_away())
DEFINE(lock_acquired, have_acquired(id, false))
DEFINE(acquire_writelock, look_away())
DEFINE(writelock_acquired, have_acquired(id, false))
DEFINE(acquire_readlock, look_away())
DEFINE(readlock_acquired, have_acquired(id, true))
DEFINE(release_lock, will_release(id))
DEFINE(lock_released, look_again())
DEFINE(sync_post_begin, will_release(id))
DEFINE(sync_post_end, look_again())
DEFINE(sync_wait_begin, look_away())
DEFINE(sync_wait_end, have_acquired(id, false))
