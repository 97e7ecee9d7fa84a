/* A walk in progress. It is a plain value: copy it to try a path. */
#pragma once

#include "collector/unwind/frame.h"
#include "collector/unwind/sites.h"
#include "collector/unwind/slow_step.h"
#include "collector/unwind/unwinder.h"

struct walk {
	struct site_cache *sites;
	struct slow_stepper *stepper;
	const struct address_space *space;
	struct stack_memory *memory;
	struct code_guide guide;

	struct frame frame;
	bool is_guessed; /* how the frame was found */
	/* Set by walk_locate(). */
	const struct mapping *mapping;
	struct site site;
	uint64_t note;
};

static inline uint64_t walk_offset(const struct walk *walk)
{
	return frame_pc(&walk->frame) - walk->mapping->bias;
}

/* Look up the frame's pc. False if it lies in no mapping. */
bool walk_locate(struct walk *walk);
/* Move to the caller, which is then still to be located. */
enum step walk_step(struct walk *walk);

/* guess.c: steps through code without CFI. */
enum step guess_step(struct walk *walk);
/* What lies before @address. For a direct call, *@ret_target is an address too. */
enum call_kind guess_call_before(struct walk *walk, uint64_t address, uint64_t *ret_target);

/* recover.c: the step of a frame whose rule needs the frame pointer, which is not known. */
enum step recover_step(struct walk *walk);
