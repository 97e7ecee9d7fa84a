#include "config.h"

#include "collector/agent/obstacles.h"

#include <linux/capability.h>
#include <pwd.h>
#include <sched.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/ptrace.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <sys/syscall.h>
#include <sys/xattr.h>

#include "collector/agent/running.h"
#include "collector/base/file.h"
#include "collector/sources/perf/rings.h"

#define AS_ROOT "run Dwell as root"

enum {
	/* The highest kernel.perf_event_paranoid at which users may sample their own programs. */
	PARANOID_OWN_PROGRAMS = 2,
	YAMA_DESCENDANTS = 1,
	YAMA_ADMINISTRATOR = 2,
	YAMA_NOBODY = 3,
	MAX_SETTING_SIZE = 64,
};

void obstacle_deinit(struct obstacle *obstacle)
{
	free(TAKE(obstacle->cause));
	free(TAKE(obstacle->remedy));
}

struct error *obstacle_error(const struct obstacle *obstacle)
{
	return obstacle->cause ? error_new("%s (%s)", obstacle->cause, obstacle->remedy) : NULL;
}

/* Takes over @cause. */
static struct obstacle found(char *cause, const char *remedy)
{
	return (struct obstacle){ cause, xstrdup(remedy) };
}

bool obstacles_setting(const char *name, long *ret)
{
	AUTO_FREE char *path = path_join("/proc/sys/kernel", name);
	AUTO_DEINIT(buffer_deinit) struct buffer text = { 0 };
	AUTO(error_destroy) struct error *err = file_read(path, MAX_SETTING_SIZE, &text);

	if (!err)
		*ret = strtol(buffer_string(&text), NULL, 10);
	return !err;
}

/* What follows "@key:" in the status file of @pid, to the file's end; empty if there is none. */
static const char *status_line(pid_t pid, const char *key, struct buffer *status)
{
	AUTO_FREE char *start = xasprintf("\n%s:", key);
	const char *line =
		procfs_read(pid, 0, "status", status) ? strstr(buffer_string(status), start) : NULL;

	return line ? line + strlen(start) : "";
}

static uint64_t capabilities(pid_t pid, const char *set)
{
	AUTO_DEINIT(buffer_deinit) struct buffer status = { 0 };

	return strtoull(status_line(pid, set, &status), NULL, 16);
}

bool obstacles_are_waived(void)
{
	return capabilities(getpid(), "CapEff") >> CAP_SYS_PTRACE & 1;
}

struct identity {
	unsigned long real, effective, saved;
};

static struct identity identity_of(pid_t pid, const char *key)
{
	AUTO_DEINIT(buffer_deinit) struct buffer status = { 0 };
	struct identity ids;
	char *next;

	ids.real = strtoul(status_line(pid, key, &status), &next, 10);
	ids.effective = strtoul(next, &next, 10);
	ids.saved = strtoul(next, &next, 10);
	return ids;
}

static bool is_all(struct identity ids, unsigned long id)
{
	return ids.real == id && ids.effective == id && ids.saved == id;
}

static char *user_name(unsigned long uid)
{
	const struct passwd *entry = getpwuid((uid_t)uid);

	return entry ? xasprintf("%s (uid %lu)", entry->pw_name, uid) : xasprintf("uid %lu", uid);
}

static bool is_refusal(int errnum)
{
	return errnum == EACCES || errnum == EPERM;
}

/* Opening these files takes the same checks as perf (maps) and as ptrace (mem). */
static bool is_closed_to_us(pid_t pid, const char *file)
{
	pid_list threads = { 0 };

	/* A main thread that has exited has no memory to be asked about. */
	const pid_t tid = procfs_threads(pid, &threads) ? vector_last(&threads) : 0;
	struct task_stat stat;
	const bool has_leader = procfs_stat(pid, 0, &stat) && stat.state != 'Z';
	AUTO_CLOSE int fd = procfs_open(pid, has_leader ? 0 : tid, file);
	const bool is_closed = fd < 0 && is_refusal(errno);

	vector_deinit(&threads);
	return is_closed;
}

