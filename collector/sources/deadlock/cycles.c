/*
 * A path is a series of nestings, each of which wants what the next holds. They must be able to
 * stand at once: in different threads, with no lock in common but for reading, and on locks that
 * live at the same time.
 */
#include "config.h"

#include "collector/sources/deadlock/cycles.h"

#include "collector/sources/deadlock/components.h"

enum {
	STEPS_PER_ROUND = 10000000, /* shared by the nestings that have news */
	FEWEST_STEPS = 200,
	MAX_LENGTH = 4096,
	SHORT_LENGTH = 8,
	MAX_PER_CODE = 10,
	MAX_FINDINGS = 1000,
};

struct step {
	const struct nesting *nesting;
	uint32_t held; /* the lock that the step before wants */
	const struct witness *witness;
	uint64_t tried; /* in which seating */
	/* Over the path so far: its youngest nesting, and the first end of a lock on it. */
	uint64_t youngest, first_end;
};

struct search {
	struct order *order;
	VECTOR(struct step) path;
	struct map seats; /* by thread: the index of its step */
	uint64_t seating;
	size_t length; /* the most that a path may have for now */
	size_t steps_left;
	bool has_found, could_go_on;
};

static bool excludes(enum lock_mode a, enum lock_mode b)
{
	return a != LOCK_MODE_READ || b != LOCK_MODE_READ;
}

/* Give the step a thread of its own, if need be by moving other steps to other witnesses. */
static bool seat(struct search *search, size_t index)
{
	struct step *step = &search->path.items[index];

	step->tried = search->seating;
	for (int moves_others = 0; moves_others < 2; moves_others++) {
		vector_for_each (witness, &step->nesting->witnesses) {
			const struct map_entry *taken =
				map_find(&search->seats, (*witness)->thread);

			search->steps_left -= search->steps_left > 0;
			if (!order_trusts(search->order, *witness))
				continue;
			if (taken && (!moves_others ||
				      search->path.items[taken->value].tried == search->seating ||
				      !seat(search, taken->value)))
				continue;
			map_insert(&search->seats, (*witness)->thread)->value = index;
			step->witness = *witness;
			return true;
		}
	}
	return false;
}

static bool shares_a_lock(const struct nesting *nesting)
{
	for (size_t i = 0; i < nesting->held_count; i++) {
		const struct taken_lock *held = &nesting->held[i];

		if (held->node->has_path_writer ||
		    (held->node->path_readers && held->mode != LOCK_MODE_READ))
			return true;
	}
	return false;
}

static void mark_locks(const struct nesting *nesting, bool is_on_path)
{
	nesting->wanted.node->is_wanted_on_path = is_on_path;
	for (size_t i = 0; i < nesting->held_count; i++) {
		if (nesting->held[i].mode == LOCK_MODE_READ)
			nesting->held[i].node->path_readers += is_on_path ? 1 : -1;
		else
			nesting->held[i].node->has_path_writer = is_on_path;
	}
}

static bool push(struct search *search, const struct nesting *nesting, uint32_t held)
{
	struct step step = { nesting, held, .youngest = nesting->serial,
			     .first_end = nesting->wanted.node->ended };

	if (search->path.count) {
		step.youngest = MAX(step.youngest, vector_last(&search->path).youngest);
		step.first_end = MIN(step.first_end, vector_last(&search->path).first_end);
	}
	if (step.youngest > step.first_end || nesting->wanted.node->is_wanted_on_path ||
	    shares_a_lock(nesting))
		return false;
	vector_push(&search->path, step);
	search->seating++;
	if (!seat(search, search->path.count - 1)) {
		search->path.count--;
		return false;
	}
	mark_locks(nesting, true);
	return true;
}

static void pop(struct search *search)
{
	const struct step *step = &search->path.items[--search->path.count];

	map_remove(&search->seats, step->witness->thread);
	mark_locks(step->nesting, false);
}

/* The same for any cycle that is made of the same pairs of stacks, however many times over. */
static uint64_t key_of_code(const struct search *search)
{
	AUTO_DEINIT(map_deinit) struct map pairs = { 0 };
	uint64_t key = 0;

	vector_for_each (step, &search->path)
		map_insert(&pairs, (uint64_t)step->witness->held_stacks[step->held] << 31 ^
					   step->witness->wanted_stack);
	map_for_each (pair, &pairs)
		key += finding_mix(~pair->key);
	return key >> 1;
}

