#!/bin/bash
# --during keeps the events beneath a function, of every kind, and says what it left out.
# shellcheck source=tests/lib.sh
. "$DWELL_SOURCE/tests/lib.sh"

build scoped -DSCOPED_LIBRARY -shared -fPIC
mv scoped late.so
build scoped -DSCOPED_LOADS -ldl
mv scoped loader
build scoped

# A static function that exists only as inlined copies.
dwell collect --during wanted -H on -i on -o a.er ./scoped 2>messages
expect_text messages 'during wanted. has kept 0\.[0-9]+ s'
expect_no_warning messages
dwell export folded a.er >stacks
[[ $(grep -vc ';wanted[; ]' stacks) == 0 ]] || fail "other stacks: $(cat stacks)"
expect_measured 'both copies' "$(total a.er)" 55e6 120e6
expect_between allocations "$(total a.er heapalloccnt)" 200 200
expect_between 'leaks, when the rest was freed elsewhere' "$(total a.er heapleakbytes)" 30 30
expect_between 'bytes written' "$(total a.er iowritebytes)" 20 20
dwell print -functions -header a.er >report
expect_text report 'recorded only during wanted'
expect_text report 'during: +wanted'
expect_no_text report '<Unattributed>|elsewhere'
expect_measured 'time left out' "$(quality a.er 'CPU time left out')" 0.025 0.09

# In a library that is loaded later; the child ends before the search does.
dwell collect --during late -o b.er ./loader ./late.so 2>messages
expect_text messages "So far no function 'late'"
expect_no_text messages 'never matched'
expect_measured 'the library' "$(total b.er)" 25e6 60e6
dwell collect --during in_child@scoped -o c.er ./scoped fork 2>messages
expect_measured 'the child' "$(total c.er)" 25e6 60e6
dwell print -functions c.er >report
expect_no_text report 'incomplete,|damaged'

expect_error "no function 'wantde' .*did you mean 'wanted'" dwell collect --during wantde ./scoped
dwell collect --during "no;such\$(one)@scoped" --stack-depth 2 -o d.er ./scoped 2>messages
expect_text messages 'never matched: no function .no;such\$\(one\)'
dwell print -functions d.er >report
expect_text report '[0-9]+ events \([0-9.]+ s CPU\) left out for incomplete stacks'

# C++: a name means all overloads in any scope, and parameters choose one.
require_program "${CXX:-c++}"
cat >shapes.cc <<-'END'
	namespace geo {
	struct Shape { int area(int) const; int area(double, char) const; };
	int Shape::area(int) const { return 1; }
	int Shape::area(double, char) const { return 2; }
	template <class T> T twice(T x) { return x + x; }
	}
	int main() { return geo::twice(0) + geo::twice(0L); }
END
"${CXX:-c++}" -falign-functions=64 -o shapes shapes.cc
expect_ranges() {
	dwell-viewer find-code all "$1" "$PWD/shapes" <shapes >found
	[[ $(grep -c '^r' found) == "$2" ]] || fail "$1: $(cat found)"
}
expect_ranges area 2
expect_ranges geo::Shape::area 2
expect_ranges 'Shape::area(double,char)' 1
expect_ranges twice 2
expect_ranges 'twice<long>' 1
expect_ranges hape::area 0
