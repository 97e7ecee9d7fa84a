#include "config.h"

#include "collector/sources/link/traced.h"

#include "collector/base/clock.h"
#include "collector/base/file.h"
#include "collector/base/text.h"
#include "collector/sources/link/link.h"
#include "collector/sources/link/program.h"
#include "collector/sources/trace/races.h"
#include "collector/sources/trace/tracing.h"

#define AUDIT_PERIOD (100 * NS_PER_MS)
/* A process whose runtime has not spoken by then has none. */
#define TIME_TO_JOIN (500 * NS_PER_MS)

struct traced {
	struct source source;
	struct link *link;
	struct tracing *tracing;
	unsigned kinds;
	uint64_t next_audit;
	struct map settled; /* pid -> the birth of an image that needs no further look */
};

static struct traced *traced_of(struct source *source)
{
	return (struct traced *)source;
}

static const char *name_of(const struct process *process)
{
	if (process->executable)
		return path_base(process->executable);
	return process->threads.count ? process->threads.items[0]->name : "a descendant";
}

/* It has hung already, and the call that loads the runtime might hang too or disturb the scene. */
static bool is_left_alone(const struct traced *traced, const struct process *process)
{
	return process->deadlocks.is_hung && traced->kinds == TRACE_BIT(TRACE_DEADLOCK);
}

static bool is_settled(struct traced *traced, const struct process *process)
{
	const struct map_entry *entry = map_find(&traced->settled, (uint64_t)process->pid);

	return !process->writer || process->awaits_exec || !process->threads.count ||
	       is_left_alone(traced, process) || (entry && entry->value == process->born) ||
	       link_has_followed(traced->link, process);
}

static void settle(struct traced *traced, const struct process *process)
{
	map_insert(&traced->settled, (uint64_t)process->pid)->value = process->born;
}

/* Reaching one process may end others. */
static void for_each_process(struct traced *traced,
			     void (*visit)(struct traced *traced, struct process *process))
{
	const struct map *processes = &traced->source.collection->processes;
	pid_list pids = { 0 };

	map_for_each (entry, processes)
		vector_push(&pids, (pid_t)entry->key);
	vector_for_each (pid, &pids)
		if (map_get(processes, (uint64_t)*pid))
			visit(traced, map_get(processes, (uint64_t)*pid));
	vector_deinit(&pids);
}

/* The engine may not have told us yet. */
static bool is_ending(const struct process *process)
{
	vector_for_each (thread, &process->threads)
		if (!procfs_is_ending(process->pid, (*thread)->tid))
			return false;
	return true;
}

static void reach_descendant(struct traced *traced, struct process *process)
{
	if (is_settled(traced, process) || !inject_is_possible_yet(process))
		return;

	AUTO(error_destroy) struct error *err = link_reach(traced->link, process, 0);
	if (err && (err->errnum == EAGAIN || is_ending(process)))
		return;
	settle(traced, process);
	if (err)
		link_warn_untraced(traced->link, name_of(process), process->pid, err->message);
	else if (link_awaits_call(traced->link, process->pid) &&
		 procfs_is_alive(process->collection->target.pid))
		collection_message(process->collection, SEVERITY_WARNING,
				   "process %d is traced only once GDB gets a `collector` command "
				   "with it as the current inferior",
				   process->pid);
}

/* It was started in a way that the runtime does not see, or just as tracing came on. */
static void reach_straggler(struct traced *traced, struct process *process)
{
	const uint64_t since = MAX(process->born, traced->link->changed_at);

	if (clock_now() - since < TIME_TO_JOIN || is_settled(traced, process))
		return;
	/* A debugger may keep it in the loader for long. */
	if (!link_has_joined(traced->link, process) &&
	    link_may_be_preloaded(traced->link, process->pid, process->threads.items[0]->tid))
		return;
	/* It may have spoken just now, and then written its title over its environment. */
	link_drain(traced->link);
	if (is_settled(traced, process))
		return;
	reach_descendant(traced, process);
	if (is_settled(traced, process) && !link_awaits_call(traced->link, process->pid))
		link_warn_untraced(
			traced->link, name_of(process), process->pid,
			"Dwell's runtime reached it late, so its first calls are missing");
}

static struct error *reach_all(struct traced *traced, unsigned kinds)
{
	struct collection *collection = traced->source.collection;
	struct process *target = map_get(&collection->processes, (uint64_t)collection->target.pid);

