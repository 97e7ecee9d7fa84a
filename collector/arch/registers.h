/* The registers that unwinding needs, by their DWARF numbers. This is x86-64. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum {
	REGISTER_RESULT = 0,
	REGISTER_FP = 6,
	REGISTER_SP = 7,
	REGISTER_PC = 16,
	REGISTER_COUNT = 17,
};

struct registers {
	uint64_t value[REGISTER_COUNT];
	uint64_t known; /* a bit for each valid value */
};

static inline void registers_set(struct registers *registers, unsigned number, uint64_t value)
{
	registers->value[number] = value;
	registers->known |= UINT64_C(1) << number;
}

static inline bool registers_has(const struct registers *registers, unsigned number)
{
	return registers->known >> number & 1;
}

/* Those that a function preserves for its caller: rbx, rbp and r12 to r15. */
enum {
	PRESERVED_COUNT = 6,
	PRESERVED_MASK = 0xf048,
};
static const uint8_t preserved_registers[PRESERVED_COUNT] = { 3, 6, 12, 13, 14, 15 };

/* Where each register lies in a signal frame, in bytes from the trampoline's sp. */
extern const uint8_t registers_signal_offset[REGISTER_COUNT];

/* For perf_event_attr.sample_regs_user. A sample then holds one word for each bit. */
extern const uint64_t registers_perf_mask, registers_perf_pc_mask;
/* @words need not be aligned. */
void registers_from_perf(const void *words, struct registers *ret);

/* From /proc/PID/task/TID/syscall: six arguments, sp and pc. vfork keeps its caller in the first.
 */
void registers_from_syscall(const uint64_t words[8], struct registers *ret);

struct user_regs_struct;
void registers_from_ptrace(const struct user_regs_struct *user, struct registers *ret);
