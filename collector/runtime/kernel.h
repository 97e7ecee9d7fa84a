/*
 * System calls without libc: errno stays as it is, no other library's wrapper runs, and a
 * breakpoint in libc is never hit from our signal handler. A failure is a negative errno.
 */
#pragma once

#include <stdint.h>
#include <sys/syscall.h>
#include <sys/types.h>
#include <time.h>

#define EXPORTED __attribute__((visibility("default")))
#define MILLISECOND UINT64_C(1000000)
#define SECOND UINT64_C(1000000000)

#define KERNEL(name, ...) KERNEL_CALL(SYS_##name, ##__VA_ARGS__, 0, 0, 0, 0, 0, 0, 0)
#define KERNEL_CALL(number, a, b, c, d, e, f, ...) \
	kernel_call(number, (long)(a), (long)(b), (long)(c), (long)(d), (long)(e), (long)(f))

static inline long kernel_call(long number, long a, long b, long c, long d, long e, long f)
{
	register long r10 __asm__("r10") = d, r8 __asm__("r8") = e, r9 __asm__("r9") = f;

	__asm__ volatile("syscall"
			 : "+a"(number)
			 : "D"(a), "S"(b), "d"(c), "r"(r10), "r"(r8), "r"(r9)
			 : "rcx", "r11", "memory");
	return number;
}

static inline void copy_bytes(void *to, const void *from, size_t size)
{
	__asm__ volatile("rep movsb" : "+D"(to), "+S"(from), "+c"(size) : : "memory");
}

static inline pid_t kernel_pid(void)
{
	return (pid_t)KERNEL(getpid);
}

static inline pid_t kernel_tid(void)
{
	return (pid_t)KERNEL(gettid);
}

static inline uint64_t kernel_clock(clockid_t clock)
{
	struct timespec now = { 0 };

	KERNEL(clock_gettime, clock, &now);
	return (uint64_t)now.tv_sec * SECOND + (uint64_t)now.tv_nsec;
}

enum thread_clock {
	THREAD_TICKS = 4, /* user and system time, as the kernel's tick samples them */
	THREAD_USER_TICKS = 5,
	THREAD_EXACT = 6,
};

/* The kernel's encoding of a clock id. @tid 0 is the caller. */
static inline clockid_t thread_clock(pid_t tid, enum thread_clock which)
{
	return (clockid_t)(~(unsigned)tid << 3 | which);
}

static inline uint64_t signal_bit(int number)
{
	return UINT64_C(1) << (number - 1);
}
