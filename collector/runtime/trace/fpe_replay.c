#include "config.h"

#include "collector/runtime/trace/fpe_replay.h"

#include <signal.h>
#include <stdatomic.h>
#include <sys/mman.h>

#include "collector/runtime/kernel.h"

enum {
	COPY_BITS = 16,
	COPY_COUNT = 1 << COPY_BITS,
	MAX_PROBES = 256,
	GENERAL_REGISTERS = 15, /* in a context, up to the stack pointer */
	ARITHMETIC_FLAGS = 0x8d5,
	/* x87 and MMX, SSE, AVX, AVX-512, protection keys and APX. */
	OPERAND_FEATURES = 0x802e7,
	SOFTWARE_BYTES_AT = 464,
};

enum copy_state {
	COPY_FREE,
	COPY_CLAIMED,
	COPY_READY,
};

union code {
	uint8_t bytes[SIMD_MAX_LENGTH + 1];
	uint64_t words[2];
};

/* Found by their bytes and never changed, so code that is unloaded or rewritten is no matter. */
static union code *copies;
static _Atomic uint8_t copy_states[COPY_COUNT];

/* The assembly below knows these offsets. */
struct machine {
	uint64_t registers[GENERAL_REGISTERS], flags;
	const void *code;
	void *vectors;
	uint64_t features; /* 0: the processor has only FXSAVE */
	uint32_t mxcsr;
	uint32_t keeps_vectors;
};

_Static_assert(sizeof(struct machine) == 160 && (int)REG_RSP == GENERAL_REGISTERS, "the layout");

__attribute__((visibility("hidden"))) void replay_run(struct machine *machine);

__asm__(".pushsection .text\n"
	".macro grow instruction:vararg\n \\instruction\n .cfi_adjust_cfa_offset 8\n .endm\n"
	".macro shrink instruction:vararg\n \\instruction\n .cfi_adjust_cfa_offset -8\n .endm\n"
	".macro vectors plain, extended\n"
	"	mov 136(%rdi), %rsi\n"
	"	mov 144(%rdi), %eax\n"
	"	xor %edx, %edx\n"
	"	test %eax, %eax\n"
	"	jnz 1f\n"
	"	\\plain (%rsi)\n"
	"	jmp 2f\n"
	"1:	\\extended (%rsi)\n"
	"2:\n"
	".endm\n"
	".type replay_run, @function\n"
	"replay_run: .cfi_startproc\n"
	".irp name, rbx, rbp, r12, r13, r14, r15\n"
	"	grow push %\\name\n"
	"	.cfi_rel_offset \\name, 0\n"
	".endr\n"
	"	grow push %rdi\n"
	"	vectors fxrstor64, xrstor64\n"
	"	ldmxcsr 152(%rdi)\n"
	".irp slot, 16, 15, 14, 13, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0\n"
	"	grow push 8*\\slot(%rdi)\n"
	".endr\n"
	".irp name, r8, r9, r10, r11, r12, r13, r14, r15, rdi, rsi, rbp, rbx, rdx, rax, rcx\n"
	"	shrink pop %\\name\n"
	".endr\n"
	"	shrink popfq\n"
	"	call *(%rsp)\n"
	"	grow pushfq\n"
	".irp name, rcx, rax, rdx, rbx, rbp, rsi, rdi, r15, r14, r13, r12, r11, r10, r9, r8\n"
	"	grow push %\\name\n"
	".endr\n"
	"	mov 8*17(%rsp), %rdi\n"
	".irp slot, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16\n"
	"	shrink pop 8*\\slot(%rdi)\n"
	".endr\n"
	"	stmxcsr 152(%rdi)\n"
	"	cmpl $0, 156(%rdi)\n"
	"	je 3f\n"
	"	vectors fxsave64, xsave64\n"
	"3:	shrink pop %rdi\n"
	".irp name, r15, r14, r13, r12, rbp, rbx\n"
	"	shrink pop %\\name\n"
	"	.cfi_restore \\name\n"
	".endr\n"
	"	ret\n"
	".cfi_endproc\n"
	".size replay_run, . - replay_run\n"
	".popsection");

bool replay_init(void)
{
	if (copies)
		return true;

	const long start =
		KERNEL(mmap, NULL, COPY_COUNT * sizeof(*copies), PROT_READ | PROT_WRITE | PROT_EXEC,
		       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1);
	copies = start < 0 ? NULL : (union code *)start;
	return copies;
}

