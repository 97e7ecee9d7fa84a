#include "config.h"

#include "collector/arch/registers.h"

#include <stddef.h>
#include <string.h>
#include <sys/ucontext.h>
#include <sys/user.h>

#define ALL_KNOWN ((UINT64_C(1) << REGISTER_COUNT) - 1)
#define AT(name) (offsetof(ucontext_t, uc_mcontext.gregs) + REG_##name * sizeof(greg_t))

const uint8_t registers_signal_offset[REGISTER_COUNT] = {
	AT(RAX), AT(RDX), AT(RCX), AT(RBX), AT(RSI), AT(RDI), AT(RBP), AT(RSP), AT(R8),
	AT(R9),	 AT(R10), AT(R11), AT(R12), AT(R13), AT(R14), AT(R15), AT(RIP),
};

/* ax, bx, cx, dx, si, di, bp, sp, ip, and r8 to r15: neither the flags nor the segments. */
const uint64_t registers_perf_mask = 0xff01ff;
const uint64_t registers_perf_pc_mask = 0x100;

void registers_from_perf(const void *words, struct registers *ret)
{
	static const uint8_t numbers[REGISTER_COUNT] = { 0, 3, 2,  1,  4,  5,  6,  7, 16,
							 8, 9, 10, 11, 12, 13, 14, 15 };

	for (size_t i = 0; i < REGISTER_COUNT; i++)
		memcpy(&ret->value[numbers[i]], (const char *)words + i * 8, 8);
	ret->known = ALL_KNOWN;
}

void registers_from_syscall(const uint64_t words[8], struct registers *ret)
{
	static const uint8_t numbers[] = { 5, 4, 1, 10, 8, 9, REGISTER_SP, REGISTER_PC };

	ret->known = 0;
	for (size_t i = 0; i < sizeof(numbers); i++)
		registers_set(ret, numbers[i], words[i]);
}

void registers_from_ptrace(const struct user_regs_struct *user, struct registers *ret)
{
	*ret = (struct registers){
		.value = { user->rax, user->rdx, user->rcx, user->rbx, user->rsi, user->rdi,
			   user->rbp, user->rsp, user->r8, user->r9, user->r10, user->r11,
			   user->r12, user->r13, user->r14, user->r15, user->rip },
		.known = ALL_KNOWN,
	};
}
