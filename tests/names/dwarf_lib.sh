# A program of two units that prints addresses inside its own inlined calls, and the right answers.
# shellcheck shell=bash
# shellcheck source=tests/print/lib.sh
. "$DWELL_SOURCE/tests/print/lib.sh"
require_program readelf

cat >shared.h <<'END'
#define INLINE static inline __attribute__((always_inline))
void here(void);
INLINE void inner(void)
{
	here();
}
INLINE void outer(void)
{
	inner();
}
END
cat >one.c <<'END'
#include "shared.h"
void two(void);
int main(void)
{
	outer();
	two();
	return 0;
}
END
cat >two.c <<'END'
#include "shared.h"
void two(void)
{
	inner();
}
END
cat >here.c <<'END'
#include <stdio.h>
void here(void) { printf("%p\n", (char *)__builtin_return_address(0) - 1); }
END

# compile COMPILER ARGUMENT...
compile() {
	# shellcheck disable=SC2086 # CC may carry options
	$1 -O2 -fno-optimize-sibling-calls "${@:2}"
}
cc=${CC:-cc}
compile "$cc" -c here.c

# link_program PROGRAM ARGUMENT...
link_program() {
	compile "$cc" -no-pie -Wl,--build-id -o "$@" here.o
}

# record PROGRAM: PROGRAM.er, with an event at each of PROGRAM.addresses.
record() {
	"./$1" >"$1.addresses"
	rm -rf "$1.er"
	{
		echo "elf $PWD/$1 $(readelf -n "$1" | awk '/Build ID/ { print $3 }') $1.copy"
		sed 's/^/user 1 /' "$1.addresses"
	} | generate "$1.er"
}

locate() {
	"$DWELL_BUILD/tests/names/locate" "$1.er" | sed "s|$(pwd -P)/||; s|$PWD/||; s/\t/ /"
}

expect_chains() {
	locate "$1" <"$1.addresses" >chains 2>warnings
	diff -u - chains <<-'END' || fail "wrong frames in $1: $(cat warnings)"
		inner shared.h:5
		outer shared.h:9
		main one.c:5

		inner shared.h:5
		two two.c:4

	END
	[[ ! -s warnings ]] || fail "$1: $(cat warnings)"
}

# expect_warning PROGRAM STACKS REGEX: the report has those stacks, and that one warning.
expect_warning() {
	dwell export folded "$1.er" 2>warnings | cut -d ' ' -f 1 | xargs >stacks
	expect_text stacks "^$2\$"
	expect_text warnings "$3"
	[[ $(wc -l <warnings) == 1 ]] || fail "not one warning: $(cat warnings)"
}
