/* Runs once through each kind of frame that an unwinder meets. Stepping starts at the int3. */
#include <alloca.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define FUNCTION static __attribute__((noinline))
#define KEEP(value) __asm__ volatile("" : : "r"(value) : "memory")

void faults_at_once(void);
void irreducible(void (*callee)(void));
void saves_in_red_zone(void);

__asm__(".text\n"
	"faults_at_once: .cfi_startproc; ud2; ret; .cfi_endproc\n"
	/* CFA = rsp + 8 + 8, as an expression, and the caller's rbp moves to rbx. */
	"irreducible: .cfi_startproc\n"
	"push %rbx; .cfi_escape 0x0f, 4, 0x77, 8, 0x38, 0x22; .cfi_offset rbx, -16\n"
	"mov %rbp, %rbx; .cfi_register rbp, rbx; xor %ebp, %ebp; call *%rdi\n"
	"mov %rbx, %rbp; .cfi_restore rbp; pop %rbx; .cfi_def_cfa rsp, 8; .cfi_restore rbx\n"
	"ret; .cfi_endproc\n"
	"saves_in_red_zone: .cfi_startproc\n"
	"mov %rbp, -8(%rsp); .cfi_offset rbp, -16; lea 64(%rsp), %rbp; mov -8(%rsp), %rbp\n"
	".cfi_restore rbp; ret; .cfi_endproc\n");

static volatile size_t some_size = 200;

/* Makes a system call without saving any register. */
FUNCTION void leaf(void)
{
	KEEP(getppid());
}

FUNCTION long keeps_registers(long a, long b, long c, long d, long e, long f, long g)
{
	if (!a)
		return b;
	leaf();
	KEEP(keeps_registers(a - 1, c, d, e, f, g, b));
	return a * b + c * d + e * f + g;
}

FUNCTION void realigned(void)
{
	_Alignas(64) char aligned[64];

	KEEP(aligned);
	KEEP(alloca(some_size));
	leaf();
}

FUNCTION void variable(void)
{
	KEEP(alloca(some_size));
	leaf();
}

/* Leaves frames of variable() where its next alloca will lie. */
FUNCTION void litter(int depth)
{
	if (depth)
		litter(depth - 1);
	else
		variable();
	KEEP(depth);
}

FUNCTION void over_litter(void)
{
	some_size = 16;
	litter(8);
	some_size = 2000;
	variable();
	KEEP(0);
}

/* Pushes an argument below locals that still hold old return addresses. */
FUNCTION void passes_on_stack(void)
{
	long unwritten[8];

	KEEP(unwritten);
	KEEP(syscall(SYS_getppid, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10));
}

FUNCTION __attribute__((section("other_text"))) void in_other_section(void)
{
	leaf();
}

static void on_signal(int number)
{
	leaf();
	KEEP(number);
}

FUNCTION void take_signal(int flags)
{
	static char stack[65536];
	const struct sigaction action = { .sa_handler = on_signal, .sa_flags = flags };

	sigaltstack(&(stack_t){ .ss_sp = stack, .ss_size = sizeof(stack) }, NULL);
	sigaction(SIGUSR1, &action, NULL);
	raise(SIGUSR1);
}

static void *in_thread(void *argument)
{
	leaf();
	return argument;
}

FUNCTION void spawn(void)
{
	pthread_t thread;

	if (!pthread_create(&thread, NULL, in_thread, NULL))
		pthread_join(thread, NULL);
	if (!vfork()) /* NOLINT: vfork keeps its return address in a register */
		_exit(0);
	wait(NULL);
}

static void on_fault(int number)
{
	_exit(number != SIGILL);
}

FUNCTION __attribute__((noreturn)) void never_returns(void)
{
	signal(SIGILL, on_fault);
	faults_at_once();
	abort();
}

FUNCTION void ends_in_call(void)
{
	never_returns();
}

int main(int argc, char **argv)
{
	struct timespec now;

	KEEP(argv);
	if (argc == 1)
		__asm__ volatile("int3");
	KEEP(keeps_registers(2, argc, 3, 4, 5, 6, 7));
	realigned();
	over_litter();
	litter(8);
	passes_on_stack();
	in_other_section();
	irreducible(leaf);
	saves_in_red_zone();
	clock_gettime(CLOCK_MONOTONIC, &now);
	take_signal(0);
	take_signal(SA_ONSTACK);
	spawn();
	if (argc == 1)
		ends_in_call();
	return 0;
}
