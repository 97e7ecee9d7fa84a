#include "config.h"

#include "viewer/analysis/operation.h"

#include <fnmatch.h>

#include "collector/base/text.h"
#include "viewer/symbols/decoder.h"

/* What becomes of the first operand. Capstone's own account is wrong for many stores. */
enum first_use {
	UPDATED,
	WRITTEN,
	READ,
	IGNORED, /* and so are the others */
};

struct rule {
	const char *pattern; /* of the mnemonic, without AVX's `v` */
	enum operation_class class;
	enum first_use first;
};

/* The first that matches holds. */
static const struct rule rules[] = {
	{ "@(nop|fnop|endbr*|zeroupper|zeroall|prefetch*|wait)", OPERATION_NOP, IGNORED },
	{ "@(jmp|ljmp)", OPERATION_JUMP, READ },
	{ "@(j*|loop*)", OPERATION_BRANCH, READ },
	{ "?(l)call", OPERATION_CALL, READ },
	{ "?(i)ret*", OPERATION_RETURN, READ },
	{ "@(sys*|int?([13o])|cpuid|rdtsc*|rdrand|rdseed|xgetbv|pause|hlt|ud[02]*)",
	  OPERATION_SYSTEM, UPDATED },
	{ "?(f)xsave*", OPERATION_SYSTEM, WRITTEN },
	{ "?(f)xrstor*", OPERATION_SYSTEM, READ },
	{ "[lms]fence", OPERATION_ATOMIC, READ },
	{ "push*", OPERATION_MOVE, READ },
	{ "@(?(p)movmsk*|pmovmskb|cvt*|round*|rcp*|rsqrt*)", OPERATION_FLOAT_ADD, WRITTEN },
	{ "@(?(k)mov*|pop?(f*)|lddqu|leave|stos?|lods?|fst?(p)|fnst*|stmxcsr)", OPERATION_MOVE,
	  WRITTEN },
	{ "@(fld*|fxch|ldmxcsr)", OPERATION_MOVE, READ },
	{ "?(i)div", OPERATION_DIVIDE, READ },
	{ "@(?(i)mul|crc32)", OPERATION_MULTIPLY, UPDATED },
	{ "@(mulx|popcnt|[lt]zcnt|bs[fr]|pdep|pext)", OPERATION_MULTIPLY, WRITTEN },
	{ "@(cmp|test|bt|cmps[bwq]|scas?)", OPERATION_INTEGER, READ },
	{ "@(lea|set*|andn|bextr|bls*|bzhi|rorx|s[ah][lr]x)", OPERATION_INTEGER, WRITTEN },
	{ "sqrt[ps][sd]", OPERATION_FLOAT_DIVIDE, WRITTEN },
	{ "@(div[ps][sd]|f?(i)div*|fsqrt)", OPERATION_FLOAT_DIVIDE, UPDATED },
	{ "@(mul[ps][sd]|f?(n)m@(add|sub)*|f?(i)mul*|dpp?|pmul*|pmadd*|pclmul*)",
	  OPERATION_FLOAT_MULTIPLY, UPDATED },
	{ "f@(sin*|cos|p?(a)tan|yl2x*|2xm1|prem*|scale)", OPERATION_FLOAT_FUNCTION, READ },
	{ "@(?(u)comis?|ptest|testp?|k?(or)test?|pcmp[ei]str?)", OPERATION_FLOAT_ADD, READ },
	{ "fist*", OPERATION_FLOAT_ADD, WRITTEN },
	{ "@(@(?(h)add|?(h)sub|addsub|min|max|cmp*)[ps][sd]|f*)", OPERATION_FLOAT_ADD, UPDATED },
	{ "@(pshuf@(d|[lh]w)|pmov*|pextr?|extract*|pabs?|?(p)broadcast*)", OPERATION_VECTOR,
	  WRITTEN },
	{ "*", OPERATION_INTEGER, UPDATED },
};

const char *operation_class_name(enum operation_class class)
{
	static const char *const names[OPERATION_CLASS_COUNT] = {
		[OPERATION_NOP] = "no operation",
		[OPERATION_MOVE] = "move",
		[OPERATION_INTEGER] = "integer",
		[OPERATION_MULTIPLY] = "integer multiply",
		[OPERATION_DIVIDE] = "integer divide",
		[OPERATION_FLOAT_ADD] = "float add",
		[OPERATION_FLOAT_MULTIPLY] = "float multiply",
		[OPERATION_FLOAT_DIVIDE] = "float divide",
		[OPERATION_FLOAT_FUNCTION] = "float function",
		[OPERATION_VECTOR] = "vector",
		[OPERATION_STRING] = "string",
		[OPERATION_ATOMIC] = "atomic",
		[OPERATION_SYSTEM] = "system",
		[OPERATION_BRANCH] = "branch",
		[OPERATION_JUMP] = "jump",
		[OPERATION_CALL] = "call",
		[OPERATION_RETURN] = "return",
		[OPERATION_UNKNOWN] = "unknown",
	};

	return names[class];
}

