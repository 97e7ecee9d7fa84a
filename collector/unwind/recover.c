/*
 * The kernel tells only the pc and sp of a blocked thread, so the first function that counts
 * from its frame pointer must have it worked out. The prologue gives the size of a fixed frame.
 * A variable one is searched, and its unwritten parts hold the return addresses of earlier calls.
 */
#include "config.h"

#include "collector/unwind/walk.h"

enum {
	MAX_ARGUMENTS_SIZE = 256, /* pushed for a call, below a fixed frame */
	MAX_SEARCH_SIZE = 1 << 20,
	MAX_CHECKED_FRAMES = 1 << 14, /* in one search */
	FRAME_ALIGNMENT = 16,
};

/* How well a return address fits the function that is said to return to it. */
enum fit {
	FIT_NONE,
	FIT_OTHER,    /* follows a call to another function, which may have jumped to this one */
	FIT_POSSIBLE, /* follows a call through a pointer or the PLT */
	FIT_EXACT,
};

enum verdict {
	VERDICT_STALE,
	VERDICT_LIVE,
	VERDICT_UNDECIDED,
};

static uint64_t function_address(const struct walk *walk)
{
	return walk->site.function + walk->mapping->bias;
}

static enum fit fit_of(struct walk *caller, uint64_t function)
{
	uint64_t target;
	const enum call_kind kind = guess_call_before(caller, frame_pc(&caller->frame), &target);

	if (kind != CALL_DIRECT)
		return kind == CALL_NONE ? FIT_NONE : FIT_POSSIBLE;
	if (target == function)
		return FIT_EXACT;
	struct tables *tables = site_cache_tables(caller->sites, caller->mapping->object);

	return tables && tables_is_plt(tables, target - caller->mapping->bias) ? FIT_POSSIBLE
									       : FIT_OTHER;
}

/* Step as if the frame pointer were @fp. */
static enum step suppose(const struct walk *walk, uint64_t fp, struct walk *ret, enum fit *ret_fit)
{
	*ret = *walk;
	frame_set(&ret->frame, REGISTER_FP, fp);
	const enum step step = walk_step(ret);
	/* A realigned frame has a copy of the return address where others have the original. */
	uint64_t copy;

	*ret_fit = FIT_NONE;
	if (step == STEP_DONE && stack_memory_word(walk->memory, fp + 8, &copy) &&
	    copy == frame_pc(&ret->frame) && walk_locate(ret))
		*ret_fit = fit_of(ret, function_address(walk));
	return step;
}

struct search {
	uint64_t function;
	uint64_t end;  /* of the stack, once a walk has found it: another thread's may follow */
	size_t budget; /* of frames */
};

/*
 * A live frame leads to the outermost one through calls that fit. So does one left by a finished
 * callee of the function, but by way of the function itself, which looks just like recursion.
 */
static enum verdict follow(struct search *search, struct walk walk, enum fit fit)
{
	bool has_other_call = false;

	if (function_address(&walk) == search->function && fit != FIT_EXACT)
		return VERDICT_STALE;
	for (; search->budget && function_address(&walk) != search->function; search->budget--) {
		const uint64_t callee = function_address(&walk);
		const enum step step = walk_step(&walk);

		if (step == STEP_OUTERMOST) {
			search->end = MIN(search->end, frame_sp(&walk.frame));
			return has_other_call && fit != FIT_EXACT ? VERDICT_UNDECIDED
								  : VERDICT_LIVE;
		}
		if (step != STEP_DONE || !walk_locate(&walk))
			return walk.is_guessed || step == STEP_UNKNOWN_REGISTER ? VERDICT_UNDECIDED
										: VERDICT_STALE;
		const enum fit next = walk.frame.is_return ? fit_of(&walk, callee) : FIT_POSSIBLE;

		/* A stale chain that runs into the function's live frame takes it for another's. */
		if (next == FIT_NONE ||
		    (next == FIT_OTHER && fit_of(&walk, search->function) == FIT_EXACT))
			return VERDICT_STALE;
		has_other_call |= next == FIT_OTHER;
	}
	return VERDICT_UNDECIDED;
}

/* Arguments that were pushed put the frame higher than the prologue says, by @released or so. */
static enum step recover_fixed(struct walk *walk, uint64_t lowest, uint32_t released)
{
	struct search search = { function_address(walk), UINT64_MAX, MAX_CHECKED_FRAMES };
	bool needs_exact = false;
	struct walk caller;
	enum fit fit;

	suppose(walk, lowest + released, &caller, &fit);
	for (uint64_t fp = lowest; fit != FIT_EXACT; fp += sizeof(fp)) {
		if (fp > lowest + MAX_ARGUMENTS_SIZE)
			return STEP_FAILED;
		if (suppose(walk, fp, &caller, &fit) == STEP_UNREADABLE)
			return STEP_UNREADABLE;
		if (fit == FIT_NONE || fit == FIT_EXACT || needs_exact)
			continue;
		if (follow(&search, caller, fit) != VERDICT_STALE) {
			caller.is_guessed = fp != lowest;
			break;
		}
		/* If that was the true frame after all, the next one is its caller's. */
		needs_exact = true;
	}
	*walk = caller;
	return STEP_DONE;
}

/*
 * Take the innermost live frame. Once an inner one may have been it, a call through a pointer
 * proves nothing. Two live calls to this very function leave no way to tell which is under way.
 */
static enum step recover_variable(struct walk *walk, uint64_t lowest)
{
	struct search search = { function_address(walk), lowest + MAX_SEARCH_SIZE,
				 MAX_CHECKED_FRAMES };
	bool has_found = false, needs_exact = false;
	struct walk found, caller;
	uint64_t word;

	for (uint64_t fp = lowest;
	     fp < search.end && stack_memory_word(walk->memory, fp + 8, &word);
	     fp += FRAME_ALIGNMENT) {
		enum fit fit = FIT_NONE;

		if (address_space_find(walk->space, word))
			suppose(walk, fp, &caller, &fit);
		if (fit == FIT_NONE)
			continue;
		const bool counts = fit >= (needs_exact ? FIT_EXACT : FIT_POSSIBLE);

		if (!counts && has_found)
			continue;
		const enum verdict verdict = follow(&search, caller, fit);

		needs_exact |= verdict != VERDICT_STALE || fit == FIT_EXACT;
		if (!counts || verdict == VERDICT_STALE ||
		    (verdict == VERDICT_UNDECIDED && fit != FIT_EXACT))
			continue;
		if (verdict == VERDICT_UNDECIDED || has_found)
			return STEP_FAILED;
		found = caller;
		has_found = true;
	}
	if (!has_found)
		return STEP_FAILED;
	*walk = found;
	walk->is_guessed = true;
	return STEP_DONE;
}

enum step recover_step(struct walk *walk)
{
	if (walk->site.is_guessed || walk->note || walk->site.rule.base != REGISTER_FP)
		return STEP_FAILED;
	const struct frame_shape shape = site_cache_shape(walk->sites, walk->mapping->object,
							  walk_offset(walk), walk->frame.is_return);
	const uint64_t lowest = frame_sp(&walk->frame) + shape.size;

	if (!shape.is_variable)
		return recover_fixed(walk, lowest, shape.released);
	return recover_variable(walk, (lowest + FRAME_ALIGNMENT - 1) & -(uint64_t)FRAME_ALIGNMENT);
}
