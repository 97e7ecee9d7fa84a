/* A library for guest.c that spins in the function NAME. */
#include "tests/targets/spin.h"

#ifndef NAME
#define NAME spin
#endif

static NOINLINE void NAME(double milliseconds)
{
	spin_ms(milliseconds);
}

void work(double milliseconds);
void work(double milliseconds)
{
	NAME(milliseconds);
}
