/* Wraps the calls that wait for other threads. One that need not wait costs a try and no more. */
#include "config.h"

#include <errno.h>
#include <linux/futex.h>
#include <pthread.h>
#include <semaphore.h>
#include <threads.h>

#include "collector/format/trace_sync.h"
#include "collector/runtime/kernel.h"
#include "collector/runtime/trace/deadlock.h"
#include "collector/runtime/trace/hooks.h"
#include "collector/runtime/trace/table.h"

_Static_assert((int)SYNC_MUTEX == LOCK_MODE_MUTEX && (int)SYNC_READ_LOCK == LOCK_MODE_READ &&
		       (int)SYNC_WRITE_LOCK == LOCK_MODE_WRITE,
	       "one wrapper serves both kinds");

#define OLD_CONDITIONS "GLIBC_2.2.5"

/* One way to wait for each type, with the arguments that say for how long. */
#define WAITS(X) \
	X(pthread_mutex_lock, SYNC_MUTEX, POSIX, true, (pthread_mutex_t * object), (object)) \
	X(pthread_mutex_timedlock, SYNC_MUTEX, POSIX, true, (pthread_mutex_t * object, UNTIL), \
	  (object, until)) \
	X(pthread_mutex_clocklock, SYNC_MUTEX, POSIX, is_valid(clock, until), \
	  (pthread_mutex_t * object, CLOCK_UNTIL), (object, clock, until)) \
	X(mtx_lock, SYNC_MUTEX, C11, true, (mtx_t * object), (object)) \
	X(mtx_timedlock, SYNC_MUTEX, C11, true, (mtx_t * object, UNTIL), (object, until)) \
	RWLOCK_WAITS(X, rdlock, SYNC_READ_LOCK) \
	RWLOCK_WAITS(X, wrlock, SYNC_WRITE_LOCK) \
	X(sem_wait, SYNC_SEMAPHORE, ERRNO, is_not_cancelled(), (sem_t * object), (object)) \
	X(sem_timedwait, SYNC_SEMAPHORE, ERRNO, \
	  is_valid(CLOCK_REALTIME, until) && is_not_cancelled(), (sem_t * object, UNTIL), \
	  (object, until)) \
	X(sem_clockwait, SYNC_SEMAPHORE, ERRNO, is_valid(clock, until), \
	  (sem_t * object, CLOCK_UNTIL), (object, clock, until)) \
	X(pthread_barrier_wait, SYNC_BARRIER, POSIX, false, (pthread_barrier_t * object), \
	  (object)) \
	X(pthread_join, SYNC_JOIN, POSIX, false, (pthread_t object, void **value), \
	  (object, value)) \
	X(pthread_timedjoin_np, SYNC_JOIN, POSIX, false, (pthread_t object, void **value, UNTIL), \
	  (object, value, until)) \
	X(pthread_clockjoin_np, SYNC_JOIN, POSIX, false, \
	  (pthread_t object, void **value, CLOCK_UNTIL), (object, value, clock, until)) \
	X(thrd_join, SYNC_JOIN, C11, false, (thrd_t object, int *value), (object, value))