	map_clear(&traced->settled);
	link_changed(traced->link);
	map_for_each (entry, &collection->processes)
		if (is_left_alone(traced, entry->pointer))
			collection_message(
				collection, SEVERITY_WARNING,
				"process %d hangs already, so nothing is loaded into it and potential deadlocks are not looked for",
				(pid_t)entry->key);
	/* A debugger that has followed a fork may have outlived it. */
	if (target && procfs_is_alive(target->pid) && !is_left_alone(traced, target)) {
		struct error *err = link_reach(traced->link, target, kinds);

		if (err)
			return error_wrap(err, "cannot trace %s (process %d)", name_of(target),
					  target->pid);
		if (!target->awaits_exec)
			settle(traced, target);
	}
	for_each_process(traced, reach_descendant);
	return NULL;
}

static void tidy(struct traced *traced, struct process *process)
{
	link_tidy(traced->link, process);
}

static void tidy_all(struct traced *traced)
{
	link_drain(traced->link);
	for_each_process(traced, tidy);
}

static struct error *traced_follow(struct source *source)
{
	struct traced *traced = traced_of(source);
	const unsigned before = traced->kinds;
	const unsigned wanted = settings_traces(&source->collection->settings) & TRACED_IN_TARGET;
	struct error *err = wanted & ~before & TRACE_BIT(TRACE_RACES)
				    ? races_check_target(source->collection)
				    : NULL;

	if (err)
		return err;
	traced->kinds = wanted;
	tracing_follow(traced->tracing);
	if (traced->kinds & ~before)
		return reach_all(traced, traced->kinds & ~before);
	if (traced->kinds != before)
		tidy_all(traced);
	return NULL;
}

static void traced_destroy(struct traced *traced)
{
	tracing_destroy(traced->tracing);
	if (traced->link) {
		traced->link->inbox.control.tracing_key = 0;
		inbox_publish(&traced->link->inbox);
		tidy_all(traced);
	}
	link_release(traced->link);
	map_deinit(&traced->settled);
	free(traced);
}
DEFINE_AUTO(struct traced, traced_destroy)

static struct error *traced_start(struct collection *collection, struct source **ret)
{
	AUTO(traced_destroy) struct traced *traced = NEW(struct traced);
	struct error *err;

	traced->source = (struct source){ .ops = &traced_source, .collection = collection };
	if ((err = link_acquire(collection, &traced->link)) ||
	    (err = tracing_create(collection, &traced->tracing)))
		return error_wrap(err, "cannot trace");
	traced->link->inbox.control.tracing_key = tracing_key(traced->tracing);
	if ((err = traced_follow(&traced->source)))
		return err;
	*ret = &TAKE(traced)->source;
	return NULL;
}

static void traced_drain(struct source *source)
{
	struct traced *traced = traced_of(source);
	const uint64_t due = tracing_drain(traced->tracing);

	if (clock_now() >= traced->next_audit) {
		link_drain(traced->link);
		for_each_process(traced, reach_straggler);
		traced->next_audit = clock_now() + AUDIT_PERIOD;
	}
	source->deadline = MIN(due, traced->next_audit);
}

/* A child of vfork, which has no runtime of its own, is no such image. */
static bool was_executed_while_tracing(const struct traced *traced, const struct process *process)
{
	return process->lineage[0] ? text_ends_with(process->lineage, "_x1") &&
					     process->born > traced->link->changed_at
				   : process->collection->target.at_exec;
}

static void check_has_joined(struct traced *traced, const struct process *process)
{
	link_drain(traced->link);
	if (is_settled(traced, process) || link_has_joined(traced->link, process) ||
	    !process->executable || !was_executed_while_tracing(traced, process))
		return;

	const char *obstacle = program_obstacle(process->executable);
	AUTO_FREE char *cause =
		xasprintf("it %s", obstacle ? obstacle : "ran without Dwell's runtime");
	link_warn_untraced(traced->link, name_of(process), process->pid, cause);
}

static void traced_thread_ending(struct source *source, struct thread *thread, uint64_t time)
{
	struct traced *traced = traced_of(source);
	const struct process *process = thread->process;

	if (process->threads.count > 1)
		return;
	check_has_joined(traced, process);
	link_forget(traced->link, process, time);
	map_remove(&traced->settled, (uint64_t)process->pid);
}

static void traced_stop(struct source *source)
{
	struct traced *traced = traced_of(source);

	link_drain(traced->link);
	map_for_each (entry, &source->collection->processes)
		if (link_awaits_call(traced->link, (pid_t)entry->key) &&
		    !link_has_joined(traced->link, entry->pointer))
			link_warn_untraced(
				traced->link, name_of(entry->pointer), (pid_t)entry->key,
				"it never came to a place where Dwell's runtime could be loaded");
	traced_destroy(traced);
}

const struct source_ops traced_source = {
	.name = "tracing",
	.start = traced_start,
	.stop = traced_stop,
	.drain = traced_drain,
	.follow = traced_follow,
	.thread_ending = traced_thread_ending,
};
