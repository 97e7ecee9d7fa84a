#include "config.h"

#include "collector/runtime/life.h"

#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "collector/runtime/forks.h"
#include "collector/runtime/hooks.h"
#include "collector/runtime/kernel.h"
#include "collector/runtime/mappings.h"
#include "collector/runtime/sample.h"
#include "collector/runtime/session.h"
#include "collector/runtime/signals.h"
#include "collector/runtime/trace/kinds.h"

enum {
	MAX_ARGUMENTS_SIZE = 128 << 10,
};

static pthread_key_t slot_key;
static const char *runtime_path;
static uint64_t inherited_key;
static uint32_t followed_generation;
static __thread __attribute__((tls_model("initial-exec"))) struct news coming_fork;

const char *life_runtime_path(void)
{
	return runtime_path;
}

uint64_t life_inherited_key(void)
{
	return inherited_key;
}

static void on_thread_end(void *slot)
{
	const uint64_t rest = threads_take_rest();

	/* In this order, so that no sample follows the news of the end. */
	threads_leave(slot);
	session_report(&(struct news){ .type = RING_THREAD_END, .duration = rest });
}

static void enter(struct slot *slot)
{
	if (!slot)
		return;
	pthread_setspecific(slot_key, slot);
	signals_admit_ticks();
	threads_enter(slot);
}

static void before_fork(void)
{
	forks_begin();
	coming_fork = (struct news){
		.type = RING_SPAWNED,
		.time = kernel_clock(CLOCK_MONOTONIC),
		.parent = kernel_tid(),
	};
}

static void report_followed(const char *refusal)
{
	session_report(&(struct news){
		.type = RING_FOLLOWED,
		.detail = followed_generation,
		.body = refusal,
		.body_size = refusal ? strlen(refusal) : 0,
	});
}

/* Start and stop the kinds of tracing as the agent says. Returns NULL, or why one cannot start. */
static const char *follow_agent(void)
{
	HELD struct ring *ring = session_hold();

	if (!ring)
		return "the experiment has closed";

	const uint32_t generation = ring->control.generation;
	const char *refusal = trace_follow(ring->control.tracing_key);
	followed_generation = generation; /* only now, as a child inherits it */
	return refusal;
}

static void in_forked_child(void)
{
	struct slot *slot = threads_forked(pthread_getspecific(slot_key));

	forks_end_in_child();
	session_forked();
	signals_forked();
	session_report(&coming_fork);
	trace_forked();
	if (!session_key())
		trace_close();
	report_followed(NULL);
	if (session_samples())
		enter(slot);
}

static bool prepare(void)
{
	Dl_info self;

	if (runtime_path)
		return true;
	hooks_resolve();
	if (!dladdr(&slot_key, &self) || pthread_key_create(&slot_key, on_thread_end) ||
	    pthread_atfork(before_fork, forks_end_in_parent, in_forked_child))
		return false;
	runtime_path = self.dli_fname;
	return true;
}

static void report_start(int argc, char **argv)
{
	/* The kernel lays the arguments end to end. */
	const size_t size = argc ? (size_t)(strchr(argv[argc - 1], '\0') + 1 - argv[0]) : 0;

	session_report(&(struct news){
		.type = RING_STARTED,
		.parent = (pid_t)KERNEL(getppid),
		.body = argv[0],
		.body_size = size <= MAX_ARGUMENTS_SIZE ? size : 0,
	});
	mappings_report();
}

static void start_tracing(void)
{
	HELD struct ring *ring = session_hold();
	const char *refusal = follow_agent();
	int32_t pid = kernel_pid();

	report_followed(refusal);
	if (ring && atomic_compare_exchange_strong(&ring->founder, &pid, 0) && refusal)
		KERNEL(exit_group, EXIT_FAILURE);
}

/* We run before libc has set what getenv reads. */
static const char *inherited_variable(char *const *environment)
{
	static const char prefix[] = RING_VARIABLE "=";

	for (; environment && *environment; environment++)
		if (!strncmp(*environment, prefix, sizeof(prefix) - 1))
			return *environment + sizeof(prefix) - 1;
	return NULL;
}

/* An injected runtime may find the variable of an experiment that has closed, or none. */
/* NOLINTNEXTLINE(bugprone-reserved-identifier) */
extern void __tsan_init(void) __attribute__((weak));