#define RWLOCK_WAITS(X, mode, type) \
	X(pthread_rwlock_##mode, type, POSIX, true, (pthread_rwlock_t * object), (object)) \
	X(pthread_rwlock_timed##mode, type, POSIX, is_valid(CLOCK_REALTIME, until), \
	  (pthread_rwlock_t * object, UNTIL), (object, until)) \
	X(pthread_rwlock_clock##mode, type, POSIX, is_valid(clock, until), \
	  (pthread_rwlock_t * object, CLOCK_UNTIL), (object, clock, until))

#define CONDITIONS(X) \
	X(cond_wait, "pthread_cond_wait", NULL, POSIX, (CONDITION), (object, mutex)) \
	X(cond_timedwait, "pthread_cond_timedwait", NULL, POSIX, (CONDITION, UNTIL), \
	  (object, mutex, until)) \
	X(cond_clockwait, "pthread_cond_clockwait", NULL, POSIX, (CONDITION, CLOCK_UNTIL), \
	  (object, mutex, clock, until)) \
	X(old_cond_wait, "pthread_cond_wait", OLD_CONDITIONS, POSIX, (CONDITION), (object, mutex)) \
	X(old_cond_timedwait, "pthread_cond_timedwait", OLD_CONDITIONS, POSIX, (CONDITION, UNTIL), \
	  (object, mutex, until)) \
	X(cnd_wait, "cnd_wait", NULL, C11, (CONDITION), (object, mutex)) \
	X(cnd_timedwait, "cnd_timedwait", NULL, C11, (CONDITION, UNTIL), (object, mutex, until))

#define UNLOCKS(X) X(pthread_mutex_unlock) X(mtx_unlock)

#define UNTIL const struct timespec *until
#define CLOCK_UNTIL clockid_t clock, UNTIL
#define CONDITION void *object, void *mutex

#define NUMBER(name, ...) SYNC_HOOK_##name,
enum {
	WAITS(NUMBER) CONDITIONS(NUMBER) UNLOCKS(NUMBER) SYNC_HOOK_COUNT
};

static struct trace_hook hooks[SYNC_HOOK_COUNT];

/* How a function says what happened. */
enum convention {
	POSIX,
	ERRNO,
	C11,
};

/* A wait that begins in a pause may outlast it, so the agent is told of those too. */
static inline bool is_traced(void)
{
	return trace_is_on(TRACED_SYNC) && trace_parameter(TRACED_SYNC) != SYNC_TELL_NOTHING;
}

static inline bool tells_all(void)
{
	return trace_parameter(TRACED_SYNC) == SYNC_TELL_ALL && trace_is_recording(TRACED_SYNC);
}

/* Most functions refuse these even when the lock is free. */
static bool is_valid(clockid_t clock, UNTIL)
{
	return (clock == CLOCK_REALTIME || clock == CLOCK_MONOTONIC) && until &&
	       (uint64_t)until->tv_nsec < SECOND;
}

/* A wait for a semaphore is a cancellation point even when it need not wait. */
static bool is_not_cancelled(void)
{
	pthread_testcancel();
	return true;
}

static inline int peek(const int *word)
{
	return __atomic_load_n(word, __ATOMIC_ACQUIRE);
}

/* A try leaves a robust mutex that cannot be recovered locked for ever, so none is made there. */
static inline int try_mutex(pthread_mutex_t *mutex)
{
	if (mutex->__data.__kind & MUTEX_ROBUST &&
	    (peek(&mutex->__data.__lock) || peek(&mutex->__data.__owner) == MUTEX_NOT_RECOVERABLE))
		return EBUSY;
	return pthread_mutex_trylock(mutex);
}

static int try_semaphore(sem_t *semaphore)
{
	const int saved_errno = errno;
	const int result = sem_trywait(semaphore);

	errno = saved_errno;
	return result;
}

/* Whether the caller now has it, with *@ret as the result of its call. */
static inline bool take_at_once(enum sync_type type, void *object, int *ret)
{
	*ret = type == SYNC_MUTEX	 ? try_mutex(object)
	       : type == SYNC_READ_LOCK	 ? pthread_rwlock_tryrdlock(object)
	       : type == SYNC_WRITE_LOCK ? pthread_rwlock_trywrlock(object)
					 : try_semaphore(object);
	return !*ret || *ret == EOWNERDEAD;
}

static void begin_wait(const struct trace_caller *caller, enum sync_type type, const void *object,
		       const void *released)
{
	const int owner =
		type == SYNC_MUTEX ? peek(&((const pthread_mutex_t *)object)->__data.__owner) : 0;
	const struct sync_wait wait = { (uintptr_t)object, (uintptr_t)released, type,
					owner < MUTEX_NOT_RECOVERABLE ? owner : 0 };

	trace_emit(TRACED_SYNC, SYNC_RECORD_WAIT, caller, &wait, sizeof(wait));
}

static enum sync_result result_of(enum convention convention, int result)
{
	if (convention == C11)
		return result == thrd_success	 ? SYNC_GRANTED
		       : result == thrd_timedout ? SYNC_TIMED_OUT
						 : SYNC_FAILED;
	if (convention == ERRNO && result)
		result = errno;
	if (!result || result == EOWNERDEAD || result == PTHREAD_BARRIER_SERIAL_THREAD)
		return SYNC_GRANTED;
	return result == ETIMEDOUT ? SYNC_TIMED_OUT : SYNC_FAILED;
}

static void end_wait(const void *object, enum convention convention, int result)
{
	const struct sync_woken woken = { (uintptr_t)object, result_of(convention, result) };

	if (trace_is_on(TRACED_SYNC))
		trace_emit(TRACED_SYNC, SYNC_RECORD_WOKEN, NULL, &woken, sizeof(woken));
}

static void abandon_wait(void *object)
{
	const struct sync_woken woken = { (uintptr_t)object, SYNC_ABANDONED };

	if (trace_is_on(TRACED_SYNC))
		trace_emit(TRACED_SYNC, SYNC_RECORD_WOKEN, NULL, &woken, sizeof(woken));
}

/* The clean-up that glibc runs at cancellation and at longjmp, and that needs no unwinder. */
// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)
void _pthread_cleanup_push(struct _pthread_cleanup_buffer *buffer, void (*routine)(void *),
			   void *argument);
void _pthread_cleanup_pop(struct _pthread_cleanup_buffer *buffer, int runs);
// NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)

#define WATCHED(type, object, call) \
	({ \
		const bool may_be_cancelled = (type) == SYNC_CONDITION || \
					      (type) == SYNC_SEMAPHORE || (type) == SYNC_JOIN; \
		struct _pthread_cleanup_buffer cleanup; \
\
		if (may_be_cancelled) \
			_pthread_cleanup_push(&cleanup, abandon_wait, (void *)(object)); \
		const int outcome = call; \
		if (may_be_cancelled) \
			_pthread_cleanup_pop(&cleanup, false); \
		outcome; \
	})

static inline bool would_wake_others(const pthread_mutex_t *mutex)
{
	const unsigned word = (unsigned)peek(&mutex->__data.__lock);

	if (mutex->__data.__kind & (MUTEX_ROBUST | MUTEX_INHERITS_PRIORITY)
		    ? !(word & FUTEX_WAITERS)
		    : (word & MUTEX_STATE_MASK) <= 1)
		return false;
	return mutex->__data.__count <= 1;
}

#define REAL(name) TRACE_REAL(hooks[SYNC_HOOK_##name], traced_##name)
#define CALLER(name) TRACE_CALLER(hooks[SYNC_HOOK_##name].real)

/* Whether a function has a time limit, by its name. */
#define IS_TIMED(name) (__builtin_strstr(#name, "timed") || __builtin_strstr(#name, "clock"))

// NOLINTBEGIN(bugprone-macro-parentheses): these arguments are lists in parentheses
#define WRAP_WAIT(name, type, convention, may_try, parameters, arguments) \
	static int traced_##name parameters \
	{ \
		const bool is_timing = is_traced(); \
		const bool is_ordering = (type) <= SYNC_WRITE_LOCK && deadlock_is_traced(); \
		const enum lock_mode mode = (enum lock_mode)(type); \
		int result; \
\
		if (!is_timing && !is_ordering) \
			return REAL(name) arguments; \
		if ((is_timing && tells_all()) || !(may_try) || \
		    !take_at_once(type, (void *)object, &result)) { \
			if (is_ordering && !IS_TIMED(name)) \
				deadlock_tell(LOCK_RECORD_WANTED, &CALLER(name), mode, \
					      (void *)object); \
			if (is_timing) \
				begin_wait(&CALLER(name), type, (void *)object, NULL); \
			result = WATCHED(type, object, REAL(name) arguments); \
			if (is_timing) \
				end_wait((void *)object, convention, result); \
		} \
		if (is_ordering && result_of(convention, result) == SYNC_GRANTED) \
			deadlock_tell_taken(&CALLER(name), mode, (void *)object, IS_TIMED(name)); \
		else if (is_ordering) \
			deadlock_tell(LOCK_RECORD_REFUSED, NULL, mode, (void *)object); \
		return result; \
	}

/* Even a timed one takes its mutex back without a limit. */
#define WRAP_CONDITION(name, symbol, version, convention, parameters, arguments) \
	static int traced_##name parameters \
	{ \
		const bool is_timing = is_traced(), is_ordering = deadlock_is_traced(); \
\
		if (!is_timing && !is_ordering) \
			return REAL(name) arguments; \
		if (is_ordering) \
			deadlock_tell(LOCK_RECORD_LENDING, NULL, LOCK_MODE_MUTEX, mutex); \
		if (is_timing) \
			begin_wait(&CALLER(name), SYNC_CONDITION, object, mutex); \
		const int result = WATCHED(SYNC_CONDITION, object, REAL(name) arguments); \
		if (is_timing) \
			end_wait(object, convention, result); \
		if (is_ordering && result != EPERM && result != ENOTRECOVERABLE) \
			deadlock_tell_taken(&CALLER(name), LOCK_MODE_MUTEX, mutex, false); \
		return result; \
	}
// NOLINTEND(bugprone-macro-parentheses)

/* The mutex may be freed as soon as it is released. */
#define WRAP_UNLOCK(name) \
	static int traced_##name(void *mutex) \
	{ \
		if (deadlock_is_traced()) \
			deadlock_tell(LOCK_RECORD_RELEASING, NULL, LOCK_MODE_MUTEX, mutex); \
		if (!would_wake_others(mutex) || !is_traced()) \
			return REAL(name)(mutex); \
		const uint64_t address = (uintptr_t)mutex; \
		trace_emit(TRACED_SYNC, SYNC_RECORD_RELEASING, NULL, &address, sizeof(address)); \
		const int result = REAL(name)(mutex); \
		if (!result) \
			trace_emit(TRACED_SYNC, SYNC_RECORD_RELEASED, &CALLER(name), &address, 0); \
		return result; \
	}

WAITS(WRAP_WAIT)
CONDITIONS(WRAP_CONDITION)
UNLOCKS(WRAP_UNLOCK)

#define ROW(function, ...) { #function, .wrapper = (void *)traced_##function },
#define VERSIONED_ROW(function, symbol, version, ...) \
	{ symbol, version, .wrapper = (void *)traced_##function },

static struct trace_hook hooks[SYNC_HOOK_COUNT] = { WAITS(ROW) CONDITIONS(VERSIONED_ROW)
							    UNLOCKS(ROW) };

/* Deadlock detection needs them too. */
static unsigned users;

static const char *start(void)
{
	if (!users++)
		trace_hooks_install(hooks, SYNC_HOOK_COUNT);
	return NULL;
}

static void stop(void)
{
	if (!--users)
		trace_hooks_remove(hooks, SYNC_HOOK_COUNT);
}

const struct traced_kind_ops sync_ops = { .start = start, .stop = stop };
