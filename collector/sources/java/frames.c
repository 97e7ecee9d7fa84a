#include "config.h"

#include "collector/sources/java/frames.h"

#include "collector/sources/collection.h"
#include "collector/sources/generated/lookout.h"
#include "collector/sources/java/jvm.h"
#include "collector/sources/stacks.h"
#include "collector/unwind/frame.h"

enum {
	WORD = sizeof(uint64_t),
	MAX_FRAME_SIZE = 8 << 20,
};

enum note_type {
	NOTE_SUPPORT = 1,
	NOTE_COMPILED,
	NOTE_INTERPRETED,
	NOTE_UNKNOWN,
	NOTE_FROZEN,
};

union note {
	uint64_t bits;
	struct {
		uint8_t type;
		bool has_bytecode;
		uint16_t bytecode;
		uint32_t method; /* its index */
	};
};

struct look {
	struct jvm *jvm;
	const struct frame *frame;
	struct stack_memory *memory;
};

/* The frame pointer, if it can be this frame's. */
static bool read_fp(struct look look, uint64_t *ret)
{
	return frame_get(look.frame, look.memory, REGISTER_FP, ret) == STEP_DONE &&
	       *ret % WORD == 0 && *ret - frame_sp(look.frame) <= MAX_FRAME_SIZE;
}

static union note interpreted(struct look look)
{
	const struct java_methods *methods = &look.jvm->methods;
	uint64_t fp, address, saved, current;

	if (!read_fp(look, &fp) || fp - frame_sp(look.frame) < HOTSPOT_BYTECODE_SLOT ||
	    !stack_memory_word(look.memory, fp - HOTSPOT_METHOD_SLOT, &address) ||
	    !stack_memory_word(look.memory, fp - HOTSPOT_BYTECODE_SLOT, &saved))
		return (union note){ .type = NOTE_UNKNOWN };
	if (!map_find(&methods->by_address, address))
		jvm_read(look.jvm);

	const struct java_method *method =
		java_methods_find(methods, &methods->by_address, address);
	if (!method || look.jvm->is_cut ||
	    (method->size && saved - method->bytecodes >= method->size))
		return (union note){ .type = NOTE_UNKNOWN };
	if (look.frame->is_return ||
	    frame_get(look.frame, look.memory, HOTSPOT_BYTECODE_REGISTER, &current) != STEP_DONE ||
	    current - method->bytecodes >= method->size)
		current = saved;
	return (union note){ .type = NOTE_INTERPRETED,
			     .has_bytecode = method->size,
			     .bytecode = (uint16_t)(current - method->bytecodes),
			     .method = (uint32_t)(method - methods->list.items) };
}

/* Before a frame is made, after it is left, and in the stubs that make none. */
static bool has_return_on_top(struct look look)
{
	const uint64_t sp = frame_sp(look.frame);
	uint64_t word;

	return !look.frame->is_return && sp % HOTSPOT_FRAME_ALIGNMENT &&
	       stack_memory_word(look.memory, sp, &word) &&
	       declared_detail(look.jvm->process, word - 1);
}

static struct rule rule_of(struct look look, const struct java_code *code)
{
	const struct hotspot_prologue *prologue = &code->prologue;
	const uint64_t offset = frame_pc(look.frame) - code->address;
	uint64_t fp;

	if (code->type != JAVA_INTERPRETER && has_return_on_top(look))
		return rule_at_depth(0);
	if (code->type == JAVA_COMPILED && offset < prologue->body) {
		const struct rule rule =
			rule_at_depth(offset < prologue->grown ? 0 : (int32_t)prologue->depth);

		return offset < prologue->saved ? rule : rule_with_saved_fp(rule);
	}
	if ((code->type == JAVA_COMPILED && !prologue->body) || !read_fp(look, &fp))
		return (struct rule){ .kind = RULE_NONE };
	return rule_by_frame_pointer();
}

static const struct java_code *code_of(struct look look)
{
	const uint64_t pc = frame_pc(look.frame);
	const struct java_code *code = declared_detail(look.jvm->process, pc);

	/* This return address follows no call, so the byte before it is other code. */
	if (code && code->type == JAVA_THAWER && code->address == pc)
		return code;
	return jvm_code_at(look.jvm, pc - look.frame->is_return);
}

