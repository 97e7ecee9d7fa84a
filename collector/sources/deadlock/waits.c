#include "config.h"

#include "collector/sources/deadlock/waits.h"

#include <linux/futex.h>
#include <pthread.h>
#include <sys/syscall.h>

#include "collector/format/trace_deadlock.h"
#include "collector/sources/access.h"
#include "collector/sources/stacks.h"
#include "collector/sources/states/blocked.h"

enum {
	MAX_TID = 1 << 22,
	MAX_USERS = 1 << 14, /* below the upper half of a pointer to a stack or a library */
	LOCK_PI2 = 13,	     /* older headers lack it */
	MUTEX_CONTENDED = 2,
	KNOWN_KINDS = MUTEX_TYPE_MASK | MUTEX_ROBUST | MUTEX_INHERITS_PRIORITY |
		      MUTEX_PROTECTS_PRIORITY | MUTEX_SHARED | MUTEX_ELISION_MASK,

	/* A read-write lock, since glibc 2.25. */
	RWLOCK_WRITE_PHASE = 1,
	RWLOCK_WRITER_FIRST = 2, /* a writer holds it, or is the next to */
	RWLOCK_READERS_WAIT = 4,
	RWLOCK_READER_SHIFT = 3,
	RWLOCK_FUTEX_SET = 1,
	RWLOCK_FUTEX_USED = 2,
};

struct futex_call {
	uint64_t address;
	int command;
	uint32_t value;
	bool is_private;
};

static bool read_all(struct thread *thread, uint64_t address, void *out, size_t size)
{
	return access_read_memory(thread->process, address, out, size) == size;
}

static bool read_mutex(struct thread *thread, uint64_t address, struct __pthread_mutex_s *ret)
{
	return read_all(thread, address, ret, sizeof(*ret)) && !(ret->__kind & ~KNOWN_KINDS) &&
	       ret->__nusers - 1 < MAX_USERS && ret->__owner > 0 && ret->__owner <= MAX_TID;
}

static struct lock_wait wait_for_mutex(uint64_t address, const struct __pthread_mutex_s *mutex)
{
	return (struct lock_wait){ true, address, LOCK_MODE_MUTEX, mutex->__owner,
				   /* glibc marks every robust one as shared. */
				   mutex->__kind & MUTEX_SHARED };
}

/* Other code waits on futexes too, so all that glibc would have left there has to fit. */
static bool is_for_mutex(struct thread *thread, const struct futex_call *call,
			 struct lock_wait *ret)
{
	const bool inherits = call->command == FUTEX_LOCK_PI || call->command == LOCK_PI2;
	struct __pthread_mutex_s mutex;

	if (call->command == FUTEX_WAIT_BITSET || !read_mutex(thread, call->address, &mutex) ||
	    inherits != !!(mutex.__kind & MUTEX_INHERITS_PRIORITY) ||
	    (!inherits && (uint32_t)mutex.__lock != call->value))
		return false;
	if (mutex.__kind & (MUTEX_ROBUST | MUTEX_INHERITS_PRIORITY)
		    ? (mutex.__lock & FUTEX_TID_MASK) != mutex.__owner
		    : (mutex.__lock & MUTEX_STATE_MASK) != MUTEX_CONTENDED ||
			      mutex.__count > MAX_TID)
		return false;
	*ret = wait_for_mutex(call->address, &mutex);
	return true;
}

/* If the kernel refuses one that inherits priority as a deadlock, glibc sleeps somewhere else. */
static bool is_for_refused_mutex(struct thread *thread, const struct futex_call *call,
				 const struct lock_use *told, struct lock_wait *ret)
{
	struct __pthread_mutex_s mutex;

	if (!told || told->mode != LOCK_MODE_MUTEX || call->value ||
	    !read_mutex(thread, told->object, &mutex) || !(mutex.__kind & MUTEX_INHERITS_PRIORITY))
		return false;
	*ret = wait_for_mutex(told->object, &mutex);
	return true;
}

/* Whether the futex is the word at @offset of a read-write lock that is taken. */
static bool is_for_rwlock(struct thread *thread, const struct futex_call *call, size_t offset,
			  struct lock_wait *ret)
{
	struct __pthread_rwlock_arch_t lock;
	uint32_t value;