/* The kernel gives the files of a process that may not dump core to root. */
static bool is_undumpable(pid_t pid, unsigned long owner)
{
	AUTO_CLOSE int fd = procfs_open(pid, 0, "status");
	struct stat status;

	return fd >= 0 && !fstat(fd, &status) && status.st_uid != owner;
}

static struct obstacle security_module(const char *what)
{
	return found(
		xasprintf("a security module such as SELinux or AppArmor, or a user namespace, "
			  "denies %s",
			  what),
		"see the kernel's log, or " AS_ROOT " outside any container");
}

struct obstacle obstacle_to_reading(pid_t pid)
{
	if (!is_closed_to_us(pid, "maps"))
		return (struct obstacle){ 0 };
	if (obstacles_are_waived())
		return security_module("access to it");

	const struct identity user = identity_of(pid, "Uid"), group = identity_of(pid, "Gid");
	const char *privileged = geteuid() ? AS_ROOT
					   : "give Dwell CAP_SYS_PTRACE; in a container, "
					     "start that with --cap-add SYS_PTRACE";
	AUTO_FREE char *owner = user_name(user.real), *us = user_name(getuid());
	AUTO_FREE char *lender = user_name(user.saved);
	AUTO_FREE char *as_owner = xasprintf("run Dwell as that user, or %s", privileged);

	if (user.real != getuid())
		return found(xasprintf("it belongs to %s, and you are %s", owner, us), as_owner);
	if (!is_all(user, getuid()))
		return found(xasprintf("it runs setuid, with the rights of %s", lender),
			     privileged);
	if (!is_all(group, getgid()))
		return found(xasprintf("it runs setgid or in another group, gid %lu", group.saved),
			     privileged);
	if (capabilities(pid, "CapPrm") & ~capabilities(getpid(), "CapEff"))
		return found(xstrdup("it holds capabilities that you lack"), privileged);
	if (is_undumpable(pid, user.effective))
		return found(xstrdup("it is not dumpable: it has changed its user, has an "
				     "unreadable program file, or has called PR_SET_DUMPABLE"),
			     privileged);
	return security_module("access to it");
}

static struct obstacle seccomp(const char *call)
{
	return found(xasprintf("a seccomp filter denies %s", call),
		     "allow that call in the profile of the container or service, "
		     "or run Dwell outside it");
}

static bool has_seccomp_filter(void)
{
	return procfs_status_value(getpid(), "Seccomp") != 0;
}

static struct obstacle perf_refused_us(int errnum)
{
	long paranoid;

	/* The kernel checks the flags before any permission, so only a filter says otherwise. */
	if (has_seccomp_filter() && syscall(SYS_perf_event_open, NULL, 0, 0, -1, ~0UL) < 0 &&
	    errno != EINVAL)
		return seccomp("perf_event_open");
	if (!obstacles_setting("perf_event_paranoid", &paranoid))
		return found(xstrdup("this kernel has no perf events"),
			     "use one built with CONFIG_PERF_EVENTS");
	if (!is_refusal(errnum))
		return (struct obstacle){ 0 };
	if (paranoid > PARANOID_OWN_PROGRAMS)
		return found(xasprintf("kernel.perf_event_paranoid is %ld", paranoid),
			     "to allow perf: sudo sysctl kernel.perf_event_paranoid=2");
	return security_module("perf_event_open");
}

struct obstacle obstacle_to_perf(pid_t pid)
{
	struct perf_event_attr attr = perf_base_attr(PERF_COUNT_SW_TASK_CLOCK);
	AUTO_CLOSE int fd = perf_open(&attr, 0, (uint32_t)sched_getcpu());

	if (fd < 0)
		return perf_refused_us(errno);
	return pid ? obstacle_to_reading(pid) : (struct obstacle){ 0 };
}

static long yama_scope(void)
{
	long scope = 0;

	obstacles_setting("yama/ptrace_scope", &scope);
	return scope;
}

/* The highest scope that matters is @harmless, for a process that we may trace under it. */
static struct obstacle yama(long harmless)
{
	const long scope = yama_scope();

