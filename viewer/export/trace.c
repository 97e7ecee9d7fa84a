/* Chrome's trace events, for Perfetto: each thread's stacks and states over time. */
#include "config.h"

#include <inttypes.h>

#include "collector/base/clock.h"
#include "collector/base/text.h"
#include "viewer/analysis/scan.h"
#include "viewer/export/job.h"

enum {
	/* Above any pid of Linux, so multiples of it make ids for tracks that are no threads. */
	PID_LIMIT = 1 << 22,
	NS_PER_TRACE_UNIT = 1000,
};

#define LONGEST_JITTER_NS NS_PER_MS

struct span {
	uint64_t end, duration, thread;
	node_id node;
	uint32_t state;
};

struct trace {
	const struct export_job *job;
	FILE *out;
	const char *separator;
	struct map pids; /* those in use */

	/* For the experiment at hand. */
	const struct experiment *experiment;
	const struct kind *clock;
	const struct profile *profile;
	const node_id *nodes; /* by stack */
	char **labels;
	uint64_t pid;
	VECTOR(struct span) spans;
};

/* A row of nested slices. */
struct track {
	uint64_t tid;
	VECTOR(const char *) open; /* outermost first */
};

static void put_string(FILE *out, const char *text)
{
	AUTO_FREE char *printable = text_printable(text);

	fputc('"', out);
	for (const char *next = printable; *next; next++) {
		if (*next == '"' || *next == '\\')
			fputc('\\', out);
		fputc(*next, out);
	}
	fputc('"', out);
}

/* The caller may add members, and closes the object. */
static void open_event(struct trace *trace, char phase, uint64_t tid, uint64_t time,
		       const char *name)
{
	fprintf(trace->out,
		"%s{\"ph\":\"%c\",\"pid\":%" PRIu64 ",\"tid\":%" PRIu64 ",\"ts\":%" PRIu64 ".%03u",
		trace->separator, phase, trace->pid, tid, time / NS_PER_TRACE_UNIT,
		(unsigned)(time % NS_PER_TRACE_UNIT));
	trace->separator = ",\n";
	fputs(",\"name\":", trace->out);
	put_string(trace->out, name);
}

static void put_track_name(struct trace *trace, const char *what, uint64_t tid, const char *name)
{
	open_event(trace, 'M', tid, 0, what);
	fputs(",\"args\":{\"name\":", trace->out);
	put_string(trace->out, name);
	fputs("}}", trace->out);
}

/*
 * From @time on, exactly these slices are open. Those that were so before go on. speedscope pairs
 * ends with beginnings by name and time, so a name that ends may begin again only 1 ns later.
 */
static void show(struct trace *trace, struct track *track, uint64_t time, const char *const *names,
		 size_t count)
{
	AUTO_DEINIT(map_deinit) struct map ended = { 0 };
	size_t kept = 0;

	while (kept < MIN(count, track->open.count) && track->open.items[kept] == names[kept])
		kept++;
	for (; track->open.count > kept; track->open.count--) {
		open_event(trace, 'E', track->tid, time, vector_last(&track->open));
		fputc('}', trace->out);
		map_insert(&ended, (uintptr_t)vector_last(&track->open));
	}
	for (bool is_late = false; kept < count; kept++) {
		is_late = is_late || map_find(&ended, (uintptr_t)names[kept]);
		open_event(trace, 'B', track->tid, time + is_late, names[kept]);
		fputc('}', trace->out);
		vector_push(&track->open, names[kept]);
	}
}

static void stack_names(const struct trace *trace, node_id leaf, text_list *names)
{
	const struct node *nodes = trace->profile->nodes.items;
	size_t depth = 0;

	for (node_id node = leaf; node != ROOT_NODE; node = nodes[node].parent)
		depth++;
	vector_reserve(names, depth);
	names->count = depth;
	for (node_id node = leaf; depth; node = nodes[node].parent)
		names->items[--depth] = trace->labels[nodes[node].function];
}

static void name_tracks(struct trace *trace, uint64_t id, struct track *stacks,
			struct track *states)
{
	const char *name = "no thread";

	stacks->tid = (uint64_t)2 * PID_LIMIT + id;
	vector_for_each (thread, &trace->experiment->threads) {
		if (thread->id == id) {
			stacks->tid = thread->tid;
			name = *thread->name ? thread->name : "thread";
		}
	}
	states->tid = stacks->tid + PID_LIMIT;
	AUTO_FREE char *title = stacks->tid < PID_LIMIT
					? xasprintf("%s %" PRIu64 ": state", name, stacks->tid)
					: xasprintf("%s: state", name);
	put_track_name(trace, "thread_name", stacks->tid, name);
	put_track_name(trace, "thread_name", states->tid, title);
}

/* Slices must not overlap, nor break at every sample. So a span may move, but keeps its length. */
static void put_thread(struct trace *trace, const struct span *span, const struct span *end)
{
	const text_list *state_names = &trace->clock->fields.items[CLOCK_FIELD_STATE].value_names;
	struct track stacks = { 0 }, states = { 0 };
	text_list names = { 0 };
	uint64_t now = 0;

	name_tracks(trace, span->thread, &stacks, &states);
	for (; span < end && !ferror(trace->out); span++) {
		const uint64_t start = span->end - MIN(span->duration, span->end);
		const char *state = span->state < state_names->count
					    ? state_names->items[span->state]
					    : "other";

		if (start > now + (states.open.count ? LONGEST_JITTER_NS : 0)) {
			show(trace, &stacks, now, NULL, 0);
			show(trace, &states, now, NULL, 0);
			now = start;
		}
		stack_names(trace, span->node, &names);
		show(trace, &stacks, now, names.items, names.count);
		show(trace, &states, now, &state, 1);
		now += span->duration;
	}
	show(trace, &stacks, now, NULL, 0);
	show(trace, &states, now, NULL, 0);
	vector_deinit(&stacks.open);
	vector_deinit(&states.open);
	vector_deinit(&names);
}

