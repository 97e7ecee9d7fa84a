/* The ptrace engine: at each tick, the threads that are running are stopped for a moment. */
#include "config.h"

#include "collector/sources/ptrace/engine.h"

#include <signal.h>
#include <sys/signalfd.h>

#include "collector/base/clock.h"
#include "collector/sources/family.h"
#include "collector/sources/ptrace/stops.h"
#include "collector/sources/ptrace/tracer.h"
#include "collector/sources/ptrace/worker.h"
#include "collector/sources/source.h"

/* A thread on another CPU stops sooner than we could fall asleep and be woken. */
#define SPIN_TIME (40 * NS_PER_US)
/* For so long at most, system calls are served without a look at anything else. */
#define CALLS_TURN (500 * NS_PER_US)
#define CALL_SPIN_TIME (25 * NS_PER_US)
#define IDLE_SCAN_PERIOD (20 * NS_PER_MS)
/* Of looking through the tracees for a stop. */
#define SCAN_COST_PER_TRACEE UINT64_C(20)

enum {
	SCAN_BUDGET = 200, /* one part in so many of a core */
	SLEEPS_AFTER_VAIN_SPIN = 32,
};

struct ptrace_source {
	struct source source;
	struct worker worker;
	struct tracer tracer;
	int signal_fd;
	bool is_sampling;
	uint64_t scanned_at;
	const pid_list *running;
	pid_t announced; /* by the last SIGCHLD */
	unsigned sleeps_left;
	struct error *failure;
};

static struct ptrace_source *ptrace_of(struct source *source)
{
	return (struct ptrace_source *)source;
}

static pid_t take_announcement(const struct ptrace_source *engine)
{
	struct signalfd_siginfo info;

	return read(engine->signal_fd, &info, sizeof(info)) == sizeof(info) ? (pid_t)info.ssi_pid
									    : 0;
}

/* Spinning saves a wake-up, but is in vain if the thread blocks or needs our CPU. */
static bool spin_for_stop(struct ptrace_source *engine)
{
	const uint64_t until = clock_now() + (engine->sleeps_left ? 0 : CALL_SPIN_TIME);

	do
		if (tracer_serve_all(&engine->tracer))
			return true;
	while (clock_now() < until);
	engine->sleeps_left =
		engine->sleeps_left ? engine->sleeps_left - 1 : SLEEPS_AFTER_VAIN_SPIN;
	return false;
}

/* One stop at a system call is mostly followed by another, too soon for the agent's main loop. */
static void serve_calls(struct ptrace_source *engine)
{
	/* Of uneven length, or the tick after it would keep in step with the program. */
	const uint64_t start = clock_now(),
		       until = start + CALLS_TURN / 2 + start % (CALLS_TURN / 2);
	struct pollfd signal = { .fd = engine->signal_fd, .events = POLLIN };

	engine->tracer.turn_ends_at = until;
	for (uint64_t now; (now = clock_now()) < until && !engine->tracer.target_ended;) {
		const struct timespec rest = timespec_from_ns(until - now);

		if (spin_for_stop(engine))
			continue;
		if (ppoll(&signal, 1, &rest, NULL) <= 0)
			return;
		take_announcement(engine);
	}
}

static void scan(struct ptrace_source *engine)
{
	tracer_serve_all(&engine->tracer);
	engine->scanned_at = clock_now();
	engine->source.deadline = engine->scanned_at + IDLE_SCAN_PERIOD;
}

static void serve_job(void *context)
{
	struct ptrace_source *engine = context;

	if (engine->announced)
		tracer_serve(&engine->tracer, engine->announced);
	tracer_serve_interrupted(&engine->tracer);
	if (engine->announced && engine->tracer.stops_at_calls)
		serve_calls(engine);
	scan(engine);
}

static bool is_listed(const pid_list *list, pid_t tid)
{
	vector_for_each (item, list)
		if (*item == tid)
			return true;
	return false;
}

static void sample_job(void *context)
{
	struct ptrace_source *engine = context;
	struct tracer *tracer = &engine->tracer;

	tracer_interrupt(tracer, engine->running);
	const uint64_t until = clock_now() + SPIN_TIME;
	while (tracer_serve_interrupted(tracer) && clock_now() < until)
		continue;

	/* SIGCHLDs merge, so ours may hide another's. Looking for that is put off if it is dear. */
	const pid_t announced = take_announcement(engine);
	const uint64_t due =
		engine->scanned_at + SCAN_BUDGET * SCAN_COST_PER_TRACEE * tracer->tracees.count;
	tracer_serve_interrupted(tracer);
	if (clock_now() >= due || tracer->stops_at_calls ||
	    (announced && !is_listed(engine->running, announced)))
		scan(engine);
	else
		engine->source.deadline = MIN(engine->source.deadline, due);
}

static void sample_running(struct source *source, const pid_list *running)
{
	struct ptrace_source *engine = ptrace_of(source);

	engine->running = running;
	if (running->count)
		worker_run(&engine->worker, sample_job, engine);
}

static void attach_job(void *context)
{
	struct ptrace_source *engine = context;

	engine->failure = tracer_attach(&engine->tracer);
}

static bool serve_rest(void *tracer)
{
	return tracer_serve_interrupted(tracer);
}

