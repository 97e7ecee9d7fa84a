/* Phases of 30 ms around places to pass and to stop at, for `between`, `finish` and `next`. */
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

#include "tests/targets/spin.h"

#define PHASE(name) \
	static NOINLINE void name(void) \
	{ \
		spin_ms(30); \
	}

#define PLACE(name) \
	static NOINLINE void name(void) \
	{ \
		__asm__ volatile(""); \
	}

PHASE(inside)
PHASE(after_inner)
PHASE(outside)
PHASE(last)
PLACE(begin)
PLACE(end)

static NOINLINE void nest(int depth)
{
	begin();
	if (depth) {
		nest(depth - 1);
		after_inner();
	} else {
		inside();
	}
	end();
}

static NOINLINE void leave(void)
{
	last();
	raise(SIGUSR1);
	last();
	exit(0);
}

int main(void)
{
	outside();
	nest(1); /* first nest */
	outside();
	nest(0);
	end(); /* brief */
	usleep(100000);
	leave();
}
