#include "config.h"

#include "collector/sources/openmp/openmp.h"

#include "collector/base/text.h"
#include "collector/format/kind_memory.h"
#include "collector/format/kind_syscall.h"
#include "collector/sources/describe.h"
#include "collector/sources/openmp/shares.h"

enum {
	MOST_FIELDS = 8
};

struct held_event {
	const struct kind_spec *kind;
	struct event event; /* but for `fields` */
	uint64_t fields[MOST_FIELDS];
};

struct openmp {
	struct team team;
	share_list shares;
	uint64_t started; /* when the tool was first heard, or 0 */
	uint64_t lost_calls;
	bool has_warned;
};

static struct openmp *openmp_of(struct process *process)
{
	if (!process->openmp) {
		process->openmp = NEW(struct openmp);
		process->openmp->team.splicer.process = process;
	}
	return process->openmp;
}

bool openmp_hold(struct process *process, const struct kind_spec *kind, const struct event *event)
{
	if (!process->collection->settings.traces[TRACE_OPENMP] || !process->collection->tracing ||
	    !event->thread || !event->stack || kind->field_count > MOST_FIELDS ||
	    !(kind == &clock_kind || kind == &fault_kind || kind == &syscall_kind ||
	      text_starts_with(kind->name, "counter_")))
		return false;

	struct member *member = team_member(&openmp_of(process)->team, event->thread);
	struct held_event held = { .kind = kind, .event = *event };
	memcpy(held.fields, event->fields, kind->field_count * sizeof(*held.fields));
	vector_push(&member->held, held);
	return true;
}

/* Workers exist only once a runtime has started, and it asks for a tool before that. */
static void warn_if_untold(struct process *process, const struct event *event)
{
	struct openmp *openmp = process->openmp;

	if (openmp->started || openmp->has_warned || event->thread == process->main_thread)
		return;

	const char *runtime = splicer_starter(&openmp->team.splicer, event->stack);
	if (!runtime)
		return;
	openmp->has_warned = true;
	if (process->collection->openmp_warnings++)
		return;
	collection_message(
		process->collection, SEVERITY_WARNING, "no OpenMP data for process %d: %s",
		process->pid,
		openmp_is_libgomp(runtime)
			? "GCC's libgomp has no interface for tools. `collect --openmp libomp` or "
			  "`collector openmp libomp` starts a program on LLVM's runtime instead"
			: "its OpenMP runtime had started already, or OMP_TOOL disables tools. "
			  "Switch openmp on before the program's first use of OpenMP");
}

static void store_time(struct process *process, struct member *member, struct event event)
{
	struct openmp *openmp = process->openmp;
	const uint64_t state = event.fields[CLOCK_FIELD_STATE];
	const bool is_main = event.fields[CLOCK_FIELD_WALL];

	shares_of(&openmp->team, member, &event, &openmp->shares);
	event.time -= event.fields[CLOCK_FIELD_DURATION];
	vector_for_each (share, &openmp->shares) {
		const uint64_t clock[CLOCK_FIELD_COUNT] = {
			[CLOCK_FIELD_STATE] = state,
			[CLOCK_FIELD_DURATION] = share->amount,
			[CLOCK_FIELD_WALL] = is_main ? share->amount : 0,
		};
		const uint64_t own[OPENMP_FIELD_COUNT] = {
			[OPENMP_FIELD_STATE] = share->state,
			[OPENMP_FIELD_DURATION] = share->amount,
			[OPENMP_FIELD_MASTER] = clock[CLOCK_FIELD_WALL],
		};

		if (!share->amount)
			continue;
		event.time += share->amount;
		event.stack = share->stack;
		event.fields = clock;
		process_store_event(process, &clock_kind, event);
		event.fields = own;
		if (state != STATE_STOP)
			process_store_event(process, &openmp_kind, event);
	}
}

static void store(struct process *process, struct member *member, const struct held_event *held)
{
	struct event event = held->event;

	event.fields = held->fields;
	if (!member->phases.count || event.time < process->openmp->started) {
		warn_if_untold(process, &event);
	} else if (held->kind == &clock_kind) {
		store_time(process, member, event);
		return;
	} else {
		event.stack =
			share_at(&process->openmp->team, member, event.time, event.stack).stack;
	}
	process_store_event(process, held->kind, event);
}