/* It waits for nobody: two threads may each make a copy of the same bytes. */
static const void *find_copy(union code code)
{
	const uint64_t mix = UINT64_C(0x9e3779b97f4a7c15);
	const uint64_t hash = (code.words[0] * mix + code.words[1]) * mix >> (64 - COPY_BITS);

	for (size_t probe = 0; probe < MAX_PROBES; probe++) {
		const size_t i = (hash + probe) % COPY_COUNT;
		uint8_t state = copy_states[i];

		if (state == COPY_FREE &&
		    atomic_compare_exchange_strong(&copy_states[i], &state, COPY_CLAIMED)) {
			copies[i] = code;
			copy_states[i] = COPY_READY;
			return &copies[i];
		}
		if (state == COPY_READY && copies[i].words[0] == code.words[0] &&
		    copies[i].words[1] == code.words[1])
			return &copies[i];
	}
	return NULL;
}

bool replay_prepare(const ucontext_t *context, uint8_t first, struct replay *ret)
{
	const greg_t *registers = context->uc_mcontext.gregs;
	const uint8_t *pc = (const uint8_t *)registers[REG_RIP];
	const struct simd_instruction instruction = simd_decode(pc, first);
	union code code = { 0 };

	if (!instruction.length)
		return false;

	const struct simd_copy copy =
		simd_relocate(pc, first, instruction, (uint64_t)registers[REG_RSP]);
	copy_bytes(code.bytes, copy.code, sizeof(code));
	*ret = (struct replay){ find_copy(code), instruction.length, copy.base, copy.base_value };
	return ret->code;
}

/* Where a context keeps each register that simd_relocate() may choose. */
static int index_of(int number)
{
	static const uint8_t low[] = { REG_RAX, REG_RCX, REG_RDX, REG_RBX,
				       REG_RSP, REG_RBP, REG_RSI, REG_RDI };

	return number < 8 ? low[number] : REG_R8 + number - 8;
}

static uint64_t features_of(const void *vectors)
{
	const struct _fpx_sw_bytes *layout =
		(const void *)((const char *)vectors + SOFTWARE_BYTES_AT);

	return layout->magic1 == FP_XSTATE_MAGIC1 ? layout->xstate_bv & OPERAND_FEATURES : 0;
}

static void run(const struct replay *replay, const ucontext_t *context, struct machine *machine)
{
	const greg_t *registers = context->uc_mcontext.gregs;
	const uint32_t mxcsr = context->uc_mcontext.fpregs->mxcsr;

	copy_bytes(machine->registers, registers, sizeof(machine->registers));
	machine->flags = (uint64_t)registers[REG_EFL] & ARITHMETIC_FLAGS;
	machine->code = replay->code;
	machine->vectors = context->uc_mcontext.fpregs;
	machine->features = features_of(machine->vectors);
	machine->mxcsr = (mxcsr & ~(uint32_t)ALL_FLAGS) | ALL_FLAGS << MASK_SHIFT;
	if (replay->base != SIMD_NO_BASE)
		machine->registers[index_of(replay->base)] = replay->base_value;
	replay_run(machine);
	if (replay->base != SIMD_NO_BASE)
		machine->registers[index_of(replay->base)] =
			(uint64_t)registers[index_of(replay->base)];
}

unsigned replay_try(const struct replay *replay, const ucontext_t *context)
{
	const uint32_t initial_mxcsr = ALL_FLAGS << MASK_SHIFT;
	struct machine machine;

	machine.keeps_vectors = false;
	run(replay, context, &machine);
	/* A handler of the program may run next, and expects what the kernel gave ours. */
	__asm__ volatile("fninit; ldmxcsr %0" : : "m"(initial_mxcsr));
	return machine.mxcsr & ALL_FLAGS;
}

unsigned replay_commit(const struct replay *replay, ucontext_t *context)
{
	greg_t *registers = context->uc_mcontext.gregs;
	const uint32_t mxcsr = context->uc_mcontext.fpregs->mxcsr;
	struct machine machine;

	machine.keeps_vectors = true;
	run(replay, context, &machine);
	copy_bytes(registers, machine.registers, sizeof(machine.registers));
	registers[REG_EFL] &= ~(greg_t)ARITHMETIC_FLAGS;
	registers[REG_EFL] |= (greg_t)(machine.flags & ARITHMETIC_FLAGS);
	registers[REG_RIP] += replay->length;
	context->uc_mcontext.fpregs->mxcsr = mxcsr;
	return machine.mxcsr & ALL_FLAGS;
}
