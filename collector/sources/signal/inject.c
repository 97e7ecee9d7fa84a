#include "config.h"

#include "collector/sources/signal/inject.h"

#include <inttypes.h>
#include <pthread.h>
#include <stdio.h>
#include <sys/stat.h>

#include "collector/base/clock.h"
#include "collector/base/text.h"
#include "collector/sources/signal/detour.h"
#include "collector/sources/signal/program.h"
#include "collector/sources/signal/safe_point.h"

#define SAFE_POINT_TIMEOUT (3 * NS_PER_SECOND)
/* For this long, a thread whose system call we could break is passed over for others. */
#define CHOOSY_TIME (200 * NS_PER_MS)
#define CALL_TIMEOUT (5 * NS_PER_SECOND)
#define RETRY_PAUSE (300 * NS_PER_US)

struct injection {
	struct process *process;
	struct safety safety;
	struct stub stub;
	const char *place; /* where a thread was last found, that it could not be used */
	bool is_done;
};

static bool shares_with_us(pid_t pid, const char *name)
{
	AUTO_FREE char *theirs = procfs_link(pid, name), *ours = procfs_link(getpid(), name);

	return !theirs || !ours || text_equal(theirs, ours);
}

static bool sees_file(pid_t pid, const char *path)
{
	AUTO_FREE char *inside = xasprintf("/proc/%d/root%s", pid, path);
	struct stat theirs, ours;

	return !stat(inside, &theirs) && !stat(path, &ours) && theirs.st_ino == ours.st_ino;
}

/* @pid is that of a live thread: /proc says little of a main thread that has exited. */
static struct error *check_process(struct process *process, pid_t pid, const char *runtime)
{
	AUTO_FREE char *link = xasprintf("/proc/%d/exe", pid);
	const char *obstacle = program_obstacle(link);
	const uint64_t tracer = procfs_status_value(pid, "TracerPid");

	if (obstacle)
		return error_new("it %s", obstacle);
	if (tracer && !process->collection->target.has_debugger)
		return error_new("process %" PRIu64 " traces it; in GDB, use `collector enable`",
				 tracer);
	if (access_memory(process) < 0)
		return error_from_errno(errno, "cannot open its memory");
	if (!shares_with_us(pid, "ns/pid") || !shares_with_us(pid, "ns/ipc") ||
	    !sees_file(pid, runtime))
		return error_new("it is in a container or a chroot; run Dwell inside");
	/* A filter may answer a call that it does not expect by killing the process. */
	if (procfs_status_value(pid, "Seccomp") == 1 ||
	    procfs_status_value(pid, "Seccomp_filters") >
		    procfs_status_value(getpid(), "Seccomp_filters"))
		return error_new("its seccomp filter might end it for the runtime's system calls");
	return NULL;
}

struct error *inject_refusal(struct process *process, uint64_t address)
{
	char text[512] = "";

	access_read_memory(process, address, text, sizeof(text) - 1);
	AUTO_FREE char *printable = text_printable(text);
	return error_new("%s", printable);
}

/* An exiting thread gives EPERM as well as ESRCH. */
static bool calls_for_retry(const struct error *err, pid_t pid, pid_t tid)
{
	struct task_stat stat;

	return err->errnum == ESRCH || err->errnum == EAGAIN ||
	       (err->errnum == EPERM &&
		(!procfs_stat(pid, tid, &stat) || strchr("ZX", stat.state)));
}

static struct error *try_thread(struct injection *injection, pid_t tid)
{
	struct process *process = injection->process;
	AUTO_DEINIT(detour_end) struct detour detour;
	AUTO(error_destroy) struct error *err = detour_begin(&detour, process, tid);
	struct registers registers;
	uint64_t refusal;

	if (err)
		return calls_for_retry(err, process->pid, tid) ? NULL : TAKE(err);
	registers_from_ptrace(&detour.registers, &registers);
	if ((injection->place = safety_check_stack(&injection->safety, detour.registers.rsp)) ||
	    (injection->place = safety_find_lock(&injection->safety, &registers,
						 (long)detour.registers.orig_rax)))
		return NULL;
	if ((err = detour_run(&detour, &injection->stub, clock_now() + CALL_TIMEOUT, &refusal)))
		return TAKE(err);
	injection->is_done = true;
	return refusal ? inject_refusal(process, refusal) : NULL;
}

static struct error *try_threads(struct injection *injection, const pid_list *tids, uint64_t start)
{
	struct error *err = NULL;

	for (size_t i = 0; i < tids->count && !err && !injection->is_done; i++) {
		const uint64_t spent = clock_now() - start;

		if (spent >= SAFE_POINT_TIMEOUT)
			break;
		if (spent >= CHOOSY_TIME || tids->count == 1 ||
		    !detour_is_risky(injection->process->pid, tids->items[i]))
			err = try_thread(injection, tids->items[i]);
	}
	return err;
}

