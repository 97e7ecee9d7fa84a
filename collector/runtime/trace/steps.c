#include "config.h"

#include "collector/runtime/trace/steps.h"

#include <dlfcn.h>

#include "collector/arch/code.h"
#include "collector/runtime/trace/hooks.h"
#include "collector/runtime/trace/readable.h"
#include "collector/unwind/rule.h"

enum {
	FP_INDEX = 1, /* in preserved_registers */
	CONTEXT_START_SIZE = 16,
	LARGEST_TABLE = 1 << 30,
};

/* glibc's struct dl_find_object, which headers before 2.35 lack. */
struct found_object {
	uint64_t flags, start, end, link_map, eh_frame_header, reserved[7];
};

static int (*find_object)(uint64_t address, struct found_object *ret);

void steps_prepare(void)
{
	find_object = trace_find_symbol("_dl_find_object", NULL);
}

/* Of a program with gaps between its segments, glibc tells only the one that was asked for. */
static struct cfi_section section_at(const struct found_object *object, uint64_t address)
{
	const bool is_inside = address >= object->start && address < object->end;

	return (struct cfi_section){
		.data = (const uint8_t *)address,
		.size = is_inside ? object->end - address : LARGEST_TABLE,
		.address = address,
	};
}

static bool find_fde(uint64_t address, struct cfi_fde *ret)
{
	struct found_object object;
	struct cfi_index index;
	uint64_t eh_frame;

	if (!find_object || find_object(address, &object) || !object.eh_frame_header)
		return false;

	const struct cfi_section header = section_at(&object, object.eh_frame_header);
	if (!cfi_parse_header(&header, &eh_frame, &index))
		return false;

	const struct cfi_section frames = section_at(&object, eh_frame);
	return cfi_index_fde(&index, cfi_index_rank(&index, address) - 1, &frames, ret) &&
	       address >= ret->start && address < ret->end;
}

static enum step_kind kind_of(const struct rule *rule)
{
	const bool is_from_fp = rule->saved_from_fp >> FP_INDEX & 1;

	if (rule->kind == RULE_OUTERMOST)
		return BY_NOTHING;
	if (rule->kind == RULE_SIGNAL)
		return BY_SIGNAL_FRAME;
	if (rule->lost >> FP_INDEX & 1)
		return BY_AGENT;
	if (rule->kind == RULE_INDIRECT)
		return rule->base == REGISTER_FP && !rule->extra && is_from_fp ? BY_FP_SLOT
									       : BY_AGENT;
	if (rule->kind != RULE_OFFSET || is_from_fp)
		return BY_AGENT;
	return rule->base == REGISTER_SP ? BY_SP : rule->base == REGISTER_FP ? BY_FP : BY_AGENT;
}

static union short_step shorten(struct rule rule)
{
	union short_step step = { 0 };

	step.saves_fp = rule.saved >> FP_INDEX & 1;
	step.fp_slot = rule.slots[FP_INDEX];
	step.offset = rule.offset;
	if (step.fp_slot == rule.slots[FP_INDEX] && step.offset == rule.offset)
		step.kind = kind_of(&rule);
	return step;
}

/* What makecontext has a coroutine return to. */
static bool is_context_start(uint64_t pc)
{
	return readable_probe(pc) && readable_probe(pc + CONTEXT_START_SIZE / 2) &&
	       code_is_context_start(
		       (struct code){ .bytes = (const uint8_t *)pc, .size = CONTEXT_START_SIZE });
}

union short_step steps_find(uint64_t pc)
{
	const uint64_t address = pc & EXACT_PC ? pc & ~EXACT_PC : pc - 1;
	struct cfi_fde fde;
	const bool has_fde = find_fde(address, &fde);

	if ((!has_fde || pc == fde.end) && is_context_start(pc))
		return shorten((struct rule){ .kind = RULE_OUTERMOST });
	return has_fde ? shorten(rule_from_fde(&fde, address)) : (union short_step){ 0 };
}
