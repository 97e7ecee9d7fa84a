/*
 * With -DPLUGIN=name, a library whose `run` spins in that function. Otherwise a program that loads,
 * runs and unloads each library that it is given, so that they all take the same addresses.
 */
#include <dlfcn.h>
#include <stddef.h>

#include "tests/targets/spin.h"

#ifdef PLUGIN
static NOINLINE void PLUGIN(void)
{
	spin_ms(100);
}

void run(void)
{
	PLUGIN();
}
#else
int main(int argc, char **argv)
{
	for (int i = 1; i < argc; i++) {
		void *library = dlopen(argv[i], RTLD_NOW);
		void (*run)(void) = library ? (void (*)(void))dlsym(library, "run") : NULL;

		if (!run)
			return 1;
		run();
		dlclose(library);
	}
	return 0;
}
#endif
