#include "config.h"

#include "collector/sources/states/blocked.h"

#include <fcntl.h>
#include <sys/syscall.h>

#include "collector/sources/collection.h"
#include "collector/sources/stacks.h"

#ifndef SYS_futex_waitv
#define SYS_futex_waitv 449
#endif

enum {
	NO_SYSCALL = -1,
	SYSCALL_TEXT_SIZE = 256,
	/* Enough for most stacks, and quick enough to catch a short wait before it ends. */
	FIRST_COPY_SIZE = 8 << 10,
};

static ssize_t read_syscall_file(struct thread *thread, char text[SYSCALL_TEXT_SIZE])
{
	const struct process *process = thread->process;
	const struct access_proxy *proxy = process->collection->target.proxy;
	ssize_t length = procfs_reread(&thread->watch.syscall_fd, process->pid, thread->tid,
				       "syscall", text, SYSCALL_TEXT_SIZE);

	if (length >= 0 || !proxy || (errno != EPERM && errno != EACCES))
		return length;
	length = proxy->read_syscall(process->pid, thread->tid, text, SYSCALL_TEXT_SIZE - 1);
	text[MAX(length, 0)] = '\0';
	errno = EPERM;
	return length;
}

/* Outside a system call the file has only sp and pc. */
static void parse_call(char *text, struct waiting_call *ret)
{
	*ret = (struct waiting_call){ .number = strtol(text, &text, 10) };
	for (size_t i = ret->number < 0 ? SYSCALL_WORDS - 2 : 0; i < SYSCALL_WORDS; i++)
		ret->words[i] = strtoull(text, &text, 16);
}

bool blocked_read_call(struct thread *thread, struct waiting_call *ret)
{
	char text[SYSCALL_TEXT_SIZE];

	if (read_syscall_file(thread, text) < 0)
		return false;
	parse_call(text, ret);
	errno = EAGAIN;
	return text[0] != 'r';
}

static bool waits_for_lock(const struct waiting_call *call)
{
	switch (call->number) {
	case SYS_futex:
	case SYS_futex_waitv:
	case SYS_flock:
	case SYS_semop:
	case SYS_semtimedop:
		return true;
	case SYS_fcntl:
		return (int)call->words[1] == F_SETLKW || (int)call->words[1] == F_OFD_SETLKW;
	default:
		return false;
	}
}

/* These sleep uninterruptibly too, but for another process. */
static bool waits_for_child(const struct waiting_call *call)
{
	return call->number == SYS_vfork || call->number == SYS_clone || call->number == SYS_clone3;
}

static bool page_is_absent(pid_t pid, uint64_t address)
{
	AUTO_CLOSE int fd = procfs_open(pid, 0, "pagemap");
	const off_t position = (off_t)(address / (uint64_t)getpagesize() * sizeof(uint64_t));
	uint64_t entry;

	return pread(fd, &entry, sizeof(entry), position) == sizeof(entry) && !(entry >> 63);
}

static enum thread_state classify(const struct thread *thread, char letter,
				  const struct waiting_call *call)
{
	if (letter == 't' || letter == 'T')
		return STATE_STOP;
	if (call && call->number == NO_SYSCALL)
		return page_is_absent(thread->process->pid, call->words[SYSCALL_WORDS - 1])
			       ? STATE_TEXT_FAULT
			       : STATE_DATA_FAULT;
	if (call && waits_for_lock(call))
		return STATE_LOCK;
	return letter == 'D' && !(call && waits_for_child(call)) ? STATE_IOWAIT : STATE_SLEEP;
}

static bool has_stood_still(struct thread *thread)
{
	const struct schedule before = thread->watch.schedule;

	return watch_read_schedule(thread) && thread->watch.schedule.slices == before.slices;
}

struct late_reader {
	struct process *process;
	bool was_used;
};

static size_t read_late(void *context, uint64_t address, void *out, size_t size)
{
	struct late_reader *reader = context;

	reader->was_used = true;
	return access_read_memory(reader->process, address, out, size);
}

static enum poll_result describe(struct thread *thread, const struct waiting_call *call,
				 struct blockage *ret)
{
	struct process *process = thread->process;
	struct late_reader reader = { .process = process };
	uint8_t copy[FIRST_COPY_SIZE];
	struct unwind_input input = { .stack = copy, .read_memory = read_late, .context = &reader };
	struct task_stat stat;

	registers_from_syscall(call->words, &input.registers);
	if (call->number == NO_SYSCALL)
		input.registers.known &= 1U << REGISTER_SP | 1U << REGISTER_PC;
	input.stack_size =
		access_read_memory(process, input.registers.value[REGISTER_SP], copy, sizeof(copy));
	if (!procfs_stat(process->pid, thread->tid, &stat) || !has_stood_still(thread))
		return POLL_RUNNING;
	/* Our own stops are accounted for by the engine that makes them. */
	if (stat.state == 't' && process->collection->tracer && !thread->is_job_stopped)
		return POLL_RUNNING;

	ret->state = classify(thread, stat.state, call);
	ret->stack =
		process->collection->is_full ? EMPTY_STACK : stacks_capture(process, &input).id;
	return !reader.was_used || has_stood_still(thread) ? POLL_BLOCKED : POLL_RUNNING;
}

/* Anyone may read a thread's state, though not where it is. */
static enum poll_result find_state_only(struct thread *thread, struct blockage *ret)
{
	struct process *process = thread->process;
	struct process_watch *founder = &process->collection->founder->watch;
	struct task_stat stat;

	if (!procfs_stat(process->pid, thread->tid, &stat) || stat.state == 'R')
		return POLL_RUNNING;
	if (strchr("ZX", stat.state))
		return POLL_GONE;
	if (!ret)
		return POLL_BLOCKED;
	/* A dying process is closed to us too, but only for a moment. */
	if (!founder->said_forbidden && procfs_status_value(process->pid, "VmSize")) {
		founder->said_forbidden = true;
		collection_message(process->collection, SEVERITY_WARNING,
				   "the stacks of blocked threads in process %d may not be read "
				   "(see `dwell doctor`); their time is <Unattributed>",
				   process->pid);
	}
	*ret = (struct blockage){ classify(thread, stat.state, NULL), EMPTY_STACK };
	return POLL_BLOCKED;
}

enum poll_result blocked_find(struct thread *thread, struct blockage *ret)
{
	char text[SYSCALL_TEXT_SIZE];
	struct waiting_call call;

	if (read_syscall_file(thread, text) < 0) {
		if (errno == EPERM || errno == EACCES)
			return find_state_only(thread, ret);
		return errno == ESRCH || errno == ENOENT ? POLL_GONE : POLL_RUNNING;
	}
	if (text[0] == 'r') /* "running" */
		return POLL_RUNNING;
	parse_call(text, &call);
	/* A zombie has no stack. */
	if (!call.words[SYSCALL_WORDS - 1])
		return POLL_GONE;
	return ret ? describe(thread, &call, ret) : POLL_BLOCKED;
}
