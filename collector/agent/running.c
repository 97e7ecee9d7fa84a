#include "config.h"

#include "collector/agent/running.h"

#include <limits.h>
#include <signal.h>

#include "collector/base/text.h"

struct error *running_parse_pid(const char *text, pid_t *ret)
{
	uint64_t pid;

	if (!text_to_unsigned(text, INT_MAX, &pid) || !pid)
		return error_new("'%s' is not a process id", text);
	*ret = (pid_t)pid;
	return NULL;
}

char *running_name(pid_t pid)
{
	struct task_stat stat;

	if (!procfs_stat(pid, 0, &stat))
		return xasprintf("process %d", pid);

	AUTO_FREE char *name = text_printable(stat.name);
	return xasprintf("process %d (%s)", pid, name);
}

static bool is_kernel_thread(pid_t pid)
{
	const uint64_t kernel_thread_flag = 0x00200000; /* PF_KTHREAD */
	struct task_stat stat;

	return procfs_stat(pid, 0, &stat) && (stat.flags & kernel_thread_flag);
}

struct error *running_find(pid_t id, struct reply *notices, pid_t *ret)
{
	const pid_t pid = (pid_t)procfs_status_value(id, "Tgid");

	if (!pid && kill(id, 0) && errno == EPERM)
		return error_new("process %d belongs to another user, and /proc hides it; "
				 "run Dwell as that user or as root",
				 id);
	if (!pid)
		return error_new("process %d does not exist", id);

	AUTO_FREE char *name = running_name(pid);
	if (pid == getpid())
		return error_new("%s is this command itself", name);
	if (is_kernel_thread(pid))
		return error_new("%s is a kernel thread, which runs no program", name);
	if (!procfs_is_alive(pid))
		return error_new("%s has exited: it is a zombie that its parent has yet to reap",
				 name);
	if (pid != id)
		reply_say(notices, "%d is a thread of %s, which is taken as a whole.", id, name);
	*ret = pid;
	return NULL;
}

void running_describe(pid_t pid, struct reply *notices)
{
	const pid_t tracer = (pid_t)procfs_status_value(pid, "TracerPid");
	pid_list children = { 0 };
	struct task_stat stat;

	if (!procfs_stat(pid, 0, &stat))
		return;
	if (stat.state == 'T')
		reply_say(notices, "Process %d is stopped, and stays so until it gets SIGCONT.",
			  pid);
	if (stat.state == 't' && tracer) {
		AUTO_FREE char *name = running_name(tracer);

		reply_say(notices, "Process %d is stopped by its tracer, %s.", pid, name);
	}

	procfs_children(pid, &children);
	size_t others = 0;
	vector_for_each (child, &children)
		others += *child != getpid() && procfs_is_alive(*child);
	if (others)
		reply_say(notices,
			  "Process %d already has %zu child process%s; only new ones are recorded.",
			  pid, others, others == 1 ? "" : "es");
	vector_deinit(&children);
}
