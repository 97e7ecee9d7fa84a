#include "config.h"

#include "collector/sources/deep/stopper.h"

#include <sys/ptrace.h>

#include "collector/arch/interrupted.h"
#include "collector/base/clock.h"
#include "collector/sources/deep/preempter.h"
#include "collector/sources/ptrace/repair.h"
#include "collector/sources/ptrace/worker.h"
#include "collector/sources/stacks.h"
#include "collector/sources/states/blocked.h"

/* One deep spell makes another likely, and perf alone would tell us too late. */
#define ALERT_TIME (100 * NS_PER_MS)
#define SPIN_TIME (60 * NS_PER_US)
#define LONGEST_REST (20 * NS_PER_MS)
#define RECHECK_PERIOD (100 * NS_PER_US)

enum {
	STOP_BUDGET = 20, /* a thread is stopped for one part in so many of its time, at most */
};

/* A thread is traced only from our request until its stop, so others can still debug the target. */
struct stopper {
	struct source source;
	struct worker worker;
	pid_list wanted, seized;
	uint64_t alert_until, next_stop;
};

static struct thread *thread_of(const struct stopper *stopper, pid_t tid)
{
	return map_get(&stopper->source.collection->threads, (uint64_t)tid);
}

static void sample(struct stopper *stopper, struct thread *thread, const struct stop *stop)
{
	struct unwind_input input = { .read_memory = access_read_memory,
				      .context = thread->process };
	const uint64_t start = clock_now();
	struct user_regs_struct registers;

	if (ptrace(PTRACE_GETREGS, stop->tid, NULL, &registers))
		return;
	repair_call(thread, &(struct restarts){ 0 }, stop, &registers);
	registers_from_ptrace(&registers, &input.registers);
	if (thread->held.samples.count && registers_are_native(&registers) &&
	    input.registers.value[REGISTER_SP] <= thread->held.highest_sp) {
		const struct captured_stack whole = stacks_capture(thread->process, &input);

		held_release(thread, &whole);
	}

	const uint64_t now = clock_now();
	watch_delayed(thread, now - start);
	/* The first walk also reads unwind tables. */
	stopper->next_stop = now + MIN(STOP_BUDGET * (now - start), LONGEST_REST);
}

/* Returns whether @tid is no longer ours. */
static bool serve(struct stopper *stopper, pid_t tid)
{
	struct thread *thread = thread_of(stopper, tid);
	struct stop stop;

	/* A thread that executes a program reports under the id of its process. */
	if (!stops_peek(tid, &stop) && (errno != ECHILD || !stops_peek(0, &stop)))
		return errno == ECHILD;
	if (stop.kind == STOP_EXIT) {
		if (stop.tid != stopper->source.collection->target.pid)
			stops_consume(&stop);
		return true;
	}
	if (stop.kind == STOP_EXEC)
		repair_privileges(stop.tid);
	else if (thread && stop.tid == tid && stop.kind != STOP_JOB)
		sample(stopper, thread, &stop);
	stops_detach(&stop);
	return true;
}

static void serve_until(struct stopper *stopper, uint64_t deadline)
{
	do {
		for (size_t i = stopper->seized.count; i-- > 0;) {
			errno = 0;
			if (serve(stopper, stopper->seized.items[i]))
				vector_swap_remove(&stopper->seized, i);
		}
	} while (stopper->seized.count && clock_now() < deadline);
}

static void stop_job(void *context)
{
	struct stopper *stopper = context;

	vector_for_each (tid, &stopper->wanted) {
		if (ptrace(PTRACE_SEIZE, *tid, NULL, (long)PTRACE_O_TRACEEXEC)) {
			continue;
		}
		ptrace(PTRACE_INTERRUPT, *tid, NULL, NULL);
		vector_push(&stopper->seized, *tid);
	}
	serve_until(stopper, stopper->wanted.count ? clock_now() + SPIN_TIME : 0);
	stopper->wanted.count = 0;
}

