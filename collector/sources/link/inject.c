#include "config.h"

#include "collector/sources/link/inject.h"

#include <elf.h>
#include <inttypes.h>
#include <linux/kcmp.h>
#include <pthread.h>
#include <stdio.h>
#include <sys/stat.h>
#include <sys/syscall.h>

#include "collector/base/clock.h"
#include "collector/base/text.h"
#include "collector/format/ring.h"
#include "collector/sources/link/detour.h"
#include "collector/sources/link/program.h"
#include "collector/sources/link/safe_point.h"
#include "collector/sources/ptrace/worker.h"

#define SAFE_POINT_TIMEOUT (3 * NS_PER_SECOND)
/* For this long, a thread whose system call we could break is passed over for others. */
#define CHOOSY_TIME (200 * NS_PER_MS)
#define EASY_TIMEOUT (250 * NS_PER_MS)
#define CALL_TIMEOUT (5 * NS_PER_SECOND)
#define RETRY_PAUSE (300 * NS_PER_US)

struct injection {
	struct process *process;
	const char *runtime;
	uint64_t key;
	uint64_t patience;     /* for a safe point */
	struct source *lender; /* a source of ours that traces the process, or NULL */
	struct safety safety;
	struct stub stub;
	const char *place; /* where a thread was last found, that it could not be used */
	bool is_done;
	struct error *failure;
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

/* /proc says little of a main thread that has exited. */
struct error *inject_check(pid_t tid, const char *runtime)
{
	const char *obstacle = program_obstacle_of(tid);

	if (obstacle)
		return error_new("it %s", obstacle);
	if (!shares_with_us(tid, "ns/pid") || !shares_with_us(tid, "ns/ipc") ||
	    !sees_file(tid, runtime))
		return error_new("it is in a container or a chroot; run Dwell inside");
	/* A filter may answer a call that it does not expect by killing the process. */
	if (procfs_status_value(tid, "Seccomp") == 1 ||
	    procfs_status_value(tid, "Seccomp_filters") >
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

static struct error *plant(struct injection *injection)
{
	return stub_plant(injection->process, &injection->safety.exports, injection->runtime,
			  injection->key, &injection->stub);
}

static struct error *try_thread(struct injection *injection, pid_t tid)
{
	struct process *process = injection->process;
	AUTO_DEINIT(detour_end) struct detour detour;
	AUTO(error_destroy)
	struct error *err = detour_begin(&detour, process, tid, injection->lender);
	struct registers registers;
	uint64_t refusal;

	if (err)
		return calls_for_retry(err, process->pid, tid) ? NULL : TAKE(err);
	registers_from_ptrace(&detour.registers, &registers);
	if ((injection->place = safety_check_stack(&injection->safety, detour.registers.rsp)) ||
	    (injection->place = safety_find_lock(&injection->safety, &registers,
						 (long)detour.registers.orig_rax)
					.place))
		return NULL;
	/* Only now: before, the loader may still have been mapping libraries. */
	if ((err = plant(injection)))
		return TAKE(err);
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

		if (spent >= injection->patience)
			break;
		if (spent >= CHOOSY_TIME || tids->count == 1 ||
		    !detour_is_risky(injection->process->pid, tids->items[i]))
			err = try_thread(injection, tids->items[i]);
	}
	return err;
}

/* The descriptor stands for the memory that the process had when we opened it. */
static bool has_same_image(struct process *process)
{
	uint8_t byte;

	return pread(access_memory(process), &byte, 1, 0) != 0;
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

	while (!err && clock_now() - start < injection->patience && has_same_image(process) &&
	       procfs_threads(process->pid, &tids)) {
		err = try_threads(injection, &tids, start);
		if (err || injection->is_done)
			break;
		detour_serve_others(injection->lender, process, 0);
		nanosleep(&pause, NULL);
		err = address_space_reload(process->space);
		safety_read_maps(&injection->safety);
	}
	vector_deinit(&tids);
	if (err || injection->is_done)
		return err;
	if (!has_same_image(process))
		return error_from_errno(EAGAIN, "it has just exited or executed another program");
	return error_new("no thread came to a safe point within %.0f s; the last was %s",
			 seconds_from_ns(SAFE_POINT_TIMEOUT),
			 injection->place ? injection->place : "ending");
}

static void inject_as_tracer(void *context)
{
	struct injection *injection = context;

	injection->failure = trace_and_inject(injection);
}

/* Finds the source of ours that traces it, if one does. */
static struct error *find_lender(struct injection *injection)
{
	const struct collection *collection = injection->process->collection;

	vector_for_each (source, &collection->sources)
		if ((*source)->ops->release_threads)
			(*source)->ops->release_threads(*source);

	const uint64_t tracer = procfs_status_value(injection->safety.maps.reader, "TracerPid");
	vector_for_each (source, &collection->sources)
		if (tracer && (*source)->ops->tracer && (*source)->ops->tracer(*source) &&
		    (uint64_t)(*source)->ops->tracer(*source)->tid == tracer)
			injection->lender = *source;
	if (tracer && !injection->lender)
		return error_new("process %" PRIu64 " traces it; in GDB, use `collector enable`",
				 tracer);
	return NULL;
}

static struct error *inject_by_ptrace(struct injection *injection)
{
	struct error *err = find_lender(injection);
	pthread_t tracer;
	void *result;

