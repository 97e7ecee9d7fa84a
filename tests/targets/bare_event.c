/*
 * bare_event PROGRAM...: run it under a 1 ms clock event that copies its stack into rings that are
 * never read. That is the least that sampling with whole stacks can cost.
 */
#include <err.h>
#include <linux/perf_event.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
	RING_SIZE = 512 << 10,
	STACK_COPY = (64 << 10) - 8,
	GENERAL_REGISTERS = 0xff01ff,
};

int main(int argc, char **argv)
{
	struct perf_event_attr attr = {
		.size = sizeof(attr),
		.type = PERF_TYPE_SOFTWARE,
		.config = PERF_COUNT_SW_TASK_CLOCK,
		.sample_period = 1000000,
		.sample_type = PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_REGS_USER |
			       PERF_SAMPLE_STACK_USER,
		.sample_regs_user = GENERAL_REGISTERS,
		.sample_stack_user = STACK_COPY,
		.exclude_kernel = geteuid() != 0,
		.inherit = 1,
		.disabled = 1,
		.enable_on_exec = 1,
	};
	int status;

	if (argc < 2)
		errx(2, "name a program");
	for (long cpu = 0; cpu < sysconf(_SC_NPROCESSORS_ONLN); cpu++) {
		const int fd =
			(int)syscall(SYS_perf_event_open, &attr, 0, cpu, -1, PERF_FLAG_FD_CLOEXEC);

		/* A ring that is mapped read-only is written over, and so never fills. */
		if (fd < 0 || mmap(NULL, RING_SIZE + getpagesize(), PROT_READ, MAP_SHARED, fd, 0) ==
				      MAP_FAILED)
			err(1, "cannot open an event on CPU %ld", cpu);
	}

	const pid_t child = fork();
	if (!child) {
		execvp(argv[1], argv + 1);
		err(127, "%s", argv[1]);
	}
	if (child < 0 || waitpid(child, &status, 0) < 0)
		err(1, "cannot run %s", argv[1]);
	return !WIFEXITED(status) || WEXITSTATUS(status);
}