	if (scope >= YAMA_NOBODY)
		return found(xasprintf("Yama forbids all tracing: kernel.yama.ptrace_scope is %ld",
				       scope),
			     "lower it in /etc/sysctl.d and reboot");
	if (scope <= harmless || obstacles_are_waived())
		return (struct obstacle){ 0 };
	if (scope == YAMA_ADMINISTRATOR)
		return found(xstrdup("Yama lets only root trace: kernel.yama.ptrace_scope is 2"),
			     AS_ROOT ", or: sudo sysctl kernel.yama.ptrace_scope=0");
	return found(xstrdup("Yama lets a process trace only its own descendants: "
			     "kernel.yama.ptrace_scope is 1"),
		     "start the program with `dwell collect` or `dwell gdb`, " AS_ROOT
		     ", or: sudo sysctl kernel.yama.ptrace_scope=0");
}

static bool filter_denies_ptrace(void)
{
	/* There is no process 0. */
	return has_seccomp_filter() && ptrace(PTRACE_SEIZE, 0, NULL, NULL) < 0 && errno != ESRCH;
}

struct obstacle obstacle_to_strangers(void)
{
	return filter_denies_ptrace() ? seccomp("ptrace") : yama(0);
}

/* A tracer may hold just one of the threads. */
static pid_t find_tracer(pid_t pid)
{
	pid_list threads = { 0 };
	pid_t tracer = 0;

	procfs_threads(pid, &threads);
	for (size_t i = 0; i < threads.count && (!tracer || tracer == getpid()); i++) {
		const pid_t thread = (pid_t)procfs_status_value(threads.items[i], "TracerPid");

		tracer = thread ? (pid_t)procfs_status_value(thread, "Tgid") : 0;
	}
	vector_deinit(&threads);
	return tracer == getpid() ? 0 : tracer;
}

static struct obstacle other_tracer(pid_t tracer)
{
	AUTO_FREE char *name = running_name(tracer);

	return found(xasprintf("it is already traced by %s", name),
		     strstr(name, "gdb")
			     ? "detach that, or record from it with `collector enable`, "
			       "which `dwell gdb --init` tells how to load"
			     : "end or detach that first");
}

struct obstacle obstacle_to_ptrace(pid_t pid)
{
	if (filter_denies_ptrace())
		return seccomp("ptrace");
	if (!pid)
		return yama(YAMA_DESCENDANTS);

	struct obstacle obstacle = obstacle_to_reading(pid);
	if (obstacle.cause)
		return obstacle;

	const pid_t tracer = find_tracer(pid);
	if (tracer)
		return other_tracer(tracer);
	if (!is_closed_to_us(pid, "mem"))
		return obstacle;
	obstacle = yama(0);
	return obstacle.cause ? obstacle : security_module("tracing it");
}

/* What executing @path would give us, or NULL. */
static const char *rights_of(const char *path)
{
	struct statvfs system;
	struct stat status;

	if (prctl(PR_GET_NO_NEW_PRIVS, 0, 0, 0, 0) > 0 || stat(path, &status) ||
	    statvfs(path, &system) || (system.f_flag & ST_NOSUID))
		return NULL;
	if ((status.st_mode & S_ISUID) && status.st_uid != geteuid())
		return "is setuid";
	if ((status.st_mode & S_ISGID) && (status.st_mode & S_IXGRP) && status.st_gid != getegid())
		return "is setgid";
	if (geteuid() && getxattr(path, "security.capability", NULL, 0) > 0)
		return "has file capabilities";
	return NULL;
}

struct obstacle obstacle_to_launch(const char *path)
{
	const char *rights = rights_of(path);

	if (rights)
		return found(xasprintf("it %s, and the kernel lets no ordinary user watch such a "
				       "program",
				       rights),
			     AS_ROOT ", or record a plain copy of the file");
	if (access(path, R_OK))
		return found(xstrdup("you may run it but not read it, so the kernel hides it"),
			     AS_ROOT ", or have the file made readable");
	return (struct obstacle){ 0 };
}
