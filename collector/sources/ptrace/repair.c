#include "config.h"

#include "collector/sources/ptrace/repair.h"

#include <elf.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/ptrace.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <sys/syscall.h>
#include <sys/sysmacros.h>
#include <sys/xattr.h>

#include "collector/arch/interrupted.h"
#include "collector/base/clock.h"
#include "collector/base/text.h"
#include "collector/sources/access.h"

enum {
	MEMORY_DEVICES = 1, /* the major number of /dev/zero and /dev/urandom */
};

/* Whether a signal is due that would have interrupted the call anyway. Ignored ones would not. */
static bool has_real_signal(pid_t pid, const struct stop *stop)
{
	const uint64_t ignored_by_default = SIGNAL_BIT(SIGCHLD) | SIGNAL_BIT(SIGCONT) |
					    SIGNAL_BIT(SIGURG) | SIGNAL_BIT(SIGWINCH);
	struct task_signals signals;

	if (!procfs_signals(pid, stop->tid, &signals))
		return true;

	const uint64_t due =
		signals.pending | (stop->kind == STOP_SIGNAL ? SIGNAL_BIT(stop->signal) : 0);
	const uint64_t ignored = signals.ignored | (ignored_by_default & ~signals.caught);
	return due & ~ignored & ~signals.blocked;
}

static bool is_stream(int socket)
{
	int type = 0;
	socklen_t size = sizeof(type);

	return getsockopt(socket, SOL_SOCKET, SO_TYPE, &type, &size) == 0 && type == SOCK_STREAM;
}

static bool may_insist(const struct stopped_call *call)
{
	const uint64_t flags = call->arguments[3];

	if (call->result <= 0 || (uint64_t)call->result >= call->arguments[2])
		return false;
	if (call->number == SYS_recvfrom)
		return (flags & (MSG_WAITALL | MSG_PEEK | MSG_DONTWAIT | MSG_OOB)) == MSG_WAITALL;
	if (call->number == SYS_sendto)
		return !(flags & (MSG_DONTWAIT | MSG_FASTOPEN | MSG_ZEROCOPY));
	/* A memory device is interrupted only between pages. */
	return call->number == SYS_write ||
	       (call->number == SYS_read && call->result % getpagesize() == 0);
}

/* Whether only a signal or an error makes this call return with a part of what was asked. */
static bool is_cut_short(pid_t pid, const struct stopped_call *call)
{
	struct stat file;

	if (!may_insist(call))
		return false;

	AUTO_CLOSE int process = (int)syscall(SYS_pidfd_open, pid, 0);
	AUTO_CLOSE int fd = (int)syscall(SYS_pidfd_getfd, process, (int)call->arguments[0], 0);
	if (fd < 0 || fstat(fd, &file))
		return false;
	if (S_ISCHR(file.st_mode) && major(file.st_rdev) == MEMORY_DEVICES)
		return true;
	if (call->number == SYS_read || (fcntl(fd, F_GETFL) & O_NONBLOCK))
		return false;
	return S_ISFIFO(file.st_mode) || isatty(fd) || is_stream(fd);
}

static bool write_memory(struct process *process, uint64_t address, const void *data, size_t size)
{
	return pwrite(access_memory(process), data, size, (off_t)address) == (ssize_t)size;
}

/* The stub goes into the padding at the end of the vDSO, of which the process gets its own copy. */
static uint64_t place_stub(struct process *process)
{
	static const uint8_t unused[TRANSFER_STUB_SIZE];
	uint8_t found[TRANSFER_STUB_SIZE];
	size_t count;
	const struct mapping *mappings = address_space_mappings(process->space, &count);

	for (size_t i = 0; i < count && !process->transfer_stub; i++) {
		const uint64_t address = mappings[i].end - sizeof(found);

		if (text_equal(mappings[i].object->path, "[vdso]") &&
		    access_read_memory(process, address, found, sizeof(found)) == sizeof(found) &&
		    (!memcmp(found, unused, sizeof(found)) ||
		     !memcmp(found, transfer_stub, sizeof(found))) &&
		    write_memory(process, address, transfer_stub, sizeof(found)))
			process->transfer_stub = address;
	}
	return process->transfer_stub;
}

static bool continue_transfer(struct process *process, struct user_regs_struct *registers)
{
	const uint64_t stub = place_stub(process);
	struct transfer_frame frame;
	struct registers moved;

	if (!stub || !transfer_continue(registers, stub, &frame))
		return stub;
	registers_from_ptrace(registers, &moved);
	return write_memory(process, moved.value[REGISTER_SP], &frame, sizeof(frame));
}

