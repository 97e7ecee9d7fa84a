/* A system call that a ptrace stop has cut short, and how to make it go on. This is x86-64. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/user.h>

#include "collector/arch/registers.h"

struct stopped_call {
	long number; /* negative if the thread was not in a system call */
	int64_t result;
	uint64_t arguments[6];
};

bool registers_are_native(const struct user_regs_struct *user);
struct stopped_call stopped_call_of(const struct user_regs_struct *user);
/* Whether a call that left the kernel with @result may be made again, by the kernel or by us. */
bool result_is_restart(int64_t result);
/* Have the kernel repeat a call that failed with EINTR, unless a signal handler runs first. */
void stopped_call_restart(struct user_regs_struct *user);
void stopped_call_return(struct user_regs_struct *user, int64_t result);

/*
 * The rest of a transfer, f(fd, buffer, size...), is done by a stub in the target, which adds up
 * the two results and returns to the caller. So it ends well even if the tracer dies.
 */
enum {
	TRANSFER_STUB_SIZE = 32,
};

extern const uint8_t transfer_stub[TRANSFER_STUB_SIZE];

struct transfer_frame {
	uint64_t size, buffer, return_address;
};

/* Send the thread through the stub at @stub. If true, store @ret_frame at its new sp first. */
bool transfer_continue(struct user_regs_struct *user, uint64_t stub,
		       struct transfer_frame *ret_frame);
/* Whether the thread is at the stub's call, with a transfer_frame at sp. */
bool transfer_is_waiting(const struct registers *registers, uint64_t stub);
/* Make @registers what they would be without the stub. */
void transfer_unwind(struct registers *registers, const struct transfer_frame *frame);

/*
 * For a thread that has just executed a program: code to put at its pc, and the registers with
 * which that executes the program again.
 */
enum {
	REEXEC_STUB_SIZE = 24,
};

extern const uint8_t reexec_stub[REEXEC_STUB_SIZE];
void reexec_prepare(struct user_regs_struct *user, uint64_t path, uint64_t argument_count);
