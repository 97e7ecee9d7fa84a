/* How a system call shows in a thread's registers. This is x86-64. */
#pragma once

#include "collector/arch/registers.h"

enum {
	REGISTER_RCX = 2,
};

/* Whether the last instruction was `syscall`, which leaves its return address in rcx. */
static inline bool registers_follow_syscall(const struct registers *registers)
{
	return (registers->known >> REGISTER_RCX & 1) &&
	       registers->value[REGISTER_RCX] == registers->value[REGISTER_PC];
}
