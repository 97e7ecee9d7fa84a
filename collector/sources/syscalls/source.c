#include "config.h"

#include "collector/sources/syscalls/source.h"

#include "collector/base/clock.h"
#include "collector/format/kind_syscall.h"
#include "collector/sources/describe.h"
#include "collector/sources/family.h"
#include "collector/sources/ptrace/engine.h"
#include "collector/sources/syscalls/stopped.h"
#include "collector/sources/syscalls/tracepoints.h"

#define SETTLE_PERIOD (200 * NS_PER_MS)

struct syscalls {
	struct source source;
	struct tracepoints *tracepoints; /* or NULL */
	struct source *follower;	 /* our own tracer, or NULL */
	bool is_on;
	uint64_t next_settlement;
};

static struct syscalls *syscalls_of(struct source *source)
{
	return (struct syscalls *)source;
}

static void announce(struct collection *collection, const char *means, const struct error *why,
		     const char *cost)
{
	AUTO_FREE char *text =
		xasprintf("system calls are traced with %s, which adds about %s to each (%s)",
			  means, cost, why->message);

	collection_message(collection, SEVERITY_NOTE, "%s", text);
	reply_say(collection->notices, "S%s.", text + 1);
}

static struct error *choose_means(struct syscalls *syscalls)
{
	struct collection *collection = syscalls->source.collection;
	const struct target *target = &collection->target;
	AUTO(error_destroy) struct error *refusal = tracepoints_check();
	/* A debugger has asked the same, and does nothing for us if they are allowed. */
	const bool is_only_way = !refusal && target->has_debugger;

	if (!refusal && !(refusal = tracepoints_open(collection, &syscalls->tracepoints))) {
		collection_message(collection, SEVERITY_NOTE,
				   "system calls are traced with tracepoints");
		return NULL;
	}
	if (is_only_way)
		return TAKE(refusal);
	if (target->has_debugger && !(target->debugger_asks && *target->debugger_asks))
		return error_new("%s, so only a command in GDB can switch this on",
				 refusal->message);
	if (target->has_debugger) {
		announce(collection, "GDB's `catch syscall`", refusal, "0.4 ms");
		return NULL;
	}

	vector_for_each (other, &collection->sources)
		if ((*other)->ops->release_threads)
			(*other)->ops->release_threads(*other);

	struct error *err =
		collection->tracer ? NULL : ptrace_follower.start(collection, &syscalls->follower);
	if (!err)
		announce(collection, "ptrace", refusal, "60 microseconds");
	return error_wrap(err, "%s", refusal->message);
}

static void switch_to(struct syscalls *syscalls, bool on)
{
	struct collection *collection = syscalls->source.collection;

	if (on == syscalls->is_on)
		return;
	syscalls->is_on = on;
	collection->calls.are_stops = on && !syscalls->tracepoints;
	family_for_each_open(collection, describe_settings);
	if (on)
		collection->calls.since = clock_now();
	if (syscalls->tracepoints)
		tracepoints_enable(syscalls->tracepoints, on);
	else if (collection->tracer)
		ptrace_stop_at_calls(collection->tracer, on);
	if (!on)
		calls_end_all(collection, clock_now());
}

static void add_kind(struct process *process)
{
	if (process->writer)
		writer_add_kind(process->writer, &syscall_kind);
}

static struct error *syscalls_start(struct collection *collection, struct source **ret)
{
	AUTO_FREE struct syscalls *syscalls = NEW(struct syscalls);

	syscalls->source = (struct source){ &syscall_source, collection, 0 };
	struct error *err = choose_means(syscalls);
	if (err)
		return error_wrap(err, "cannot trace system calls");
	family_for_each_open(collection, add_kind);
	switch_to(syscalls, calls_are_wanted(collection));
	*ret = &TAKE(syscalls)->source;
	return NULL;
}

static void syscalls_stop(struct source *source)
{
	struct syscalls *syscalls = syscalls_of(source);

	switch_to(syscalls, false);
	if (syscalls->tracepoints)
		tracepoints_close(TAKE(syscalls->tracepoints));
	else if (source->collection->target.has_debugger && source->collection->founder->forks)
		collection_message(
			source->collection, SEVERITY_WARNING,
			"system calls are recorded only for the processes that GDB held");
	if (syscalls->follower)
		ptrace_follower.stop(syscalls->follower);
	free(syscalls);
}

static void syscalls_watch(struct source *source, poll_list *list)
{
	const struct syscalls *syscalls = syscalls_of(source);

	if (syscalls->tracepoints)
		perf_probes_watch(source->collection, list);
	if (syscalls->follower) {
		ptrace_follower.watch(syscalls->follower, list);
		source->deadline = MIN(source->deadline, syscalls->follower->deadline);
	}
}

static void syscalls_drain(struct source *source)
{
	struct syscalls *syscalls = syscalls_of(source);
	const uint64_t now = clock_now();

	source->deadline =
		syscalls->tracepoints ? perf_probes_drain(source->collection) : UINT64_MAX;
	if (syscalls->follower)
		ptrace_follower.drain(syscalls->follower);
	if (now < syscalls->next_settlement)
		return;
	calls_settle(source->collection, now);
	syscalls->next_settlement = now + SETTLE_PERIOD;
}

static struct error *syscalls_follow(struct source *source)
{
	switch_to(syscalls_of(source), calls_are_wanted(source->collection));
	return NULL;
}

static void syscalls_thread_ending(struct source *source, struct thread *thread, uint64_t time)
{
	if (syscalls_of(source)->tracepoints)
		perf_probes_catch_up(source->collection);
	calls_end(thread, time);
}

static int syscalls_take_job_stop(struct source *source)
{
	struct source *follower = syscalls_of(source)->follower;

	return follower ? ptrace_follower.take_job_stop(follower) : 0;
}

static struct worker *syscalls_tracer(struct source *source)
{
	struct source *follower = syscalls_of(source)->follower;

	return follower ? ptrace_follower.tracer(follower) : NULL;
}

static void syscalls_serve_stop(struct source *source, pid_t tid)
{
	ptrace_follower.serve_stop(syscalls_of(source)->follower, tid);
}

void syscalls_from_debugger(struct collection *collection, const struct call_report *report)
{
	const pid_t tid = report->tid;
	struct thread *thread = map_get(&collection->threads, (uint64_t)tid);

	if (!thread) {
		const pid_t pid = (pid_t)procfs_status_value(tid, "Tgid");

		if (map_get(&collection->processes, (uint64_t)pid))
			thread = family_thread(collection, pid, tid, clock_now());
	}
	if (!thread)
		return;
	/* The debugger catches calls only once the launcher has made way for the program. */
	if (!collection->traits.sees_switches &&
	    (thread->process->awaits_exec || call_stop_follows_exec(&report->stop)))
		thread = family_announce_exec(thread->process);
	if (report->is_elsewhere)
		stopped_elsewhere(thread, report->seen_at);
	else
		stopped_at_call(thread, &report->stop, report->seen_at);
	stopped_resuming(thread);
}

const struct source_ops syscall_source = {
	.name = "system calls",
	.start = syscalls_start,
	.stop = syscalls_stop,
	.watch = syscalls_watch,
	.drain = syscalls_drain,
	.follow = syscalls_follow,
	.thread_ending = syscalls_thread_ending,
	.take_job_stop = syscalls_take_job_stop,
	.tracer = syscalls_tracer,
	.serve_stop = syscalls_serve_stop,
};