	if (err)
		return err;
	if (injection->lender) {
		worker_run(injection->lender->ops->tracer(injection->lender), inject_as_tracer,
			   injection);
		return injection->failure;
	}

	/* A tracer can detach only from a stopped thread, but its end frees all. */
	const int errnum = pthread_create(&tracer, NULL, trace_and_inject, injection);
	if (errnum)
		return error_from_errno(errnum, "cannot start a thread");
	pthread_join(tracer, &result);
	return result;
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

struct stopped_thread {
	pid_t tid;
	uint64_t sp;
	bool is_in_call;
	struct danger danger;
};

typedef VECTOR(struct stopped_thread) stopped_threads;

static void survey(struct injection *injection, stopped_threads *threads)
{
	pid_list tids = { 0 };

	procfs_threads(injection->process->pid, &tids);
	vector_for_each (tid, &tids) {
		struct registers registers;
		long call;

		if (read_stopped_thread(injection->process, *tid, &registers, &call))
			vector_push(threads, (struct stopped_thread){
						     *tid, registers.value[REGISTER_SP], call >= 0,
						     safety_find_lock(&injection->safety,
								      &registers, call) });
	}
	vector_deinit(&tids);
}

/* A runtime that is loaded takes the loader's locks, and no others. */
static void excuse_allocators(struct injection *injection, stopped_threads *threads)
{
	if (!exports_find_in_runtime(&injection->safety.exports, RUNTIME_ATTACH_SYMBOL))
		return;
	vector_for_each (thread, threads)
		if (thread->danger.place && !thread->danger.is_only_for_dlopen)
			return;
	vector_for_each (thread, threads)
		thread->danger = (struct danger){ 0 };
}

static void consider_thread(struct injection *injection, const struct stopped_thread *thread,
			    struct debugger_call *call)
{
	const char *place = thread->danger.place;

	call->needs_others |= place != NULL;
	if (place || (place = safety_check_stack(&injection->safety, thread->sp))) {
		if (!call->safe_addresses[0]) {
			call->place = place;
			call->safe_addresses[0] = thread->danger.way_out;
		}
	} else if (call->stack_count < ARRAY_SIZE(call->stacks)) {
		call->stacks[call->stack_count++] = thread->sp;
	} else if (!thread->is_in_call) { /* as the one at a breakpoint is not */
		call->stacks[(size_t)thread->tid % ARRAY_SIZE(call->stacks)] = thread->sp;
	}
}

static struct error *prepare_debugger_call(struct injection *injection, struct debugger_call *call)
{
	stopped_threads threads = { 0 };

	*call = (struct debugger_call){ .pid = injection->process->pid };
	survey(injection, &threads);
	excuse_allocators(injection, &threads);
	vector_for_each (thread, &threads)
		consider_thread(injection, thread, call);
	vector_deinit(&threads);
	if (!call->stack_count && !call->place)
		return error_new("it is running; interrupt it first");
	if (!call->stack_count && !call->safe_addresses[0]) {
		/* Whether or not the program has started, it is likely to come by one of these. */
		call->safe_addresses[0] = procfs_auxiliary(injection->safety.maps.reader, AT_ENTRY);
		call->safe_addresses[1] =
			exports_find_in_libc(&injection->safety.exports, "malloc");
	}
	if (!call->stack_count)
		return NULL;
	call->place = NULL;

	struct error *err = plant(injection);
	call->function = injection->stub.function;
	return err;
}

bool inject_is_possible_yet(const struct process *process)
{
	struct task_stat stat;

	return procfs_stat(process->pid, 0, &stat) && stat.state != 'T' &&
	       syscall(SYS_kcmp, process->pid, stat.parent, KCMP_VM, 0, 0) != 0;
}

/* With @call it is only prepared. */
static struct error *run(struct injection *injection, struct debugger_call *call)
{
	struct process *process = injection->process;
	struct error *err = address_space_reload(process->space);

	safety_init(&injection->safety, process);
	if (!err)
		err = inject_check(injection->safety.maps.reader, injection->runtime);
	if (!err && access_memory(process) < 0)
		err = error_from_errno(errno, "cannot open its memory");
	if (!err)
		err = call ? prepare_debugger_call(injection, call) : inject_by_ptrace(injection);
	safety_deinit(&injection->safety);
	return injection->is_done ? err
				  : error_wrap(err, "cannot load Dwell's runtime into the process");
}

struct error *inject(struct process *process, const char *runtime, uint64_t key)
{
	return run(&(struct injection){ process, runtime, key, .patience = SAFE_POINT_TIMEOUT },
		   NULL);
}

void inject_if_easy(struct process *process, const char *runtime, uint64_t key)
{
	error_destroy(
		run(&(struct injection){ process, runtime, key, .patience = EASY_TIMEOUT }, NULL));
}

struct error *inject_prepare_call(struct process *process, const char *runtime, uint64_t key,
				  struct debugger_call *ret)
{
	return run(&(struct injection){ .process = process, .runtime = runtime, .key = key }, ret);
}