static void put_points(struct trace *trace)
{
	vector_for_each (point, &trace->experiment->points) {
		const char *cause = point_cause_name(point->cause);

		open_event(trace, 'i', trace->pid, point->time,
			   *point->label ? point->label : cause);
		fprintf(trace->out,
			",\"s\":\"p\",\"args\":{\"sample\":%" PRIu64 ",\"cause\":\"%s\"}}",
			point->number, cause);
		for (size_t i = 0; i < USAGE_ITEM_COUNT; i++) {
			if (!usage_specs[i].is_level || !(point->known_usage >> i & 1))
				continue;
			open_event(trace, 'C', trace->pid, point->time, usage_specs[i].title);
			fprintf(trace->out, ",\"args\":{\"%s\":%" PRIu64 "}}",
				usage_specs[i].unit == UNIT_BYTES ? "bytes" : "count",
				point->usage[i]);
		}
	}
}

static void add_spans(void *context, const struct event_batch *batch)
{
	struct trace *trace = context;

	for (size_t row = 0; batch->kind == trace->clock && row < batch->rows; row++) {
		const struct span span = { batch->times[row],
					   batch->fields[CLOCK_FIELD_DURATION][row],
					   batch->threads[row], trace->nodes[batch->stacks[row]],
					   batch->fields[CLOCK_FIELD_STATE][row] };

		if (span.duration && job_wants_event(trace->job, batch, row))
			vector_push(&trace->spans, span);
	}
}

static int by_thread_and_time(const void *left, const void *right)
{
	const struct span *a = left, *b = right;

	return a->thread != b->thread ? COMPARE(a->thread, b->thread) : COMPARE(a->end, b->end);
}

static const struct kind *clock_of(const struct experiment *experiment)
{
	vector_for_each (kind, &experiment->kinds)
		if (text_equal(kind->name, clock_kind.name) &&
		    kind->fields.count > CLOCK_FIELD_DURATION)
			return kind;
	return NULL;
}

static void put_process(struct trace *trace)
{
	AUTO_FREE char *command = job_command(trace->experiment);

	/* A pid comes again after an exec, or in another run. */
	trace->pid = trace->experiment->run.pid % PID_LIMIT;
	if (map_insert(&trace->pids, trace->pid)->value++)
		trace->pid = PID_LIMIT + trace->pids.count;
	map_insert(&trace->pids, trace->pid);
	put_track_name(trace, "process_name", trace->pid, command);
	put_points(trace);
	vector_sort(&trace->spans, by_thread_and_time);
	for (size_t first = 0, end = 0; first < trace->spans.count; first = end) {
		const struct span *spans = trace->spans.items;

		while (end < trace->spans.count && spans[end].thread == spans[first].thread)
			end++;
		put_thread(trace, spans + first, spans + end);
	}
}

static struct error *put_experiment(struct trace *trace, size_t index)
{
	const struct session *session = trace->profile->session;

	trace->experiment = session->experiments.items[index];
	trace->clock = clock_of(trace->experiment);
	trace->nodes = trace->profile->stack_nodes.items[index];
	trace->spans.count = 0;
	struct error *err = scan_events(session, index, EVENTS_EACH, add_spans, trace);
	if (!err)
		put_process(trace);
	return err;
}

static struct error *write_trace(const struct export_job *job)
{
	const struct session *session = job->profile->session;
	AUTO(names_destroy) char **labels = naming_labels(&session->naming, session->symbols);
	struct trace trace = { job, job->out, "", .profile = job->profile, .labels = labels };
	struct error *err = NULL;

	fputs("{\"otherData\":{\"version\":\"" PACKAGE_STRING "\",\"filter\":", job->out);
	put_string(job->out, job->filter ? job->filter : "");
	fputs("},\"traceEvents\":[\n", job->out);
	for (size_t i = 0; !err && i < session->experiments.count; i++)
		err = put_experiment(&trace, i);
	fputs("\n]}\n", job->out);
	map_deinit(&trace.pids);
	vector_deinit(&trace.spans);
	return err;
}

static struct error *check_trace(const struct export_job *job)
{
	vector_for_each (experiment, &job->profile->session->experiments)
		if (experiment_is_summed(*experiment))
			return error_new("a trace needs to know when things happened, and the "
					 "samples of an epoch have no times");
	vector_for_each (experiment, &job->profile->session->experiments)
		if (clock_of(*experiment) || (*experiment)->points.count)
			return NULL;
	return error_new("a trace needs to know when things happened, and the experiment has "
			 "no clock events or sample points");
}

const struct export_format trace_format = {
	.name = "trace",
	.summary = "threads, states and stacks over time, for Perfetto (Chrome trace events)",
	.maps_stacks = true,
	.check = check_trace,
	.write = write_trace,
};
