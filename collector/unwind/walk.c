#include "config.h"

#include "collector/unwind/walk.h"

bool walk_locate(struct walk *walk)
{
	/* A call that never returns can be the last instruction of its mapping. */
	const uint64_t address = frame_pc(&walk->frame) - walk->frame.is_return;

	if (!walk->mapping || address < walk->mapping->start || address >= walk->mapping->end)
		walk->mapping = address_space_find(walk->space, address);
	if (!walk->mapping)
		return false;
	walk->site = *site_cache_find(walk->sites, walk->mapping->object, walk_offset(walk),
				      walk->frame.is_return);
	walk->note = 0;
	if (walk->mapping->object->type == OBJECT_ANONYMOUS && walk->guide.explain &&
	    walk->guide.explain(walk->guide.context, &walk->frame, walk->memory, &walk->site.rule,
				&walk->note))
		walk->site.is_guessed = false;
	return true;
}

static enum step step_slowly(struct walk *walk)
{
	struct tables *tables = site_cache_tables(walk->sites, walk->mapping->object);
	struct cfi_fde fde;
	const struct cfi_section *section =
		tables_find(tables, walk_offset(walk) - walk->frame.is_return, &fde);

	if (!section)
		return STEP_FAILED;
	return slow_step(walk->stepper, section, &fde, walk->mapping->bias, &walk->frame,
			 walk->memory);
}

enum step walk_step(struct walk *walk)
{
	walk->is_guessed = walk->site.is_guessed;
	if (walk->site.is_guessed)
		return guess_step(walk);
	if (walk->site.rule.kind == RULE_COMPLEX)
		return step_slowly(walk);
	return frame_step(&walk->frame, &walk->site.rule, walk->memory);
}
