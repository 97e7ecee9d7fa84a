/* Steps through code without CFI. A guess stands only if it leads to just after a call. */
#include "config.h"

#include "collector/unwind/walk.h"

enum {
	MAX_STUB_DEPTH = 16,	  /* the lazy-binding stub pushes two words */
	MAX_FRAME_SIZE = 8 << 20, /* a frame pointer further away holds something else */
	MAX_LEAF_SIZE = 1024,	  /* of a function that is taken to have no frame */
};

/* Generated code can be read only while its thread stands still. */
static enum call_kind call_in_memory(const struct stack_memory *memory, uint64_t address)
{
	uint8_t bytes[CODE_MAX_CALL_SIZE];
	const struct code code = { bytes, sizeof(bytes), sizeof(bytes) };

	if (memory->read &&
	    memory->read(memory->context, address - sizeof(bytes), bytes, sizeof(bytes)) ==
		    sizeof(bytes) &&
	    code_call_before(code, &(int32_t){ 0 }) == CALL_NONE)
		return CALL_NONE;
	return CALL_INDIRECT;
}

enum call_kind guess_call_before(struct walk *walk, uint64_t address, uint64_t *ret_target)
{
	const struct mapping *mapping = address_space_find(walk->space, address - 1);

	*ret_target = 0;
	if (!mapping)
		return CALL_NONE;
	/* An interpreter is returned to without having made a call. */
	if (walk->note && address == frame_pc(&walk->frame))
		return CALL_INDIRECT;
	if (!site_cache_tables(walk->sites, mapping->object))
		return call_in_memory(walk->memory, address);
	const uint64_t offset = address - mapping->bias;
	const enum call_kind kind =
		site_cache_call(walk->sites, mapping->object, offset, ret_target);

	*ret_target += mapping->bias;
	if (kind != CALL_NONE)
		return kind;
	/* A signal handler or a coroutine is as good as called through a pointer. */
	const struct site *site = site_cache_find(walk->sites, mapping->object, offset, true);

	return site->is_trampoline ? CALL_INDIRECT : CALL_NONE;
}

static enum step try_rule(struct walk *walk, struct rule rule)
{
	struct frame caller = walk->frame;
	const enum step step = frame_step(&caller, &rule, walk->memory);
	uint64_t target;

	if (step != STEP_DONE)
		return step;
	if (guess_call_before(walk, frame_pc(&caller), &target) == CALL_NONE)
		return STEP_FAILED;
	walk->frame = caller;
	return STEP_DONE;
}

static enum step step_out_of_stub(struct walk *walk)
{
	enum step step = STEP_FAILED;

	for (int depth = 0; depth <= MAX_STUB_DEPTH && step == STEP_FAILED; depth += 8) {
		struct rule rule = rule_at_depth(depth);

		/* What has been pushed may be a register that has changed since. */
		rule.lost = depth ? walk->site.rule.lost : 0;
		step = try_rule(walk, rule);
	}
	return step;
}

/* Whether the word at sp follows a call to this very code, which has made no frame since. */
static bool is_frameless(struct walk *walk)
{
	const uint64_t pc = frame_pc(&walk->frame);
	uint8_t bytes[MAX_LEAF_SIZE];
	uint64_t word, target;

	if (walk->frame.is_return ||
	    !stack_memory_word(walk->memory, frame_sp(&walk->frame), &word) ||
	    guess_call_before(walk, word, &target) != CALL_DIRECT || pc - target >= sizeof(bytes))
		return false;
	const size_t size = pc - target;

	return object_read(walk->mapping->object, target - walk->mapping->bias, bytes, size) ==
		       size &&
	       !code_has_frame_setup((struct code){ bytes, size, size });
}

/* Code that keeps no frame pointer leaves in it that of a function further out. */
static bool is_foreign_frame(struct walk *walk, uint64_t fp)
{
	uint64_t word, target;

	if (!stack_memory_word(walk->memory, fp + 8, &word) ||
	    guess_call_before(walk, word, &target) != CALL_DIRECT)
		return false;
	const struct mapping *mapping = address_space_find(walk->space, target);
	struct tables *tables = mapping ? site_cache_tables(walk->sites, mapping->object) : NULL;
	struct cfi_fde fde;

	return tables && !tables_is_plt(tables, target - mapping->bias) &&
	       tables_find(tables, target - mapping->bias, &fde);
}

static enum step step_by_frame_pointer(struct walk *walk)
{
	uint64_t fp;

	if (is_frameless(walk))
		return try_rule(walk, rule_at_depth(0));
	const enum step step = frame_get(&walk->frame, walk->memory, REGISTER_FP, &fp);

	if (step != STEP_DONE)
		return step;
	if (fp % 8 || fp - frame_sp(&walk->frame) > MAX_FRAME_SIZE || is_foreign_frame(walk, fp))
		return STEP_FAILED;
	return try_rule(walk, rule_by_frame_pointer());
}

enum step guess_step(struct walk *walk)
{
	if (walk->site.rule.kind == RULE_STUB)
		return step_out_of_stub(walk);
	if (walk->site.rule.kind == RULE_FRAME_POINTER)
		return step_by_frame_pointer(walk);
	return try_rule(walk, walk->site.rule);
}