	if (!read_all(thread, call->address - offset, &lock, sizeof(lock)))
		return false;
	memcpy(&value, (const char *)&lock + offset, sizeof(value));

	const bool is_written = lock.__readers & RWLOCK_WRITE_PHASE;
	if (value != call->value || !(lock.__readers & RWLOCK_WRITER_FIRST) || lock.__pad3 ||
	    lock.__pad4 || lock.__pad2 > 1 ||
	    lock.__flags > PTHREAD_RWLOCK_PREFER_WRITER_NONRECURSIVE_NP ||
	    lock.__shared != !call->is_private ||
	    (lock.__writers_futex & ~RWLOCK_FUTEX_USED) != RWLOCK_FUTEX_SET ||
	    (lock.__wrphase_futex & ~RWLOCK_FUTEX_USED) != is_written ||
	    (is_written ? lock.__cur_writer <= 0 || lock.__cur_writer > MAX_TID
			: lock.__cur_writer || !(lock.__readers >> RWLOCK_READER_SHIFT)) ||
	    !(value & (offset ? RWLOCK_FUTEX_USED : RWLOCK_READERS_WAIT)))
		return false;

	const bool reads =
		!offset || (is_written && offset == offsetof(__typeof__(lock), __wrphase_futex));
	*ret = (struct lock_wait){ true, call->address - offset,
				   reads ? LOCK_MODE_READ : LOCK_MODE_WRITE, lock.__cur_writer,
				   lock.__shared };
	return true;
}

/* The word holds the other's tid until the kernel clears it. It lies in a thread's descriptor. */
static bool is_for_join(struct thread *thread, const struct futex_call *call, struct lock_wait *ret)
{
	const uint64_t offset_of_tid = 0x2d0, descriptor = call->address - offset_of_tid;
	uint64_t self;

	if (call->is_private || !call->value || call->value > MAX_TID ||
	    !read_all(thread, descriptor, &self, sizeof(self)) || self != descriptor)
		return false;
	*ret = (struct lock_wait){ true, descriptor, LOCK_MODE_JOIN, (pid_t)call->value, false };
	return true;
}

static void identify(struct thread *thread, const struct futex_call *call,
		     const struct lock_use *told, struct lock_wait *ret)
{
	static const size_t rwlock_futexes[] = {
		offsetof(pthread_rwlock_t, __data.__wrphase_futex),
		offsetof(pthread_rwlock_t, __data.__writers_futex),
		offsetof(pthread_rwlock_t, __data.__readers),
	};

	if (is_for_mutex(thread, call, ret) || is_for_refused_mutex(thread, call, told, ret) ||
	    is_for_join(thread, call, ret) || call->value < RWLOCK_FUTEX_USED)
		return;
	for (size_t i = 0; i < ARRAY_SIZE(rwlock_futexes); i++)
		if (is_for_rwlock(thread, call, rwlock_futexes[i], ret))
			return;
}

bool waits_read(struct thread *thread, const struct lock_use *told, struct lock_wait *ret)
{
	struct waiting_call call;

	*ret = (struct lock_wait){ 0 };
	if (!blocked_read_call(thread, &call))
		return errno != EPERM && errno != EACCES;

	const struct futex_call futex = { call.words[0], (int)call.words[1] & FUTEX_CMD_MASK,
					  (uint32_t)call.words[2],
					  call.words[1] & FUTEX_PRIVATE_FLAG };
	const uint64_t timeout = call.words[3];
	ret->is_endless = call.number == SYS_futex && !timeout &&
			  (futex.command == FUTEX_WAIT || futex.command == FUTEX_WAIT_BITSET ||
			   futex.command == FUTEX_LOCK_PI || futex.command == LOCK_PI2);
	if (ret->is_endless)
		identify(thread, &futex, told, ret);
	return true;
}

stack_id waits_stack(struct thread *thread)
{
	struct unwind_input input = { .read_memory = access_read_memory,
				      .context = thread->process };
	struct waiting_call call;

	if (!blocked_read_call(thread, &call))
		return EMPTY_STACK;
	registers_from_syscall(call.words, &input.registers);
	return stacks_capture_call(thread->process, &input).id;
}
