#include "config.h"

#include "collector/runtime/forks.h"

#include <stdbool.h>

#include "collector/runtime/kernel.h"

enum {
	MAX_NAPS = 1000,
};

static _Atomic int under_way;
static _Atomic bool are_held_off;

static void nap(void)
{
	const struct timespec length = { .tv_nsec = MILLISECOND };

	KERNEL(nanosleep, &length);
}

void forks_hold_off(void)
{
	are_held_off = true;
	for (int naps = 0; under_way > 0 && naps < MAX_NAPS; naps++)
		nap();
}

void forks_allow(void)
{
	are_held_off = false;
}

void forks_begin(void)
{
	under_way++;
	for (int naps = 0; are_held_off && naps < MAX_NAPS; naps++) {
		under_way--;
		nap();
		under_way++;
	}
}

void forks_end_in_parent(void)
{
	under_way--;
}

void forks_end_in_child(void)
{
	under_way = 0;
	are_held_off = false;
}
