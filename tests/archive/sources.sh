#!/bin/bash
# Sources are archived on request, and one that has changed gets a warning.
# shellcheck source=tests/lib.sh
. "$DWELL_SOURCE/tests/lib.sh"
cp "$DWELL_SOURCE/tests/targets/shares.c" hot.c
echo 'int cold(void) { return 1; }' >cold.c
cp hot.c hot.original

compile() {
	cp hot.original hot.c
	"$1" -O2 -gdwarf-5 -I"$DWELL_SOURCE" -o program hot.c cold.c
}

# holds EXPERIMENT FILE [SUFFIX]
holds() {
	local copy
	for copy in "$1"/archives/*"${3:-.src}"; do
		! cmp -s "$copy" "$2" || return 0
	done
	return 1
}

require_program gcc
compile gcc
for mode in on usedsrc src; do
	dwell collect -A $mode -o $mode.er ./program 60 >/dev/null
done
! holds on.er hot.c || fail 'the default archived a source'
holds usedsrc.er hot.c
! holds usedsrc.er cold.c || fail 'usedsrc archived code without events'
holds src.er cold.c
dwell archive -s all -m 'cold\.c$' on.er
holds on.er cold.c
! holds on.er hot.c || fail '-m was ignored'

if command -v gdb; then
	dwell gdb -batch -ex 'collector archive usedsrc' -ex 'collector store experiment gdb.er' \
		-ex 'collector enable' -ex run --args ./program 60 </dev/null
	holds gdb.er hot.c
fi

echo '/* edited */' >>hot.c
touch -d '1 minute' hot.c
dwell archive -s used on.er 2>warnings
expect_text warnings 'hot.c is newer than .*program'
holds on.er hot.c .newer.src
dwell archive -F -s used usedsrc.er 2>warnings
expect_text warnings 'hot.c has changed since it was archived'
holds usedsrc.er hot.original

require_program clang
compile clang
dwell collect -o clang.er ./program 60 >/dev/null
echo '/* edited */' >>hot.c
touch -d yesterday hot.c
dwell archive -s used clang.er 2>warnings
expect_text warnings 'not archived: .*hot.c has changed .* checksum differs'
! holds clang.er hot.c || fail 'archived a source that fails its checksum'
cp hot.original hot.c
dwell archive -s used clang.er 2>warnings
expect_no_text warnings 'hot\.c'
holds clang.er hot.c
