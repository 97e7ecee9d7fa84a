#include "config.h"

#include "collector/runtime/trace/deadlock.h"

#include <errno.h>
#include <pthread.h>

#include "collector/runtime/trace/hooks.h"
#include "collector/runtime/trace/table.h"

#define TRIES(X) \
	X(pthread_mutex_trylock, LOCK_MODE_MUTEX) \
	X(mtx_trylock, LOCK_MODE_MUTEX) \
	X(pthread_rwlock_tryrdlock, LOCK_MODE_READ) \
	X(pthread_rwlock_trywrlock, LOCK_MODE_WRITE)

#define RENEWALS(X) \
	X(pthread_mutex_init, (void *lock, const void *attributes), (lock, attributes)) \
	X(pthread_rwlock_init, (void *lock, const void *attributes), (lock, attributes)) \
	X(pthread_mutex_destroy, (void *lock), (lock)) \
	X(pthread_rwlock_destroy, (void *lock), (lock))

#define NUMBER(name, ...) DEADLOCK_HOOK_##name,
enum {
	TRIES(NUMBER) RENEWALS(NUMBER) NUMBER(pthread_rwlock_unlock) DEADLOCK_HOOK_COUNT
};

static struct trace_hook hooks[DEADLOCK_HOOK_COUNT];
static TRACE_THREAD_LOCAL uint32_t sequence;

_Atomic bool deadlock_has_all_hooks;

void deadlock_tell(enum lock_record_type type, const struct trace_caller *caller,
		   enum lock_mode mode, const void *lock)
{
	const struct lock_step step = { (uintptr_t)lock, ++sequence, .mode = mode };

	trace_emit(TRACED_DEADLOCK, type, caller, &step, sizeof(step));
}

/* A word that glibc clears with the rest, and never reads; NULL if other processes may see it. */
static void *spare_word(enum lock_mode mode, void *lock)
{
	pthread_mutex_t *mutex = lock;
	pthread_rwlock_t *rwlock = lock;

	if (mode != LOCK_MODE_MUTEX)
		return rwlock->__data.__shared ? NULL : &rwlock->__data.__pad2;
	return mutex->__data.__kind & (MUTEX_ROBUST | MUTEX_SHARED) ? NULL
								    : &mutex->__data.__list.__prev;
}

/*
 * A std::mutex is made and destroyed without a call, so only a mark in it can tell it from the
 * next one at its address. The caller holds @lock. Returns whether it had no mark.
 */
static bool mark(enum lock_mode mode, void *lock)
{
	uint64_t *word = spare_word(mode, lock);

	return word && !__atomic_load_n(word, __ATOMIC_RELAXED) &&
	       __sync_bool_compare_and_swap(word, 0, 1);
}

void deadlock_tell_taken(const struct trace_caller *caller, enum lock_mode mode, void *lock,
			 bool could_give_up)
{
	const struct lock_step step = { (uintptr_t)lock, ++sequence, mode, could_give_up,
					mark(mode, lock) };

	trace_emit(TRACED_DEADLOCK, LOCK_RECORD_TAKEN, caller, &step, sizeof(step));
}

#define REAL(name) TRACE_REAL(hooks[DEADLOCK_HOOK_##name], traced_##name)

#define WRAP_TRY(name, mode) \
	static int traced_##name(void *lock) \
	{ \
		const int result = REAL(name)(lock); \
\
		if ((!result || result == EOWNERDEAD) && deadlock_is_traced()) \
			deadlock_tell_taken(&TRACE_CALLER(hooks[DEADLOCK_HOOK_##name].real), mode, \
					    lock, true); \
		return result; \
	}

// NOLINTBEGIN(bugprone-macro-parentheses): these arguments are lists in parentheses
#define WRAP_RENEWAL(name, parameters, arguments) \
	static int traced_##name parameters \
	{ \
		const int result = REAL(name) arguments; \
\
		if (!result && deadlock_is_traced()) \
			deadlock_tell(LOCK_RECORD_RENEWED, NULL, LOCK_MODE_MUTEX, lock); \
		return result; \
	}
// NOLINTEND(bugprone-macro-parentheses)

TRIES(WRAP_TRY)
RENEWALS(WRAP_RENEWAL)

static int traced_pthread_rwlock_unlock(void *lock)
{
	if (deadlock_is_traced())
		deadlock_tell(LOCK_RECORD_RELEASING, NULL, LOCK_MODE_WRITE, lock);
	return REAL(pthread_rwlock_unlock)(lock);
}

#define ROW(function, ...) { #function, .wrapper = (void *)traced_##function },

static struct trace_hook hooks[DEADLOCK_HOOK_COUNT] = { TRIES(ROW) RENEWALS(ROW)
								ROW(pthread_rwlock_unlock) };

static const char *start(void)
{
	const char *refusal = sync_ops.start();

	if (refusal)
		return refusal;
	trace_hooks_install(hooks, DEADLOCK_HOOK_COUNT);
	deadlock_has_all_hooks = true;
	return NULL;
}

static void stop(void)
{
	deadlock_has_all_hooks = false;
	trace_hooks_remove(hooks, DEADLOCK_HOOK_COUNT);
	sync_ops.stop();
}

const struct traced_kind_ops deadlock_ops = { .start = start, .stop = stop };