static __attribute__((constructor)) void on_load(int argc, char **argv, char **environment)
{
	const int saved_errno = errno;

	/* We come even before ThreadSanitizer, whose wrappers of libc crash until it has started.
	 */
	if (__tsan_init)
		__tsan_init();

	const char *key = inherited_variable(environment);
	inherited_key = key ? strtoull(key, NULL, 16) : 0;
	if (prepare() && key && !session_open(inherited_key)) {
		report_start(argc, argv);
		if (session_samples()) {
			signals_install();
			enter(threads_reserve());
		}
		start_tracing();
	}
	errno = saved_errno;
}

static void adopt_threads(const struct ring *ring)
{
	const bool is_stepped = ring->control.steps_calls;

	if (is_stepped)
		KERNEL(getpid, RUNTIME_MARK);
	threads_adopt_wanted(ring);
	if (is_stepped)
		signals_raise_mark();
}

static const char *join(uint64_t key)
{
	const char *refusal = signals_restart(key);

	if (refusal) {
		trace_follow(0); /* a debugger makes its parting call after the agent has closed */
		return refusal;
	}
	hooks_redirect_loaded_objects();
	session_report(&(struct news){ .type = RING_ATTACHED });
	if (session_samples())
		signals_install();
	return NULL;
}

EXPORTED const char *dwell_runtime_attach(uint64_t key)
{
	const uint64_t present = session_key();

	if (!prepare())
		return "it has no room for another thread-specific key";
	if (present && present != key)
		return "another collection is sampling or tracing it";

	forks_hold_off();
	const char *refusal = present ? NULL : join(key);
	const bool has_joined = !refusal;
	if (has_joined)
		refusal = follow_agent();
	forks_allow();
	if (!has_joined)
		return refusal;
	report_followed(NULL); /* the caller tells of a refusal */

	struct ring *ring = session_hold();
	const bool is_idle = ring && !ring->control.tracing_key && !session_samples();
	if (!present && ring && session_samples())
		adopt_threads(ring);
	else if (threads_postpone_tick())
		signals_raise_mark(); /* takes a tick that is pending, which would end a wait */
	session_release(&ring);
	if (is_idle)
		session_close();
	return refusal;
}

void life_report_leaving(void)
{
	if (!session_samples() || !session_key())
		return;
	if (!session_is_own_process())
		session_report(&(struct news){ .type = RING_SPAWNED, .parent = session_pid() });
	else if (sample_was_taken())
		mappings_report();
	session_report(&(struct news){ .type = RING_LEAVING, .duration = threads_take_rest() });
}

static __attribute__((destructor)) void on_unload(void)
{
	life_report_leaving();
}

EXPORTED void _exit(int status)
{
	life_report_leaving();
	REAL(_exit)(status);
	__builtin_unreachable();
}

/* The parent tells of it too, so that children are numbered in the order of their forks. */
EXPORTED pid_t fork(void)
{
	const pid_t child = REAL(fork)();

	if (child > 0) {
		coming_fork.pid = coming_fork.tid = child;
		session_report(&coming_fork);
	}
	return child;
}

static __attribute__((noinline)) void begin_thread(struct slot *slot)
{
	session_report(&(struct news){ .type = RING_SPAWNED, .parent = slot->creator });
	enter(slot);
}

/* Ends in a jump, so that no frame of ours is in the thread's stacks. */
static void *run_thread(void *context)
{
	struct slot *slot = context;

	begin_thread(slot);
	return slot->start(slot->argument);
}

EXPORTED int pthread_create(pthread_t *newthread, const pthread_attr_t *attr,
			    void *(*start_routine)(void *), void *arg)
{
	struct slot *slot = session_samples() && session_key() ? threads_reserve() : NULL;

	if (!slot)
		return REAL(pthread_create)(newthread, attr, start_routine, arg);
	slot->start = start_routine;
	slot->argument = arg;
	slot->creator = kernel_tid();

	const int result = REAL(pthread_create)(newthread, attr, run_thread, slot);
	if (result)
		threads_release(slot);
	return result;
}

/* AddressSanitizer would otherwise end a program that has a library preloaded ahead of it. */
const char *__asan_default_options(void);
EXPORTED const char *__asan_default_options(void)
{
	return "verify_asan_link_order=0";
}
