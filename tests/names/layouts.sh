#!/bin/bash
# A recorded program has the same stacks with any linker and layout, through the PLT and the vDSO.
# shellcheck source=tests/names/elf_lib.sh
. "$DWELL_SOURCE/tests/names/elf_lib.sh"

echo 'void empty(void) {}' >empty.c
cat >program.c <<'END'
#include <time.h>
#define APART __attribute__((noinline))
void empty(void);
APART void calls(void) { for (int i = 0; i < 200000; i++) empty(); }
APART void ticks(void) { for (int i = 0; i < 10000; i++) clock_gettime(CLOCK_MONOTONIC, &(struct timespec){ 0 }); }
APART __attribute__((section("other_text"))) void outer(void) { calls(); ticks(); }
int main(void) { while (clock() < CLOCKS_PER_SEC / 4) outer(); }
END
run_cc -O2 -shared -fPIC empty.c -o libempty.so
run_cc -O2 -c empty.c

check() {
	run_cc -O2 -fno-optimize-sibling-calls program.c -o program "$@" 2>/dev/null || return 0
	echo "== $*"
	rm -rf run.er
	LD_LIBRARY_PATH=$PWD dwell collect -o run.er ./program 2>/dev/null
	dwell export folded run.er >stacks
	cat stacks >>all
	expect_text stacks '^_start;__libc_start_main;.*;main;outer;calls[; ]'
	expect_text stacks ';main;outer;ticks;clock_gettime;__vdso_clock_gettime[; ]'
	grep -vE ';main;outer;calls;empty(@plt)? ' stacks >others || true
	expect_no_text others '(^|;)empty(@plt)? '
}

for linker in $(linkers); do
	check -fuse-ld="$linker" -L. -lempty -Wl,-z,lazy
	check -fuse-ld="$linker" -L. -lempty -no-pie -Wl,-z,now,--section-start=other_text=0x800000
	check -fuse-ld="$linker" empty.o -static
done
check empty.o -static-pie
[[ -f all ]] || skip 'no linker works'
expect_text all ';main;outer;calls;empty@plt '
