#!/bin/bash
# C++ names come in three forms, and huge ones are shortened but stay distinct.
# shellcheck source=tests/names/elf_lib.sh
. "$DWELL_SOURCE/tests/names/elf_lib.sh"

require_program g++
cat >lib.cc <<'END'
namespace geo {
template <class T> struct box { void operator<<(int) {} template <class U> bool operator<(U) { return 0; } };
template <class T> T twice(T x) { return x; }
void area(int) {}
void area(double) {}
}
void use() { geo::box<geo::box<int>> b; b << 1; b < 'c'; geo::twice(1L); }
END
g++ -shared -fPIC lib.cc -o lib.so
addresses lib.so '_ZN3geo.*' | probe lib.so
expect_output labels <<'END'
bool geo::box<geo::box<int> >::operator< <char>(char)
geo::area(double)
geo::area(int)
geo::box<geo::box<int> >::operator<<(int)
long geo::twice<long>(long)
END
expect_output labels -name short <<END
geo::area (lib.so at $(addresses lib.so _ZN3geo4areaEi))
geo::area (lib.so at $(addresses lib.so _ZN3geo4areaEd))
geo::box::operator<
geo::box::operator<<
geo::twice
END

addresses lib.so _ZN3geo4areaEi | probe lib.so
expect_output labels -functions -name mangled:soname <<<$'_ZN3geo4areaEi (lib.so)\ngeo::area(int)'
expect_output names --name short:nosoname <<<'geo::area 1'
expect_output names --name long:soname <<<'geo::area(int) (lib.so) 1'
expect_error 'not a form of names' dwell print -name long:path probe.er
expect_error 'long.short.mangled' dwell print -name brief probe.er
expect_error 'not a form of names' dwell export folded --name brief probe.er

# repeat TEXT COUNT
repeat() {
	awk -v text="$1" -v count="$2" 'BEGIN { while (count--) printf "%s", text }'
}

# The first two double with each level, and the last would overflow any stack.
cat >huge.cc <<END
template <class A, class B> struct pair {};
template <int N> struct tree { typedef pair<typename tree<N - 1>::type, typename tree<N - 1>::type> type; };
template <> struct tree<0> { typedef int type; };
void wide(tree<18>::type, int) {}
void wide(tree<18>::type, long) {}
void lengthy($(repeat 'int, ' 1500) int) {}
void deep() __asm__("_Z4deep$(repeat P 500000)i");
void deep() {}
END
g++ -shared -fPIC huge.cc -o huge.so
addresses huge.so '_Z.*' | probe huge.so
names --name long >stacks
[[ $(grep -c '^wide(pair<pair<.*\.\.\.#[0-9a-f]* 1$' stacks) == 2 ]] || fail 'the wide functions merged'
expect_text stacks '^lengthy\(int, int'
expect_text stacks '^_Z4deepPPP'
expect_between 'the longest line' "$(wc -L <stacks)" 100 4200
expect_no_text warnings .