/* The other threads run on, and so let go of any lock that dlopen has to wait for. */
static void *trace_and_inject(void *context)
{
	struct injection *injection = context;
	const uint64_t start = clock_now();
	const struct timespec pause = timespec_from_ns(RETRY_PAUSE);
	struct process *process = injection->process;
	struct error *err = NULL;
	pid_list tids = { 0 };

	while (!err && clock_now() - start < SAFE_POINT_TIMEOUT &&
	       procfs_threads(process->pid, &tids)) {
		err = try_threads(injection, &tids, start);
		if (err || injection->is_done)
			break;
		nanosleep(&pause, NULL);
		err = address_space_reload(process->space);
		safety_read_maps(&injection->safety);
	}
	vector_deinit(&tids);
	if (err || injection->is_done)
		return err;
	return error_new("no thread came to a safe point within %.0f s; the last was %s",
			 seconds_from_ns(SAFE_POINT_TIMEOUT),
			 injection->place ? injection->place : "ending");
}

/* A tracer can detach only from a stopped thread, but its end frees all. */
static struct error *inject_by_ptrace(struct injection *injection)
{
	pthread_t tracer;
	void *err;
	const int errnum = pthread_create(&tracer, NULL, trace_and_inject, injection);

	if (errnum)
		return error_from_errno(errnum, "cannot start a thread");
	pthread_join(tracer, &err);
	return err;
}

/* False if it is running. */
static bool read_stopped_thread(struct process *process, pid_t tid, struct registers *ret,
				long *ret_call)
{
	const struct access_proxy *proxy = process->collection->target.proxy;
	AUTO_CLOSE int fd = procfs_open(process->pid, tid, "syscall");
	char text[256] = "", *next = text;
	uint64_t words[8];
	struct task_stat stat;
	size_t count = 0;

	if (!procfs_stat(process->pid, tid, &stat) || stat.state != 't' ||
	    (read(fd, text, sizeof(text) - 1) <= 0 &&
	     (!proxy || proxy->read_syscall(process->pid, tid, text, sizeof(text) - 1) <= 0)))
		return false;
	*ret_call = strtol(text, &next, 10);
	while (count < ARRAY_SIZE(words) && *next == ' ')
		words[count++] = strtoull(next, &next, 16);
	if (count < 2)
		return false;
	*ret = (struct registers){ 0 };
	registers_set(ret, REGISTER_SP, words[count - 2]);
	registers_set(ret, REGISTER_PC, words[count - 1]);
	return true;
}

static void consider_thread(struct injection *injection, pid_t tid, struct debugger_call *call)
{
	struct registers registers;
	long system_call;

	if (!read_stopped_thread(injection->process, tid, &registers, &system_call))
		return;

	const uint64_t sp = registers.value[REGISTER_SP];
	const char *place = safety_find_lock(&injection->safety, &registers, system_call);
	call->needs_others |= place != NULL;
	if (place || (place = safety_check_stack(&injection->safety, sp)))
		injection->place = place;
	else if (call->stack_count < ARRAY_SIZE(call->stacks))
		call->stacks[call->stack_count++] = sp;
	else if (system_call < 0) /* as the one at a breakpoint is not */
		call->stacks[(size_t)tid % ARRAY_SIZE(call->stacks)] = sp;
}

static struct error *prepare_debugger_call(struct injection *injection)
{
	struct debugger_call call = { .function = injection->stub.function };
	pid_list tids = { 0 };

	procfs_threads(injection->process->pid, &tids);
	vector_for_each (tid, &tids)
		consider_thread(injection, *tid, &call);
	vector_deinit(&tids);
	if (!call.stack_count && !injection->place)
		return error_new("it is running; interrupt it first");
	if (!call.stack_count)
		return error_new("it is stopped %s; use `finish` to leave that, or enable the "
				 "collector before `run`",
				 injection->place);
	injection->process->collection->debugger_call = call;
	return NULL;
}

struct error *inject(struct process *process, const char *runtime, uint64_t key)
{
	struct injection injection = { .process = process };

	safety_init(&injection.safety, process);

	struct error *err = check_process(process, injection.safety.maps.reader, runtime);
	if (!err)
		err = stub_plant(process, &injection.safety.exports, runtime, key, &injection.stub);
	if (!err)
		err = process->collection->target.has_debugger ? prepare_debugger_call(&injection)
							       : inject_by_ptrace(&injection);
	safety_deinit(&injection.safety);
	return error_wrap(err, "cannot load Dwell's runtime into the process");
}
