#include "config.h"

#include "collector/runtime/trace/paths.h"

enum {
	START_WORDS = sizeof(struct path_start) / sizeof(uint64_t)
};

bool paths_clear(struct paths *paths)
{
	if (!cells_clear(&paths->forks))
		return false;
	paths->used = 0;
	return true;
}

static uint64_t slot_of(const struct trace_caller *caller, const struct proof *proof)
{
	return ((uint64_t)proof->slot - caller->sp) / sizeof(uint64_t);
}

static bool can_keep(const struct paths *paths, const struct trace_caller *caller,
		     const struct proof *proofs, size_t count)
{
	for (size_t i = 0; i < count; i++)
		if (slot_of(caller, &proofs[i]) >= PATH_END ||
		    (uint64_t)proofs[i].slot >= paths->top ||
		    proofs[i].value >> (64 - PATH_SLOT_BITS))
			return false;
	return true;
}

/* Follow the runs from @word as far as they go, and drop the proofs that they cover. */
static struct cell find_end(const struct paths *paths, const struct trace_caller *caller,
			    const uint64_t *word, const struct proof *proofs, size_t *count)
{
	while ((uint16_t)*word != PATH_END) {
		const uint64_t *slot = (const uint64_t *)caller->sp + (uint16_t)*word;
		const uint64_t value = *slot;
		const uint32_t index = (uint32_t)(word - paths->words);

		if (*count && proofs[*count - 1].slot == slot && proofs[*count - 1].value == value)
			--*count;
		if (value == *word++ >> PATH_SLOT_BITS)
			continue;

		const struct cell *fork = cells_probe(paths->forks, value, index);
		if (!fork->address)
			return (struct cell){ value, index, paths->used };
		word = &paths->words[fork->value];
	}
	return (struct cell){ 0 };
}

void paths_add(struct paths *paths, const struct trace_caller *caller, bool needs_fp,
	       const struct proof *proofs, size_t count, uint32_t stack)
{
	if (!can_keep(paths, caller, proofs, count) || (needs_fp && !caller->fp) ||
	    (paths->used + START_WORDS + count >= PATH_WORDS && !paths_clear(paths)))
		return;

	struct cell fork = *cells_probe(paths->forks, paths_key(caller), 0);
	struct path_start *start = (void *)&paths->words[fork.address ? fork.value : paths->used];
	if (!fork.address) {
		fork = (struct cell){ paths_key(caller), 0, paths->used };
		start->caller = *caller;
		start->caller.fp = needs_fp ? caller->fp : 0;
		paths->used += START_WORDS;
	} else if (paths_start_here(start, caller) && (!needs_fp || start->caller.fp)) {
		fork = find_end(paths, caller, start->run, proofs, &count);
	} else {
		return;
	}
	if (!fork.address)
		return;
	while (count--)
		paths->words[paths->used++] =
			proofs[count].value << PATH_SLOT_BITS | slot_of(caller, &proofs[count]);
	paths->words[paths->used++] = (uint64_t)stack << PATH_SLOT_BITS | PATH_END;
	cells_add(&paths->forks, fork);
}
