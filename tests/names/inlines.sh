#!/bin/bash
# An inlined function has one marked row however often it is inlined, and can be folded away.
# shellcheck source=tests/lib.sh
. "$DWELL_SOURCE/tests/lib.sh"
# shellcheck source=tests/names/dwarf_lib.sh
. "$DWELL_SOURCE/tests/names/dwarf_lib.sh"

link_program program -g one.c two.c
record program
expect_output dwell export folded program.er <<<$'main;outer;inner 1000000\ntwo;inner 1000000'
expect_output dwell export folded --inlines off program.er <<<$'main 1000000\ntwo 1000000'
expect_output rows -metrics e.totalcpu:i.totalcpu -functions -inlines off -functions \
	-inlines on -limit 2 -functions program.er <<'END'
0.002 0.002 <Total>
0.002 0.002 inner [inlined]
0. 0.001 main
0. 0.001 outer [inlined]
0. 0.001 two
0.002 0.002 <Total>
0.001 0.001 main
0.001 0.001 two
0.002 0.002 <Total>
0.002 0.002 inner [inlined]
END
expect_error "inlines: give 'on' or 'off'" dwell print -inlines maybe program.er
expect_error "inlines: give 'on' or 'off'" dwell export folded --inlines maybe program.er

# Static functions that only share a name stay apart.
sed -i 's/shared.h/other.h/' two.c
cp shared.h other.h
link_program program -g one.c two.c
record program
[[ $(rows program.er | grep -c 'inner \[inlined\]') == 2 ]] || fail "two functions have one row"

# gcc gives no linkage name to what is private to a unit.
require_program g++
cat >scopes.cc <<'END'
#define INLINE inline __attribute__((always_inline))
extern "C" void here();
namespace app {
template <class T> struct Box { INLINE void open(T) { here(); } };
namespace {
struct Shelf { INLINE void take() { Box<int>().open(1); } };
}
}
int main() { app::Shelf().take(); }
END
compile g++ -g -no-pie -Wl,--build-id -o scopes scopes.cc here.o
record scopes
dwell export folded scopes.er >stacks
expect_text stacks '^main;app::\(anonymous namespace\)::Shelf::take(\(\))?;app::Box<int>::open\(int\) '
