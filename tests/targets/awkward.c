/* Spends 100 ms in each of the places where unwinders go wrong. */
#include <setjmp.h>
#include <signal.h>
#include <stdlib.h>

#include "tests/targets/spin.h"

static sigjmp_buf escape;

static NOINLINE void ask_the_time(void)
{
	const uint64_t start = read_ns(CLOCK_THREAD_CPUTIME_ID);

	while (read_ns(CLOCK_THREAD_CPUTIME_ID) - start < 100000000)
		for (int i = 0; i < 10000; i++)
			read_ns(CLOCK_MONOTONIC);
}

static NOINLINE void handler(int number)
{
	spin_ms(100);
	siglongjmp(escape, number);
}

/* The rule for the byte before its first instruction is that of a function with a large frame. */
void faults_at_once(void);
__asm__(".text\n"
	".type neighbour, @function\n"
	"neighbour: .cfi_startproc\n"
	"	sub $4096, %rsp\n"
	"	.cfi_adjust_cfa_offset 4096\n"
	"	hlt\n"
	".cfi_endproc\n"
	".size neighbour, . - neighbour\n"
	".type faults_at_once, @function\n"
	"faults_at_once: .cfi_startproc\n"
	"	ud2\n"
	".cfi_endproc\n"
	".size faults_at_once, . - faults_at_once\n");

ALWAYS_INLINE void fault(int flags)
{
	sigaction(SIGILL, &(struct sigaction){ .sa_handler = handler, .sa_flags = flags }, NULL);
	faults_at_once();
}

static NOINLINE void on_same_stack(void)
{
	fault(0);
}

static NOINLINE void on_other_stack(void)
{
	static char other[64 << 10];

	sigaltstack(&(stack_t){ .ss_sp = other, .ss_size = sizeof(other) }, NULL);
	fault(SA_ONSTACK);
}

static NOINLINE _Noreturn void never_returns(void)
{
	spin_ms(100);
	exit(0);
}

/* Its return address is the first byte of whatever follows it. */
static NOINLINE _Noreturn void ends_in_a_call(void)
{
	never_returns();
}

int main(void)
{
	ask_the_time();
	if (!sigsetjmp(escape, 1))
		on_same_stack();
	if (!sigsetjmp(escape, 1))
		on_other_stack();
	ends_in_a_call();
}
