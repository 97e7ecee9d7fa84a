#!/bin/bash
# A frame that a tail call removed comes back where DWARF proves it, and only there.
# shellcheck source=tests/lib.sh
. "$DWELL_SOURCE/tests/lib.sh"
# shellcheck source=tests/names/dwarf_lib.sh
. "$DWELL_SOURCE/tests/names/dwarf_lib.sh"

cat >callers.c <<'END'
#include <stdio.h>
void direct(void), either(int), by_pointer(void), twice(void);
void (*volatile pointer)(void) = direct;
int main(void)
{
	direct();
	either(1);
	by_pointer();
	twice();
	pointer();
	return 0;
}
END
cat >jumpers.c <<'END'
#define APART __attribute__((noinline))
void leaf(void), other(void);
void (*volatile target)(void) = leaf;
volatile int sink;
static inline void inlined(void) { sink = 1; leaf(); }
APART void direct(void) { inlined(); }
APART void either(int which) { if (which) leaf(); else other(); }
APART void by_pointer(void) { target(); }
APART void twice(void) { direct(); }
END
cat >leaves.c <<'END'
#include <stdio.h>
void leaf(void) { printf("%p,%p\n", (char *)__builtin_return_address(0) - 1, (void *)leaf); }
void other(void) {}
END
compile "$cc" -c leaves.c
compilers=("$cc")
! command -v clang >/dev/null || compilers+=(clang)
for compiler in "${compilers[@]}"; do
	for version in 4 5; do
		compile "$compiler" "-gdwarf-$version" -foptimize-sibling-calls -ffunction-sections \
			-c callers.c jumpers.c
		link_program program callers.o jumpers.o leaves.o
		record program
		expect_output dwell export folded program.er <<-'END'
			main;direct;inlined;leaf 1000000
			main;either;leaf 1000000
			main;leaf 3000000
		END
		expect_output dwell export folded --inlines off program.er <<<'main;leaf 5000000'
	done
done