/* A restart begins the timeout anew, so a stream of ignored signals could put it off for ever. */
static bool has_timed_out(struct thread *thread, struct restarts *restarts,
			  const struct stopped_call *call)
{
	enum {
		SLICES_PER_RESTART = 2, /* one to block again, and one to reach this stop */
	};
	const int timeout_ms = (int)call->arguments[3];
	const uint64_t now = clock_now();

	if ((call->number != SYS_epoll_wait && call->number != SYS_epoll_pwait) ||
	    timeout_ms <= 0 || !watch_read_schedule(thread))
		return false;
	if (!restarts->first_at ||
	    thread->watch.schedule.slices > restarts->slices + SLICES_PER_RESTART)
		restarts->first_at = now;
	restarts->slices = thread->watch.schedule.slices;
	if (now - restarts->first_at < (uint64_t)timeout_ms * NS_PER_MS)
		return false;
	restarts->first_at = 0;
	return true;
}

void repair_note_call(const struct thread *thread, struct restarts *restarts,
		      const struct call_stop *stop)
{
	const struct stopped_call call = stopped_call_of(&stop->registers);

	restarts->slices = thread->watch.schedule.slices;
	if (!stop->is_entry && (call.number < 0 || call.result != -EINTR))
		restarts->first_at = 0;
}

bool repair_may_be_needed(const struct user_regs_struct *registers)
{
	const struct stopped_call call = stopped_call_of(registers);

	return call.number >= 0 && (call.result == -EINTR || may_insist(&call));
}

void repair_call(struct thread *thread, struct restarts *restarts, const struct stop *stop,
		 const struct user_regs_struct *registers)
{
	struct process *process = thread->process;
	const struct stopped_call call = stopped_call_of(registers);
	struct user_regs_struct repaired = *registers;

	if (call.number < 0 || !registers_are_native(registers))
		return;
	/* The descriptor is closed even so, and its number may be another's by now. */
	if (call.result == -EINTR && call.number != SYS_close) {
		if (stop->kind == STOP_SIGNAL && has_real_signal(process->pid, stop))
			return;
		if (stop->kind == STOP_SIGNAL && has_timed_out(thread, restarts, &call))
			stopped_call_return(&repaired, 0);
		else
			stopped_call_restart(&repaired);
	} else if (!is_cut_short(process->pid, &call) || has_real_signal(process->pid, stop) ||
		   !continue_transfer(process, &repaired)) {
		return;
	}
	/* The one step that changes anything, so that our death leaves no repair half done. */
	ptrace(PTRACE_SETREGS, stop->tid, NULL, &repaired);
	if (call.result == -EINTR)
		calls_amend(thread, stopped_call_of(&repaired).result);
}

static bool lost_privileges(pid_t pid)
{
	AUTO_FREE char *program = xasprintf("/proc/%d/exe", pid);
	struct statvfs volume;
	struct stat file;

	if (geteuid() == 0 || stat(program, &file))
		return false;
	if (!((file.st_mode & S_ISUID) && file.st_uid != geteuid()) &&
	    !((file.st_mode & S_ISGID) && file.st_gid != getegid()) &&
	    getxattr(program, "security.capability", NULL, 0) <= 0)
		return false;
	return statvfs(program, &volume) == 0 && !(volume.f_flag & ST_NOSUID) &&
	       !procfs_status_value(pid, "NoNewPrivs");
}

bool repair_privileges(pid_t pid)
{
	struct user_regs_struct user;
	struct registers start;
	uint64_t argument_count;

	if (!lost_privileges(pid) || ptrace(PTRACE_GETREGS, pid, NULL, &user) ||
	    !registers_are_native(&user))
		return false;

	AUTO_FREE char *memory = xasprintf("/proc/%d/mem", pid);
	AUTO_CLOSE int fd = open(memory, O_RDWR | O_CLOEXEC);
	const uint64_t path = procfs_auxiliary(pid, AT_EXECFN);
	registers_from_ptrace(&user, &start);
	if (!path || pread(fd, &argument_count, sizeof(argument_count),
			   (off_t)start.value[REGISTER_SP]) != sizeof(argument_count))
		return false;
	reexec_prepare(&user, path, argument_count);
	return ptrace(PTRACE_SETREGS, pid, NULL, &user) == 0 &&
	       pwrite(fd, reexec_stub, sizeof(reexec_stub), (off_t)start.value[REGISTER_PC]) > 0;
}
