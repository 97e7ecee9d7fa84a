#!/bin/bash
# A library that could be read only from memory still has its exported names and one row a function.
# shellcheck source=tests/names/elf_lib.sh
. "$DWELL_SOURCE/tests/names/elf_lib.sh"

run_cc -O0 -shared -fPIC -x c - -o full.so <<'END'
#include <time.h>
static void hidden(void) { while (clock() < CLOCKS_PER_SEC / 4) for (int i = 0; i < 100000; i++); }
void shown(void) { hidden(); }
END
run_cc -x c - -o program -ldl <<'END'
#include <dlfcn.h>
#include <fcntl.h>
#include <unistd.h>
int main(void)
{
	dup2(open("lib.so", O_RDONLY), 99);
	unlink("lib.so");
	void (*shown)(void) = dlsym(dlopen("/proc/self/fd/99", RTLD_NOW), "shown");
	close(99);
	shown();
}
END
cp full.so lib.so
# Root could open the deleted file through /proc.
as_user dwell collect -o run.er ./program
dwell export folded run.er >stacks
expect_text stacks ";main;shown;<static>@$(addresses full.so hidden) "
