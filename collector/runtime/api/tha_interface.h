/*
 * SPDX-License-Identifier: MIT
 *
 * Tells a race detector of a program's own locks and hand-offs. Link with -ltha. Without a detector
 * the calls do nothing. An id is any number that stands for the lock or the event, such as its
 * address.
 *
 * Put the first call of each pair just before the operation and the second just after it. Accesses
 * between the two are not checked.
 */
#ifndef THA_INTERFACE_H
#define THA_INTERFACE_H

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

void tha_notify_acquire_lock(uintptr_t id);
void tha_notify_lock_acquired(uintptr_t id);

void tha_notify_acquire_writelock(uintptr_t id);
void tha_notify_writelock_acquired(uintptr_t id);

void tha_notify_acquire_readlock(uintptr_t id);
void tha_notify_readlock_acquired(uintptr_t id);

/* For all three sorts. */
void tha_notify_release_lock(uintptr_t id);
void tha_notify_lock_released(uintptr_t id);

/* What a thread did before a post comes before what another does after a wait with that id. */
void tha_notify_sync_post_begin(uintptr_t id);
void tha_notify_sync_post_end(uintptr_t id);

void tha_notify_sync_wait_begin(uintptr_t id);
void tha_notify_sync_wait_end(uintptr_t id);

#ifdef __cplusplus
}
#endif

#endif
