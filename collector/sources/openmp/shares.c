#include "config.h"

#include "collector/sources/openmp/shares.h"

enum {
	MOST_SHARES = 64
};

static bool is_wait(enum openmp_state state)
{
	return state >= OPENMP_IDLE;
}

/* The oldest that is left stands for all before it. */
static struct phase *phase_at(const struct member *member, uint64_t time)
{
	const size_t next =
		BISECT(i, 1, member->phases.count, member->phases.items[i].start <= time);

	return &member->phases.items[next - 1];
}

/* A stack that was seen has the last word on whether the thread was in the runtime. */
static struct share share_seen(struct team *team, const struct phase *phase, stack_id stack)
{
	enum openmp_state state = phase->state == OPENMP_WORK ? OPENMP_OVERHEAD : phase->state;

	if (!splicer_entry(&team->splicer, stack))
		state = OPENMP_WORK;
	return (struct share){ phase->context, state,
			       splicer_place(&team->splicer, phase->context, state, stack), 0 };
}

struct share share_at(struct team *team, struct member *member, uint64_t time, stack_id stack)
{
	return share_seen(team, phase_at(member, time), stack);
}

static struct share share_sampled(struct team *team, struct member *member,
				  const struct event *event)
{
	struct phase *phase = phase_at(member, event->time);
	const struct share share = share_seen(team, phase, event->stack);

	/* LLVM 14 reports omp_test_lock as a wait, which never ends if it fails. */
	if (phase->state == OPENMP_LOCK_WAIT && share.state == OPENMP_WORK)
		phase->state = OPENMP_WORK;
	member->sampled_in = phase->context;
	return share;
}

/* @stack is that of an earlier sample, or has only some callers. */
static struct share share_guessed(struct team *team, const struct member *member,
				  const struct phase *phase, stack_id stack)
{
	struct splicer *splicer = &team->splicer;
	const struct context *context = phase->context;
	const bool is_vague = splicer_is_vague(splicer, stack);
	const bool fits =
		!is_vague && context == member->sampled_in && !splicer_entry(splicer, stack);
	stack_id view = context ? context->callers : EMPTY_STACK;

	if (!is_wait(phase->state) && (fits || !view))
		return share_seen(team, phase, stack);
	if (phase->stack)
		view = splicer_view(splicer, context, phase->stack);
	return (struct share){ context, phase->state,
			       splicer_misplace(splicer, context, phase->state, stack, view), 0 };
}

static void add_share(share_list *shares, struct share share, uint64_t amount)
{
	vector_for_each (known, shares) {
		if (known->stack == share.stack && known->state == share.state) {
			known->amount += amount;
			return;
		}
	}
	share.amount = amount;
	if (shares->count < MOST_SHARES)
		vector_push(shares, share);
}

static void scale(share_list *shares, uint64_t duration)
{
	uint64_t total = 0;

	vector_for_each (share, shares)
		total += share->amount;
	vector_for_each (share, shares) {
		const uint64_t amount =
			(uint64_t)((unsigned __int128)duration * share->amount / MAX(total, 1));

		total -= share->amount;
		duration -= share->amount = amount;
	}
}

static void add_phases(struct team *team, const struct member *member, const struct event *event,
		       bool is_guess, share_list *shares)
{
	const uint64_t duration = event->fields[CLOCK_FIELD_DURATION];
	const bool in_runtime = splicer_entry(&team->splicer, event->stack);
	const struct phase *last = &vector_last(&member->phases);
	const uint64_t start =
		MAX(event->time - MIN(event->time, duration), member->phases.items[0].start);
	const uint64_t end = MAX(event->time, start + 1);

	for (const struct phase *phase = phase_at(member, start);
	     phase <= last && phase->start < end; phase++) {
		const uint64_t amount =
			(phase < last ? MIN(phase[1].start, end) : end) - MAX(phase->start, start);

		if (amount && is_guess)
			add_share(shares, share_guessed(team, member, phase, event->stack), amount);
		else if (amount && is_wait(phase->state) == in_runtime)
			add_share(shares, share_seen(team, phase, event->stack), amount);
	}
}

void shares_of(struct team *team, struct member *member, const struct event *clock,
	       share_list *shares)
{
	const uint64_t state = clock->fields[CLOCK_FIELD_STATE];
	const bool is_guess = state == STATE_WAIT ||
			      splicer_is_vague(&team->splicer, clock->stack) ||
			      clock->time < member->phases.items[0].start;

	shares->count = 0;
	if (state <= STATE_SYSTEM && !is_guess)
		add_share(shares, share_sampled(team, member, clock), 1);
	else
		add_phases(team, member, clock, is_guess, shares);
	if (!shares->count)
		add_share(shares, share_at(team, member, clock->time, clock->stack), 1);
	scale(shares, clock->fields[CLOCK_FIELD_DURATION]);
}
