/*
 * Preloaded into Dwell, it plays a CPU that runs one cycle and two instructions a nanosecond, on
 * top of the kernel's task clock. Cycles have a register for half of the time, branches never.
 */
#include <dlfcn.h>
#include <errno.h>
#include <linux/perf_event.h>
#include <stdarg.h>
#include <stdint.h>
#include <sys/syscall.h>
#include <unistd.h>

enum role {
	REAL,
	CYCLES,
	INSTRUCTIONS,
	BRANCHES,
};

enum {
	MOST_FDS = 1 << 16
};

static enum role roles[MOST_FDS];

static enum role disguise(struct perf_event_attr *attr)
{
	const enum role role = attr->config == PERF_COUNT_HW_CPU_CYCLES	    ? CYCLES
			       : attr->config == PERF_COUNT_HW_INSTRUCTIONS ? INSTRUCTIONS
									    : BRANCHES;

	attr->type = PERF_TYPE_SOFTWARE;
	attr->config = role == BRANCHES ? PERF_COUNT_SW_DUMMY : PERF_COUNT_SW_TASK_CLOCK;
	attr->sample_period = role == CYCLES ? attr->sample_period * 2 : attr->sample_period / 2;
	return role;
}

long syscall(long sysno, ...)
{
	long (*const real)(long, ...) = dlsym(RTLD_NEXT, "syscall");
	long words[6];
	va_list args;

	va_start(args, sysno);
	const struct perf_event_attr *asked = va_arg(args, void *);
	for (int i = 1; i < 6; i++)
		words[i] = va_arg(args, long);
	va_end(args);
	if (sysno != SYS_perf_event_open)
		return real(sysno, asked, words[1], words[2], words[3], words[4], words[5]);

	struct perf_event_attr attr = *asked;
	if (attr.precise_ip || attr.type == PERF_TYPE_HW_CACHE) {
		errno = attr.precise_ip ? EOPNOTSUPP : ENOENT;
		return -1;
	}

	const enum role role = attr.type == PERF_TYPE_HARDWARE ? disguise(&attr) : REAL;
	const long fd = real(sysno, &attr, words[1], words[2], words[3], words[4]);
	if (fd >= 0 && fd < MOST_FDS)
		roles[fd] = role;
	return fd;
}

int close(int fd)
{
	if (fd >= 0 && fd < MOST_FDS)
		roles[fd] = REAL;
	return (int)syscall(SYS_close, (long)fd);
}

ssize_t read(int fd, void *buf, size_t nbytes)
{
	const ssize_t got = syscall(SYS_read, (long)fd, buf, nbytes);
	uint64_t *words = buf; /* the count, the time enabled and the time running */

	if (got < 24 || fd >= MOST_FDS || roles[fd] == REAL)
		return got;
	if (roles[fd] == INSTRUCTIONS) {
		words[0] *= 2;
	} else {
		words[0] /= 2;
		words[2] = roles[fd] == CYCLES ? words[2] / 2 : 0;
	}
	return got;
}
