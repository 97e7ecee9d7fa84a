/* Allocates under every shape of stack. */
#include <alloca.h>
#include <signal.h>
#include <stdint.h>
#include <stdlib.h>
#include <ucontext.h>

#define STEP __attribute__((noipa, used)) void

enum {
	ROUNDS = 100,
	STACK_SIZE = 32 << 10,
};

STEP leaf(void)
{
	void *volatile block = malloc(8);

	free(block);
}

STEP shared(void)
{
	leaf();
}

/* These two leave `shared` at the same place on the stack. */
STEP left(void)
{
	shared();
}

STEP right(void)
{
	shared();
}

STEP stretched(size_t size)
{
	char *volatile room = alloca(size);

	(void)room;
	shared();
}

/* So does `stretched`, for some size, under this and under main: only rbp tells them apart. */
STEP detour(size_t size)
{
	stretched(size);
}

STEP aligned(size_t size, int a, int b, int c, int d, int e, int on_stack)
{
	_Alignas(64) volatile char line[64];
	char *volatile room = alloca(size);

	line[0] = (char)(a + b + c + d + e + on_stack);
	*room = line[0];
	leaf();
}

STEP handler(int number)
{
	(void)number;
	leaf();
}

STEP interrupted(int number)
{
	raise(number);
}

STEP coroutine(void)
{
	for (int i = 0; i < ROUNDS; i++)
		leaf();
}

STEP recurse(int depth) /* NOLINT(misc-no-recursion) */
{
	if (depth)
		recurse(depth - 1);
	else
		leaf();
}

void without_tables(void);
void lying(uint64_t fp);
/* The second says that its caller is found through rbp, and puts its argument there. */
__asm__(".text\n"
	".type without_tables, @function\n"
	"without_tables: push %rbp; mov %rsp, %rbp; call leaf; pop %rbp; ret\n"
	".size without_tables, . - without_tables\n"
	".type lying, @function\n"
	"lying: .cfi_startproc; push %rbp; mov %rdi, %rbp; .cfi_def_cfa %rbp, 16\n"
	".cfi_offset %rbp, -16; call leaf; pop %rbp; ret; .cfi_endproc\n"
	".size lying, . - lying\n");

static void run_coroutine(void)
{
	static char stack[STACK_SIZE];
	static ucontext_t outer, inner;

	getcontext(&inner);
	inner.uc_stack = (stack_t){ .ss_sp = stack, .ss_size = sizeof(stack) };
	inner.uc_link = &outer;
	makecontext(&inner, coroutine, 0);
	swapcontext(&outer, &inner);
}

int main(void)
{
	static char alternate[STACK_SIZE];
	static const uint64_t nowhere[] = { 0, 4096, 0x7ffffffff000, 0xdead0000beef0000 };

	sigaltstack(&(stack_t){ .ss_sp = alternate, .ss_size = sizeof(alternate) }, NULL);
	sigaction(SIGUSR1, &(struct sigaction){ .sa_handler = handler }, NULL);
	sigaction(SIGUSR2, &(struct sigaction){ .sa_handler = handler, .sa_flags = SA_ONSTACK },
		  NULL);
	for (size_t i = 0; i < ROUNDS; i++) {
		left();
		right();
		detour(512);
		stretched(512 + i % 10 * 16);
		aligned(1 + i, 1, 2, 3, 4, 5, 6);
		interrupted(SIGUSR1);
		interrupted(SIGUSR2);
		without_tables();
		lying(nowhere[i % 4]);
	}
	run_coroutine();
	recurse(3000);
	recurse(5000);
	return 0;
}