/* A thread that we have interrupted may have a call to repair. One deep in the kernel has not. */
static void finish_job(void *context)
{
	struct ptrace_source *engine = context;

	engine->tracer.stops_at_calls = false;
	tracer_serve_all(&engine->tracer);
	/* A thread that is let go at the entry of a call makes it as if a signal were due. */
	tracer_switch_calls(&engine->tracer);
	stops_await_last(serve_rest, &engine->tracer);
	tracer_report_clocks(&engine->tracer);
}

static void ptrace_destroy(struct ptrace_source *engine)
{
	worker_deinit(&engine->worker);
	tracer_deinit(&engine->tracer);
	close_and_reset(&engine->signal_fd);
	free(engine);
}
DEFINE_AUTO(struct ptrace_source, ptrace_destroy)

static struct error *watch_children(struct ptrace_source *engine)
{
	sigset_t child;

	sigemptyset(&child);
	sigaddset(&child, SIGCHLD);
	signal(SIGCHLD, SIG_DFL);
	sigprocmask(SIG_BLOCK, &child, NULL);
	engine->signal_fd = signalfd(-1, &child, SFD_NONBLOCK | SFD_CLOEXEC);
	return engine->signal_fd < 0 ? error_from_errno(errno, "signalfd") : NULL;
}

static struct error *start_as(const struct source_ops *ops, struct collection *collection,
			      struct source **ret)
{
	if (collection->target.has_debugger)
		return error_new("a process has one tracer, and that is the debugger");

	AUTO(ptrace_destroy) struct ptrace_source *engine = NEW(struct ptrace_source);
	struct error *err;
	engine->source = (struct source){ ops, collection, 0 };
	engine->tracer.is_engine = ops == &ptrace_engine;
	engine->tracer.collection = collection;
	if ((err = watch_children(engine)) || (err = worker_init(&engine->worker)))
		return err;
	worker_run(&engine->worker, attach_job, engine);
	if (engine->failure)
		return engine->failure;

	engine->is_sampling = collection_is_profiling(collection);
	if (engine->tracer.is_engine) {
		family_rescan(collection);
		tracer_restart_clocks(&engine->tracer);
	}
	*ret = collection->tracer = &TAKE(engine)->source;
	return NULL;
}

static struct error *ptrace_start(struct collection *collection, struct source **ret)
{
	return start_as(&ptrace_engine, collection, ret);
}

static struct error *follower_start(struct collection *collection, struct source **ret)
{
	return start_as(&ptrace_follower, collection, ret);
}

/* Until its stop is served, an interrupted wait would fail with EINTR if we were killed. */
static void begin_calls_job(void *tracer)
{
	tracer_switch_calls(tracer);
	stops_await_last(serve_rest, tracer);
}

void ptrace_stop_at_calls(struct source *tracer, bool stops)
{
	struct ptrace_source *engine = ptrace_of(tracer);
	const bool begins = stops && !engine->tracer.stops_at_calls;

	engine->tracer.stops_at_calls = stops;
	if (begins)
		worker_run(&engine->worker, begin_calls_job, &engine->tracer);
}

static void ptrace_stop(struct source *source)
{
	struct ptrace_source *engine = ptrace_of(source);

	worker_run(&engine->worker, finish_job, engine);
	source->collection->tracer = NULL;
	ptrace_destroy(engine);
}

static void ptrace_watch(struct source *source, poll_list *list)
{
	vector_push(list, (struct pollfd){ .fd = ptrace_of(source)->signal_fd, .events = POLLIN });
}

static void ptrace_drain(struct source *source)
{
	struct ptrace_source *engine = ptrace_of(source);

	engine->announced = take_announcement(engine);
	if (engine->announced || clock_now() >= source->deadline)
		worker_run(&engine->worker, serve_job, engine);
}

static struct error *ptrace_follow(struct source *source)
{
	struct ptrace_source *engine = ptrace_of(source);
	const bool wanted = collection_is_profiling(source->collection);

	if (wanted && !engine->is_sampling)
		tracer_restart_clocks(&engine->tracer);
	engine->is_sampling = wanted;
	return NULL;
}

static int take_job_stop(struct source *source)
{
	struct tracer *tracer = &ptrace_of(source)->tracer;
	const int number = tracer->job_stop;

	tracer->job_stop = 0;
	return number;
}

static struct worker *tracer_of(struct source *source)
{
	return &ptrace_of(source)->worker;
}

static void serve_stop(struct source *source, pid_t tid)
{
	struct tracer *tracer = &ptrace_of(source)->tracer;

	tracer->is_lent = true;
	tracer_serve(tracer, tid);
	tracer->is_lent = false;
}

const struct source_ops ptrace_engine = {
	.name = "ptrace",
	.start = ptrace_start,
	.stop = ptrace_stop,
	.watch = ptrace_watch,
	.drain = ptrace_drain,
	.follow = ptrace_follow,
	.take_job_stop = take_job_stop,
	.tracer = tracer_of,
	.serve_stop = serve_stop,
	.traits.is_tracer = true,
	.sample_running = sample_running,
};

const struct source_ops ptrace_follower = {
	.name = "tracer",
	.start = follower_start,
	.stop = ptrace_stop,
	.watch = ptrace_watch,
	.drain = ptrace_drain,
	.take_job_stop = take_job_stop,
	.tracer = tracer_of,
	.serve_stop = serve_stop,
};
