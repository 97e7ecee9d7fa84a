#include "config.h"

#include "collector/sources/openmp/team.h"

#include "collector/format/trace_openmp.h"
#include "collector/sources/stacks.h"

enum {
	MOST_PHASES = 1 << 15, /* of one thread */
	/* Recursive tasks have callers without end. Of later creators, only the last is kept. */
	LAST_GENERATION = 12,
};

struct region {
	uint64_t id;
	struct context context;
	VECTOR(uint32_t) threads;
};

struct member *team_member(struct team *team, uint32_t thread)
{
	struct map_entry *entry = map_insert(&team->members, thread);

	if (!entry->pointer) {
		entry->pointer = NEW(struct member);
		((struct member *)entry->pointer)->thread = thread;
	}
	return entry->pointer;
}

static const struct context *context_of(const struct member *member)
{
	return member->activities.count ? vector_last(&member->activities).phase.context : NULL;
}

static void begin_phase(struct member *member, struct phase phase, uint64_t time)
{
	if (member->phases.count == MOST_PHASES) {
		member->phases.count /= 2;
		memcpy(member->phases.items, member->phases.items + member->phases.count,
		       member->phases.count * sizeof(phase));
	}
	phase.start = time;
	vector_push(&member->phases, phase);
}

/* Go on with the innermost activity. */
static void resume(struct member *member, uint64_t time)
{
	const struct phase outside = { .state = member->is_worker ? OPENMP_IDLE : OPENMP_WORK };

	begin_phase(member,
		    member->activities.count ? vector_last(&member->activities).phase : outside,
		    time);
}

static void close_region(struct team *team, struct member *opener, uint64_t time)
{
	struct region *region = opener->opened.items[--opener->opened.count];

	vector_for_each (thread, &region->threads) {
		struct member *member = map_get(&team->members, *thread);

		for (size_t i = 0; member && i < member->activities.count; i++) {
			if (member->activities.items[i].region != region)
				continue;
			member->activities.count = i;
			resume(member, time);
		}
	}
	if (map_get(&team->regions, region->id) == region)
		map_remove(&team->regions, region->id);
	vector_deinit(&region->threads);
	free(region);
}

static void forget_member(struct team *team, struct member *member, uint64_t time)
{
	while (member->opened.count)
		close_region(team, member, time);
	member->activities.count = 0;
	if (member->phases.count)
		resume(member, time);
}

void team_forget(struct team *team, uint64_t time)
{
	map_for_each (entry, &team->members)
		forget_member(team, entry->pointer, time);
	map_clear(&team->tasks);
}

static void member_destroy(struct member *member)
{
	vector_deinit(&member->activities);
	vector_deinit(&member->opened);
	vector_deinit(&member->phases);
	vector_deinit(&member->held);
	free(member);
}

void team_remove(struct team *team, struct member *member)
{
	forget_member(team, member, member->phases.count ? vector_last(&member->phases).start : 0);
	map_remove(&team->members, member->thread);
	member_destroy(member);
}

void team_deinit(struct team *team)
{
	team_forget(team, 0);
	map_for_each (entry, &team->members)
		member_destroy(entry->pointer);
	map_deinit(&team->members);
	map_deinit(&team->regions);
	map_deinit(&team->tasks);
	map_deinit(&team->sites);
	splicer_deinit(&team->splicer);
}

/* The context of what @member opens or creates at @code. *@ret_site names the construct. */
static struct context descend(struct team *team, const struct member *member,
			      const struct trace_record *record, uint64_t code, stack_id *ret_site)
{
	const struct context *parent = context_of(member);
	struct context child = parent ? *parent : (struct context){ 0 };
	struct map_entry *site = map_insert(&team->sites, code >> 1);

	if (child.callers != child.trunk) {
		child.callers = child.trunk;
		parent = splicer_context(&team->splicer, &child);
	}
	if (record->stack)
		child.callers = splicer_view(&team->splicer, parent, record->stack);
	else
		child.callers = stacks_push_address(record->process, child.trunk,
						    record->process->space, code, true);
	site->value = site->value ?: child.callers;
	*ret_site = record->stack ? child.callers : (stack_id)site->value;
	if (record->stack && child.generation < LAST_GENERATION) {
		child.trunk = child.callers;
		child.generation++;
	}
	child.entry = EMPTY_STACK;
	child.outer = NULL;
	return child;
}

