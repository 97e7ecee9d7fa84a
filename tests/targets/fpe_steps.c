/* Something to step through, with exceptions on the way. With an argument it ends in SIGFPE. */
#include <stdio.h>

static volatile double zero, sink;
static volatile int integer_zero, integer_sink = 7;

__attribute__((noipa)) static void divide(void)
{
	sink = 1 / zero;
	sink = zero / zero; /* second */
	__asm__ volatile("xorpd %%xmm0, %%xmm0; .globl at_trap; at_trap: divsd zero(%%rip), %%xmm0"
			 :
			 :
			 : "xmm0");
}

int main(int argc, char **argv)
{
	(void)argv;
	divide();
	divide(); /* again */
	divide(); /* last */
	printf("result %f\n", sink);
	if (argc > 1)
		integer_sink /= integer_zero;
	return 0;
}