/* One mistake in a function that locks any two of a thousand accounts is not a million findings. */
static bool is_news(struct search *search)
{
	struct order *order = search->order;
	uint64_t locks = 0;

	vector_for_each (step, &search->path)
		locks += finding_mix(step->nesting->wanted.node->born);
	if (map_find(&order->reported, locks >> 1))
		return false;

	const uint64_t code = key_of_code(search);
	const struct map_entry *alike = map_find(&order->reported, code);
	if (alike && alike->value == MAX_PER_CODE)
		return false;
	vector_for_each (step, &search->path)
		if (step->nesting->wanted.node->reported_sites == code)
			return false;
	if (order->reported_count == MAX_FINDINGS) {
		order_warn(order, ORDER_TOO_MANY_FINDINGS);
		return false;
	}
	vector_for_each (step, &search->path)
		step->nesting->wanted.node->reported_sites = code;
	map_insert(&order->reported, locks >> 1);
	map_insert(&order->reported, code)->value++;
	order->reported_count++;
	return true;
}

static void report(struct search *search)
{
	party_list parties = { 0 };

	search->has_found = true;
	if (!is_news(search))
		return;
	vector_for_each (step, &search->path) {
		const struct taken_lock *held = &step->nesting->held[step->held];
		const struct taken_lock *wanted = &step->nesting->wanted;
		const struct witness *witness = step->witness;

		vector_push(&parties, (struct party){
					      witness->thread,
					      witness->time,
					      .held = { held->node->address, held->mode,
							witness->held_stacks[step->held] },
					      .wanted = { wanted->node->address, wanted->mode,
							  witness->wanted_stack },
				      });
	}
	finding_store(search->order->process, DEADLOCK_POTENTIAL, &parties);
	vector_deinit(&parties);
}

/* Whether the first step holds @wanted against the last. */
static bool closes(struct search *search, struct taken_lock wanted)
{
	struct step *first = search->path.items;

	for (uint32_t i = 0; i < first->nesting->held_count; i++) {
		const struct taken_lock *held = &first->nesting->held[i];

		if (held->node == wanted.node && excludes(held->mode, wanted.mode)) {
			first->held = i;
			return true;
		}
	}
	return false;
}

static void extend(struct search *search)
{
	const struct taken_lock wanted = vector_last(&search->path).nesting->wanted;
	const bool is_last = search->path.count + 1 == search->length;

	vector_for_each (edge, &wanted.node->edges) {
		const struct nesting *next = edge->nesting;

		if (!search->steps_left)
			return;
		search->steps_left--;
		if (next->wanted.node->component != wanted.node->component ||
		    !excludes(wanted.mode, next->held[edge->held].mode))
			continue;

		const bool is_cycle = closes(search, next->wanted);
		if ((!is_cycle && is_last && search->could_go_on) ||
		    !push(search, next, edge->held))
			continue;
		if (is_cycle)
			report(search);
		else if (is_last)
			search->could_go_on = true;
		else
			extend(search);
		pop(search);
	}
}

static void search_from(struct search *search, const struct nesting *nesting)
{
	search->has_found = false;
	search->could_go_on = true;
	if (!push(search, nesting, 0))
		return;
	for (search->length = 2; search->length <= MAX_LENGTH && search->could_go_on &&
				 !search->has_found && search->steps_left;
	     search->length += search->length < SHORT_LENGTH ? 1 : search->length) {
		search->could_go_on = false;
		extend(search);
	}
	pop(search);
}

static bool may_be_on_cycle(const struct nesting *nesting)
{
	for (size_t i = 0; i < nesting->held_count; i++)
		if (nesting->held[i].node->component == nesting->wanted.node->component)
			return true;
	return false;
}

void cycles_find(struct order *order)
{
	struct search search = { .order = order };
	VECTOR(const struct nesting *) starts = { 0 };
	bool was_cut_short = false;

	components_find(order);
	vector_for_each (nesting, &order->nestings) {
		if ((*nesting)->has_news && may_be_on_cycle(*nesting))
			vector_push(&starts, *nesting);
		(*nesting)->has_news = false;
	}
	vector_for_each (start, &starts) {
		search.steps_left = MAX(STEPS_PER_ROUND / starts.count, FEWEST_STEPS);
		search_from(&search, *start);
		was_cut_short |= !search.steps_left && !search.has_found;
	}
	if (was_cut_short)
		order_warn(order, ORDER_TOO_TANGLED);
	vector_deinit(&starts);
	vector_deinit(&search.path);
	map_deinit(&search.seats);
}