static void release_member(struct process *process, struct member *member, uint64_t time)
{
	while (member->first_held < member->held.count &&
	       member->held.items[member->first_held].event.time <= time)
		store(process, member, &member->held.items[member->first_held++]);
	if (member->first_held <= member->held.count / 2)
		return;
	member->held.count -= member->first_held;
	memmove(member->held.items, member->held.items + member->first_held,
		member->held.count * sizeof(*member->held.items));
	member->first_held = 0;
}

void openmp_release(struct process *process, uint64_t time)
{
	VECTOR(struct member *) spent = { 0 };

	if (!process->openmp || !process->writer)
		return;
	map_for_each (entry, &process->openmp->team.members) {
		struct member *member = entry->pointer;

		release_member(process, member, time);
		/* The last events of a thread come with the next flush, which releases all. */
		if (!member->held.count &&
		    (!member->phases.count || (member->has_ended && time == UINT64_MAX)))
			vector_push(&spent, member);
	}
	vector_for_each (member, &spent)
		team_remove(&process->openmp->team, *member);
	vector_deinit(&spent);
}

void openmp_finish(struct process *process)
{
	if (!process->openmp)
		return;
	openmp_release(process, UINT64_MAX);
	team_deinit(&process->openmp->team);
	vector_deinit(&process->openmp->shares);
	free(TAKE(process->openmp));
}

stack_id openmp_place(const struct trace_record *record)
{
	struct team *team = &record->process->openmp->team;
	struct member *member = map_get(&team->members, record->thread);

	if (!member || !member->phases.count || !record->stack)
		return record->stack;
	return share_at(team, member, record->time, record->stack).stack;
}

static bool decode(const struct trace_record *record)
{
	struct process *process = record->process;
	struct openmp *openmp = openmp_of(process);
	struct member *member = team_member(&openmp->team, record->thread);

	/* Only now, so that a process without OpenMP has no metrics, rather than zeroes. */
	if (!openmp->started) {
		openmp->started = record->time;
		process->collection->has_openmp = true;
		writer_add_kind(process->writer, &openmp_kind);
	}
	if (openmp->lost_calls != process->lost_calls) {
		openmp->lost_calls = process->lost_calls;
		team_forget(&openmp->team, record->time);
		describe_setting(process, CAVEAT_SETTING "openmp",
				 "OpenMP events were lost: some time lacks its region and callers");
	}
	release_member(process, member, record->time);
	return team_follow(&openmp->team, member, record);
}

/* Claims of time may still follow if the process has ended. */
static void close_decoder(struct process *process, void *state UNUSED, uint64_t time UNUSED)
{
	if (!process->collection->settings.traces[TRACE_OPENMP])
		openmp_finish(process);
}

const struct trace_decoder openmp_decoder = {
	.kinds = (const struct kind_spec *const[]){ NULL },
	.wants_paused = true,
	.decode = decode,
	.close = close_decoder,
};

void openmp_warn_if_silent(struct collection *collection)
{
	if (!collection->settings.traces[TRACE_OPENMP])
		return;
	if (collection->has_openmp && !collection->settings.profile)
		collection_message(collection, SEVERITY_WARNING,
				   "the OpenMP metrics come from clock profiling, which is off");
	if (!collection->has_openmp && !collection->openmp_warnings++)
		collection_message(
			collection, SEVERITY_WARNING,
			"no OpenMP data: LLVM's libomp did not start while openmp was on. "
			"A program built by GCC needs `--openmp libomp`");
}

struct error *openmp_preload(struct collection *collection)
{
	const char *library = getenv("DWELL_LIBOMP") ?: LIBOMP_PATH;

	if (!collection->settings.traces[TRACE_OPENMP] || !collection->settings.swaps_openmp)
		return NULL;
	if (access(library, R_OK))
		return error_from_errno(
			errno,
			"openmp libomp needs LLVM's runtime: install it, or name it "
			"in DWELL_LIBOMP. Cannot read %s",
			library);
	if (strpbrk(library, " :"))
		return error_new("LD_PRELOAD cannot name %s, which has a blank or a colon",
				 library);
	buffer_printf(&collection->environment, "LD_PRELOAD=%s", library);
	buffer_append_byte(&collection->environment, 0);
	return NULL;
}
