#include "config.h"

#include "collector/arch/interrupted.h"

#include <errno.h>

enum {
	USER_CODE_SEGMENT = 0x33,
	RED_ZONE = 128,
	SYSCALL_SIZE = 2,
	/* ERESTARTSYS, ERESTARTNOHAND and ERESTART_RESTARTBLOCK, which user space never sees. */
	KERNEL_RESTART_FIRST = 512,
	KERNEL_RESTART_NO_HANDLER = 514,
	KERNEL_RESTART_LAST = 516,
};

const uint8_t transfer_stub[TRANSFER_STUB_SIZE] = {
	0x0f, 0x05,				   /* syscall */
	0x48, 0x85, 0xc0,			   /* test %rax, %rax */
	0x79, 0x02,				   /* jns 1f */
	0x31, 0xc0,				   /* xor %eax, %eax: an error only ends it */
	0x48, 0x29, 0xd0,			   /* 1: sub %rdx, %rax: minus what is left */
	0x5a,					   /* pop %rdx */
	0x48, 0x01, 0xd0,			   /* add %rdx, %rax */
	0x5e,					   /* pop %rsi */
	0x59,					   /* pop %rcx */
	0x48, 0x8d, 0xa4, 0x24, RED_ZONE, 0, 0, 0, /* lea 128(%rsp), %rsp */
	0x3e, 0xff, 0xe1,			   /* notrack jmp *%rcx */
};

const uint8_t reexec_stub[REEXEC_STUB_SIZE] = {
	0xb8, 59,   0, 0, 0, /* mov $SYS_execve, %eax */
	0x0f, 0x05,	     /* syscall */
	0xbf, 126,  0, 0, 0, /* mov $126, %edi */
	0xb8, 231,  0, 0, 0, /* mov $SYS_exit_group, %eax */
	0x0f, 0x05,	     /* syscall */
};

bool registers_are_native(const struct user_regs_struct *user)
{
	return user->cs == USER_CODE_SEGMENT;
}

struct stopped_call stopped_call_of(const struct user_regs_struct *user)
{
	return (struct stopped_call){
		.number = (long)user->orig_rax,
		.result = (int64_t)user->rax,
		.arguments = { user->rdi, user->rsi, user->rdx, user->r10, user->r8, user->r9 },
	};
}

bool result_is_restart(int64_t result)
{
	return result == -EINTR ||
	       (result <= -KERNEL_RESTART_FIRST && result >= -KERNEL_RESTART_LAST);
}

void stopped_call_restart(struct user_regs_struct *user)
{
	stopped_call_return(user, -KERNEL_RESTART_NO_HANDLER);
}

void stopped_call_return(struct user_regs_struct *user, int64_t result)
{
	user->rax = (unsigned long long)result;
}

bool transfer_continue(struct user_regs_struct *user, uint64_t stub,
		       struct transfer_frame *ret_frame)
{
	const bool is_first = user->rip != stub + SYSCALL_SIZE;

	*ret_frame = (struct transfer_frame){ user->rdx, user->rsi, user->rip };
	if (is_first)
		user->rsp -= RED_ZONE + sizeof(*ret_frame);
	user->rsi += user->rax;
	user->rdx -= user->rax;
	user->rax = user->orig_rax;
	/* Another stop may come before the stub runs, and must not take this for a result. */
	user->orig_rax = (unsigned long long)-1;
	user->rip = stub;
	return is_first;
}

bool transfer_is_waiting(const struct registers *registers, uint64_t stub)
{
	return stub && registers->value[REGISTER_PC] - stub <= SYSCALL_SIZE;
}

void transfer_unwind(struct registers *registers, const struct transfer_frame *frame)
{
	registers->value[REGISTER_PC] = frame->return_address;
	registers->value[REGISTER_SP] += RED_ZONE + sizeof(*frame);
}

/* A new program's stack holds argc, then argv and envp, each ending in a null pointer. */
void reexec_prepare(struct user_regs_struct *user, uint64_t path, uint64_t argument_count)
{
	user->rdi = path;
	user->rsi = user->rsp + sizeof(uint64_t);
	user->rdx = user->rsi + (argument_count + 1) * sizeof(uint64_t);
}