static register_set bit(unsigned number)
{
	return (register_set)1 << number;
}

static register_set register_bit(unsigned name)
{
#define PARTS(n, a, b, c, d) \
	[X86_REG_##a] = (n), [X86_REG_##b] = (n), [X86_REG_##c] = (n), [X86_REG_##d] = (n)
	static const uint8_t numbers_from_one[X86_REG_ENDING] = {
		PARTS(1, RAX, EAX, AX, AL),
		PARTS(2, RCX, ECX, CX, CL),
		PARTS(3, RDX, EDX, DX, DL),
		PARTS(4, RBX, EBX, BX, BL),
		PARTS(5, RSP, ESP, SP, SPL),
		PARTS(6, RBP, EBP, BP, BPL),
		PARTS(7, RSI, ESI, SI, SIL),
		PARTS(8, RDI, EDI, DI, DIL),
		[X86_REG_AH] = 1,
		[X86_REG_CH] = 2,
		[X86_REG_DH] = 3,
		[X86_REG_BH] = 4,
		[X86_REG_EFLAGS] = REGISTER_FLAGS + 1,
	};
#undef PARTS
	static const struct {
		unsigned first, count, number;
	} runs[] = {
		{ X86_REG_R8, 8, 8 },
		{ X86_REG_R8D, 8, 8 },
		{ X86_REG_R8W, 8, 8 },
		{ X86_REG_R8B, 8, 8 },
		{ X86_REG_XMM0, 32, REGISTER_FIRST_VECTOR },
		{ X86_REG_YMM0, 32, REGISTER_FIRST_VECTOR },
		{ X86_REG_ZMM0, 32, REGISTER_FIRST_VECTOR },
		{ X86_REG_K0, 8, REGISTER_FIRST_MASK },
	};

	if (name < X86_REG_ENDING && numbers_from_one[name])
		return bit(numbers_from_one[name] - 1);
	for (size_t i = 0; i < ARRAY_SIZE(runs); i++)
		if (name - runs[i].first < runs[i].count)
			return bit(runs[i].number + name - runs[i].first);
	return 0;
}

/* Without prefixes such as `lock`, `rep` and `bnd`. */
static const char *bare_name(const cs_insn *decoded)
{
	const char *space = strrchr(decoded->mnemonic, ' ');

	return space ? space + 1 : decoded->mnemonic;
}

static const struct rule *rule_of(const cs_insn *decoded)
{
	static _Thread_local const struct rule *known[X86_INS_ENDING];
	const unsigned id = decoded->id < X86_INS_ENDING ? decoded->id : X86_INS_INVALID;
	const char *name = bare_name(decoded);

	if (id != X86_INS_INVALID && known[id])
		return known[id];
	const struct rule *rule = rules;
	while (fnmatch(rule->pattern, name + (*name == 'v'), FNM_EXTMATCH))
		rule++;
	return known[id] = rule;
}

static enum first_use first_use_of(const cs_insn *decoded, const struct rule *rule)
{
	const cs_x86 *x86 = &decoded->detail->x86;
	const char *name = bare_name(decoded);

	if (rule->first != UPDATED)
		return rule->first;
	if (rule->class == OPERATION_MULTIPLY)
		return x86->op_count == 1 ? READ : x86->op_count == 3 ? WRITTEN : UPDATED;
	if (*name == 'f')
		return READ;
	/* AVX names its result apart, but for a fused multiply and add. */
	return (*name == 'v' && name[1] != 'f') || *name == 'k' ? WRITTEN : UPDATED;
}

static void add_operand(struct machine_op *operation, const cs_x86_op *operand, enum first_use use)
{
	if (operand->type == X86_OP_REG) {
		operation->reads |= use != WRITTEN ? register_bit(operand->reg) : 0;
		operation->writes |= use != READ ? register_bit(operand->reg) : 0;
	} else if (operand->type == X86_OP_MEM) {
		operation->address_reads |=
			register_bit(operand->mem.base) | register_bit(operand->mem.index);
		operation->loads |= use != WRITTEN;
		operation->stores |= use != READ;
		operation->memory_size = operand->size;
	}
}

static void add_implicit(struct machine_op *operation, const cs_insn *decoded)
{
	const cs_detail *detail = decoded->detail;
	const register_set followed = ~bit(REGISTER_STACK_POINTER);
	const bool pushes =
		operation->class == OPERATION_CALL || text_starts_with(decoded->mnemonic, "push");
	const bool pops = operation->class == OPERATION_RETURN || decoded->id == X86_INS_POP ||
			  decoded->id == X86_INS_POPFQ || decoded->id == X86_INS_LEAVE;

	for (size_t i = 0; i < detail->regs_read_count; i++)
		operation->reads |= register_bit(detail->regs_read[i]) & followed;
	for (size_t i = 0; i < detail->regs_write_count; i++)
		operation->writes |= register_bit(detail->regs_write[i]) & followed;
	/* Capstone has these write the register that they only extend. */
	if (decoded->id == X86_INS_CDQ || decoded->id == X86_INS_CQO)
		operation->writes = register_bit(X86_REG_RDX);
	operation->stores |= pushes;
	operation->loads |= pops;
}

/* As `xor %eax, %eax`, whose result does not depend on its operands. */
static bool is_zeroing(const cs_insn *decoded)
{
	const cs_x86 *x86 = &decoded->detail->x86;

	if (x86->op_count < 2)
		return false;
	const cs_x86_op *last = &x86->operands[x86->op_count - 1];
	return last->type == X86_OP_REG && last[-1].type == X86_OP_REG &&
	       last->reg == last[-1].reg &&
	       (strstr(decoded->mnemonic, "xor") || decoded->id == X86_INS_SUB);
}

static void refine(struct machine_op *operation, const cs_insn *decoded)
{
	const register_set vectors = bit(REGISTER_FLAGS) - bit(REGISTER_FIRST_VECTOR);

	if (decoded->id == X86_INS_LEA) {
		operation->reads = operation->address_reads;
		operation->address_reads = operation->memory_size = 0;
		operation->loads = false;
	}
	if (operation->class == OPERATION_INTEGER &&
	    (operation->reads | operation->writes) & vectors)
		operation->class = OPERATION_VECTOR;
	if (is_zeroing(decoded))
		operation->reads = 0;
	if (text_starts_with(decoded->mnemonic, "lock") ||
	    (decoded->id == X86_INS_XCHG && operation->memory_size))
		operation->class = OPERATION_ATOMIC;
	if (text_starts_with(decoded->mnemonic, "rep") && operation->memory_size &&
	    operation->class != OPERATION_JUMP && operation->class != OPERATION_CALL)
		operation->class = OPERATION_STRING;
}

static void describe(struct machine_op *operation, const cs_insn *decoded)
{
	const cs_x86 *x86 = &decoded->detail->x86;
	const struct rule *rule = rule_of(decoded);
	const enum first_use first = first_use_of(decoded, rule);

	operation->class = rule->class;
	for (size_t i = 0; first != IGNORED && i < x86->op_count; i++)
		add_operand(operation, &x86->operands[i], i ? READ : first);
	if (first != IGNORED)
		add_implicit(operation, decoded);
	if (rule->class >= OPERATION_BRANCH && rule->class <= OPERATION_CALL) {
		operation->is_indirect = x86->operands[0].type != X86_OP_IMM;
		operation->target = operation->is_indirect ? 0 : x86->operands[0].imm;
	}
	operation->stops = rule->class == OPERATION_JUMP || rule->class == OPERATION_RETURN ||
			   decoded->id == X86_INS_UD2 || decoded->id == X86_INS_HLT;
	refine(operation, decoded);

	const char *name =
		operation->class >= OPERATION_BRANCH ? bare_name(decoded) : decoded->mnemonic;
	memcpy(operation->mnemonic, name, strnlen(name, sizeof(operation->mnemonic) - 1));
}

struct error *operations_decode(operation_list *list, struct cursor code, uint64_t address)
{
	AUTO_DEINIT(decoder_deinit) struct decoder decoder = { 0 };
	struct error *err = decoder_init(&decoder, CS_OPT_SYNTAX_INTEL);

	while (!err && cursor_left(&code)) {
		size_t size;
		const cs_insn *decoded = decoder_read(&decoder, code, address, &size);
		struct machine_op operation = { address, .class = OPERATION_UNKNOWN, .size = size };

		if (decoded)
			describe(&operation, decoded);
		vector_push(list, operation);
		cursor_bytes(&code, size);
		address += size;
	}
	return err;
}
