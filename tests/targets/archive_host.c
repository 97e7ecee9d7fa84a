/*
 * archive_host MILLISECONDS [PROGRAM ARGUMENT...]: spins in IN_PROGRAM and IN_LIBRARY, which the
 * build names, and then becomes PROGRAM. With -DLIBRARY it is the library. 0 means for ever.
 */
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "tests/targets/spin.h"

#ifndef IN_PROGRAM
#define IN_PROGRAM program_ran
#define IN_LIBRARY library_ran
#endif

void IN_LIBRARY(void);

#ifdef LIBRARY
void IN_LIBRARY(void)
{
	spin_ms(10);
}
#else
static NOINLINE void IN_PROGRAM(void)
{
	spin_ms(10);
}

int main(int argc, char **argv)
{
	const long milliseconds = argc > 1 ? strtol(argv[1], NULL, 10) : 0;

	puts("ready");
	fflush(stdout);
	execl("/no/such/program", "none", NULL);
	for (long done = 0; !milliseconds || done < milliseconds; done += 20) {
		IN_PROGRAM();
		IN_LIBRARY();
	}
	return argc > 2 && execv(argv[2], argv + 2);
}
#endif