bool java_explain(void *process, const struct frame *frame, struct stack_memory *memory,
		  struct rule *ret_rule, uint64_t *ret_note)
{
	const struct look look = { lookout_jvm(process), frame, memory };

	if (!look.jvm)
		return false;

	const struct java_code *code = code_of(look);
	union note note = { .type = NOTE_UNKNOWN };
	if (code) {
		*ret_rule = rule_of(look, code);
		if (code->type == JAVA_INTERPRETER)
			note = interpreted(look);
		else if (code->type == JAVA_THAWER)
			note.type = NOTE_FROZEN;
		else
			note.type = code->type == JAVA_COMPILED ? NOTE_COMPILED : NOTE_SUPPORT;
	}
	*ret_note = note.bits;
	return code;
}

uint32_t java_flags(const struct unwound_frame *frame)
{
	return (union note){ frame->note }.type == NOTE_SUPPORT ? FRAME_SUPPORT : FRAME_HOST;
}

static stack_id push_method(struct jvm *jvm, stack_id parent, struct java_method *method,
			    uint32_t bytecode, bool is_call)
{
	struct stored_frame frame = { ARTIFICIAL_NO_JAVA_STACK, ARTIFICIAL_OBJECT, FRAME_MANAGED };
	uint64_t function = 0;

	if (method) {
		frame = java_method_frame(&jvm->methods, method, jvm->process, bytecode, &function);
		frame.offset += is_call;
		frame.flags |= is_call ? FRAME_RETURN : 0;
	}
	return stacks_push(jvm->process, parent, frame, function);
}

static struct java_method *method_with(const struct jvm *jvm, uint64_t id)
{
	return java_methods_find(&jvm->methods, &jvm->methods.by_id, id);
}

static stack_id push_calls(struct jvm *jvm, stack_id parent, const struct java_code *code,
			   uint32_t number, bool is_call)
{
	const struct java_call *call = &code->calls[number - 1];

	if (call->caller)
		parent = push_calls(jvm, parent, code, call->caller, true);
	return push_method(jvm, parent, method_with(jvm, call->method), call->bytecode, is_call);
}

/* The number of the innermost call that the instruction at @offset belongs to, or 0. */
static uint32_t call_at(const struct java_code *code, uint64_t offset)
{
	const size_t run = BISECT(i, 0, code->run_count, code->runs[i].end <= offset);

	return run < code->run_count && offset >= code->prologue.body ? code->runs[run].call : 0;
}

static stack_id push_compiled(struct jvm *jvm, stack_id parent, const struct unwound_frame *frame)
{
	const uint64_t address = frame->offset - frame->is_return;
	const struct java_code *code = declared_detail(jvm->process, address);
	const uint32_t call = code ? call_at(code, address - code->address) : 0;

	if (call)
		return push_calls(jvm, parent, code, call, frame->is_return);
	return push_method(jvm, parent, code ? method_with(jvm, code->method) : NULL, NO_BYTECODE,
			   frame->is_return);
}

static stack_id push_frozen(struct jvm *jvm, stack_id parent)
{
	if (!jvm->has_frozen_frames)
		collection_message(jvm->process->collection, SEVERITY_WARNING,
				   "process %d has virtual threads: once one has waited, its outer "
				   "methods are <no Java callstack recorded>, and their inclusive "
				   "metrics are too low",
				   jvm->process->pid);
	jvm->has_frozen_frames = true;
	return push_method(jvm, parent, NULL, NO_BYTECODE, false);
}

stack_id java_push_methods(struct process *process, stack_id parent,
			   const struct unwound_frame *frame)
{
	struct jvm *jvm = lookout_jvm(process);
	const union note note = { frame->note };

	switch (note.type) {
	case NOTE_COMPILED:
		return push_compiled(jvm, parent, frame);
	case NOTE_INTERPRETED:
		return push_method(jvm, parent, &jvm->methods.list.items[note.method],
				   note.has_bytecode ? note.bytecode : NO_BYTECODE,
				   frame->is_return);
	case NOTE_FROZEN:
		return push_frozen(jvm, parent);
	case NOTE_UNKNOWN:
		return push_method(jvm, parent, NULL, NO_BYTECODE, false);
	default:
		return parent;
	}
}