static void enter(struct team *team, struct member *member, const struct trace_record *record,
		  struct context context, struct activity activity)
{
	const struct context *outer = context_of(member);

	context.entry = splicer_entry(&team->splicer, record->stack);
	context.outer = outer && !outer->entry ? outer->outer : outer;
	/* Without a stack it shows beneath the task that the thread was in. */
	if (!context.entry) {
		context.callers = outer ? outer->callers : EMPTY_STACK;
		context.trunk = outer ? outer->trunk : EMPTY_STACK;
		context.generation = outer ? outer->generation : 0;
	}
	activity.phase.context = splicer_context(&team->splicer, &context);
	vector_push(&member->activities, activity);
	resume(member, record->time);
}

static void open_region(struct team *team, struct member *member, const struct trace_record *record,
			uint64_t id, uint64_t code)
{
	struct region *region = NEW(struct region);
	stack_id site;

	region->id = id;
	region->context = descend(team, member, record, code, &site);
	region->context.region = site;
	region->context.task = EMPTY_STACK;
	vector_push(&member->opened, region);
	map_insert(&team->regions, id)->pointer = region;
}

static void enter_region(struct team *team, struct member *member,
			 const struct trace_record *record, uint64_t id, bool is_opener)
{
	struct region *region = is_opener && member->opened.count ? vector_last(&member->opened)
								  : map_get(&team->regions, id);

	member->is_worker |= !is_opener;
	if (!region)
		return;
	vector_push(&region->threads, member->thread);
	enter(team, member, record, region->context, (struct activity){ .region = region });
}

static void create_task(struct team *team, const struct member *member,
			const struct trace_record *record, uint64_t id, uint64_t code)
{
	stack_id site;
	struct context context = descend(team, member, record, code, &site);

	context.task = site;
	map_insert(&team->tasks, id)->pointer = (void *)splicer_context(&team->splicer, &context);
}

static bool leave_task(struct member *member, uint64_t id, uint64_t time)
{
	if (!member->activities.count || vector_last(&member->activities).task != id || !id)
		return false;
	member->activities.count--;
	resume(member, time);
	return true;
}

static void switch_task(struct team *team, struct member *member, const struct trace_record *record,
			uint64_t next, uint64_t prior)
{
	const struct context *context = map_get(&team->tasks, next);

	/* An untied task steps aside for the one that it had interrupted. */
	if (member->activities.count && vector_last(&member->activities).interrupted == next &&
	    leave_task(member, prior, record->time))
		return;
	if (context && next != prior)
		enter(team, member, record, *context,
		      (struct activity){ .task = next, .interrupted = prior });
}

static void change_state(struct member *member, const struct trace_record *record,
			 enum openmp_state state)
{
	const struct phase phase = { .context = context_of(member),
				     .state = state,
				     .stack = record->stack };

	if (member->activities.count)
		vector_last(&member->activities).phase = phase;
	/* A worker that wakes tells of the end of the last region's barrier. */
	if (member->activities.count || !member->is_worker)
		begin_phase(member, phase, record->time);
}

bool team_follow(struct team *team, struct member *member, const struct trace_record *record)
{
	const struct openmp_body *body = record->body;

	if (record->size != sizeof(*body))
		return false;

	const uint64_t id = MIN(body->id, MAP_NO_KEY - 1);
	switch (record->type) {
	case OMP_STARTED:
		return true;
	case OMP_THREAD_BEGIN:
		member->is_worker = body->detail;
		resume(member, record->time);
		return true;
	case OMP_THREAD_END:
		member->has_ended = true;
		return true;
	case OMP_REGION_OPEN:
		open_region(team, member, record, id, body->detail);
		return true;
	case OMP_REGION_ENTER:
		enter_region(team, member, record, id, !body->detail);
		return true;
	case OMP_REGION_CLOSE:
		if (member->opened.count)
			close_region(team, member, record->time);
		return true;
	case OMP_TASK_CREATE:
		create_task(team, member, record, id, body->detail);
		return true;
	case OMP_TASK_SWITCH:
		switch_task(team, member, record, id, body->detail);
		return true;
	case OMP_TASK_END:
		leave_task(member, id, record->time);
		map_remove(&team->tasks, id);
		return true;
	case OMP_STATE:
		if (body->detail < OPENMP_STATE_COUNT)
			change_state(member, record, (enum openmp_state)body->detail);
		return body->detail < OPENMP_STATE_COUNT;
	default:
		return false;
	}
}
