#include "config.h"

#include "viewer/analysis/filter/cuts.h"

#include "collector/base/clock.h"

/* For arithmetic on time that is not followed exactly. */
#define FINEST_PERIOD ((int64_t)NS_PER_MS)

static void add_period(struct cuts *cuts, int64_t period)
{
	period = MAX(period, FINEST_PERIOD);
	vector_for_each (known, &cuts->periods)
		if (period % *known == 0)
			return;
	vector_push(&cuts->periods, period);
}

static void add_edges(struct cuts *cuts, struct interval interval)
{
	vector_push(&cuts->moments, interval.first);
	if (interval.last < INT64_MAX)
		vector_push(&cuts->moments, interval.last + 1);
}

/* `TSTAMP < N` changes at N, `TSTAMP <= N` just after it, and `TSTAMP == N` at both. */
static void add_comparison(struct cuts *cuts, enum opcode code, bool time_is_first, int64_t moment)
{
	const bool is_strict = code == OP_LESS || code == OP_GREATER_EQUAL;

	if (code >= OP_EQUAL)
		add_edges(cuts, (struct interval){ moment, moment });
	else if (is_strict == time_is_first)
		vector_push(&cuts->moments, moment);
	else if (moment < INT64_MAX)
		vector_push(&cuts->moments, moment + 1);
}

/* The input at @position of @user is the time. */
static void add_use(struct cuts *cuts, const struct program *program, const struct operation *user,
		    size_t position, size_t experiment)
{
	const struct operation *other = &program->operations.items[user->inputs[!position]];
	const bool is_constant = other->code == OP_CONSTANT;

	if (user->code == OP_WITHIN) {
		vector_for_each (interval, &user->sets[user->set_count > 1 ? experiment : 0])
			add_edges(cuts, *interval);
	} else if (is_constant && user->code >= OP_LESS && user->code <= OP_NOT_EQUAL) {
		add_comparison(cuts, user->code, !position, other->constant);
	} else if (is_constant && user->code == OP_DIVIDE && !position && other->constant > 0) {
		add_period(cuts, other->constant);
	} else {
		add_period(cuts, FINEST_PERIOD);
	}
}

static int compare_moments(const void *left, const void *right)
{
	return COMPARE(*(const int64_t *)left, *(const int64_t *)right);
}

struct cuts cuts_of(const struct query *query, const struct session *session, size_t experiment)
{
	const struct program *program = &query->program;
	const struct operation *operations = program->operations.items;
	struct cuts cuts = { 0 };
	bool uses_samples = false;

	vector_for_each (operation, &program->operations) {
		uses_samples |= operation->code == OP_SAMPLE;
		cuts.depends_on_time |= uses_samples || operation->code == OP_TIME;
		for (size_t i = 0; i < operation_input_count(operation->code); i++)
			if (operations[operation->inputs[i]].code == OP_TIME)
				add_use(&cuts, program, operation, i, experiment);
	}
	if (query->has_key && operations[query->key].code == OP_TIME)
		add_period(&cuts, FINEST_PERIOD);
	if (query->has_condition && operations[query->condition].code == OP_TIME)
		vector_push(&cuts.moments, 1);
	if (uses_samples)
		vector_for_each (point, &session->experiments.items[experiment]->points)
			vector_push(&cuts.moments, (int64_t)point->time);
	vector_sort(&cuts.moments, compare_moments);
	return cuts;
}

void cuts_deinit(struct cuts *cuts)
{
	vector_deinit(&cuts->moments);
	vector_deinit(&cuts->periods);
}

int64_t cuts_search_(struct cuts *cuts, int64_t time)
{
	const size_t next = BISECT(i, 0, cuts->moments.count, cuts->moments.items[i] <= time);

	cuts->from = time;
	cuts->until = next < cuts->moments.count ? cuts->moments.items[next] : INT64_MAX;
	vector_for_each (period, &cuts->periods)
		if (time <= INT64_MAX - *period)
			cuts->until = MIN(cuts->until, time - time % *period + *period);
	return cuts->until;
}