static bool serve_rest(void *context)
{
	struct stopper *stopper = context;

	serve_until(stopper, 0);
	return stopper->seized.count;
}

static void finish_job(void *context)
{
	stops_await_last(serve_rest, context);
}

static void preempt(struct stopper *stopper)
{
	if (!stopper->wanted.count)
		return;

	const uint64_t cost =
		preempter_visit(stopper->source.collection, &stopper->wanted, &stopper->worker);
	stopper->next_stop = clock_now() + MIN(STOP_BUDGET * cost, LONGEST_REST);
}

static bool is_seized(const struct stopper *stopper, pid_t tid)
{
	vector_for_each (seized, &stopper->seized)
		if (*seized == tid)
			return true;
	return false;
}

/* Those whose latest sample was deep, and which have not blocked since. */
static void choose(struct stopper *stopper, uint64_t now)
{
	struct collection *collection = stopper->source.collection;
	pid_list *deep = &collection->deep.threads;

	for (size_t i = deep->count; i-- > 0;) {
		struct thread *thread = thread_of(stopper, deep->items[i]);

		if (!thread || !thread->held.samples.count) {
			if (thread)
				thread->held.is_listed = false;
			vector_swap_remove(deep, i);
			continue;
		}
		stopper->alert_until = now + ALERT_TIME;
		if (now >= stopper->next_stop && !is_seized(stopper, thread->tid) &&
		    vector_last(&thread->held.samples).time.time == thread->ledger.sampled_at &&
		    blocked_find(thread, NULL) == POLL_RUNNING)
			vector_push(&stopper->wanted, thread->tid);
	}
}

static void stopper_drain(struct source *source)
{
	struct stopper *stopper = (struct stopper *)source;
	struct collection *collection = source->collection;
	const uint64_t now = clock_now();

	choose(stopper, now);
	if (stopper->wanted.count && !stopper->worker.is_running) {
		AUTO(error_destroy) struct error *err = worker_init(&stopper->worker);

		collection->deep.may_stop = !err;
	}
	if (stopper->worker.is_running && !stopper->seized.count &&
	    (collection->target.has_debugger || collection->tracer))
		preempt(stopper);
	else if (stopper->worker.is_running && (stopper->wanted.count || stopper->seized.count))
		worker_run(&stopper->worker, stop_job, stopper);
	stopper->wanted.count = 0;
	if (stopper->seized.count)
		source->deadline = now + RECHECK_PERIOD;
	else
		source->deadline = now < stopper->alert_until ? now + collection->settings.interval
							      : UINT64_MAX;
}

static struct error *stopper_start(struct collection *collection, struct source **ret)
{
	struct stopper *stopper = NEW(struct stopper);

	stopper->source = (struct source){ .ops = &deep_stopper,
					   .collection = collection,
					   .deadline = UINT64_MAX };
	collection->deep.may_stop = true;
	*ret = &stopper->source;
	return NULL;
}

static void release_threads(struct source *source)
{
	struct stopper *stopper = (struct stopper *)source;

	if (stopper->worker.is_running)
		worker_run(&stopper->worker, finish_job, stopper);
}

static void stopper_stop(struct source *source)
{
	struct stopper *stopper = (struct stopper *)source;
	struct collection *collection = source->collection;

	release_threads(source);
	worker_deinit(&stopper->worker);
	if (collection->deep.cut_by_copy > MAX(collection->quality[QUALITY_SAMPLES] / 100, 10) &&
	    collection->quality[QUALITY_TRUNCATED])
		collection_message(
			collection, SEVERITY_WARNING,
			"stacks were deeper than the %u KiB that perf copies, and the rest "
			"could not be read in time; the signal engine takes 512 KiB",
			(collection->traits.copies_stacks + 512) >> 10);
	vector_deinit(&stopper->wanted);
	vector_deinit(&stopper->seized);
	free(stopper);
}

const struct source_ops deep_stopper = {
	.name = "deep stacks",
	.start = stopper_start,
	.stop = stopper_stop,
	.drain = stopper_drain,
	.release_threads = release_threads,
};
