#!/bin/bash
# Split DWARF is read from .dwo files, from packages and from the archived copies of both, and
# never from another build.
# shellcheck source=tests/lib.sh
. "$DWELL_SOURCE/tests/lib.sh"
# shellcheck source=tests/names/dwarf_lib.sh
. "$DWELL_SOURCE/tests/names/dwarf_lib.sh"

# build_split COMPILER VERSION [PACKER [FLAG...]]
build_split() {
	rm -f ./*.dwo ./*.dwp
	compile "$1" "-gdwarf-$2" -gsplit-dwarf -ffunction-sections -c one.c "${@:4}"
	compile "$1" "-gdwarf-$2" -gsplit-dwarf -ffunction-sections -c two.c
	link_program split one.o two.o
	if [[ ${3:-} ]]; then
		"$3" -o split.dwp one.dwo two.dwo
		rm ./*.dwo
	fi
}

check() {
	echo "== $*"
	build_split "$@"
	record split
	expect_chains split
	dwell archive split.er
	cp -r split.er bare.er
	rm bare.er/archives/*.dw[op]

	build_split "$1" "$2" "${3:-}" -Dmain='spare(void) { return 1; } int main'
	expect_warning bare 'main two;inner' '(one.dwo|split.dwp) is unreadable or from another build'
	expect_chains split
	dwell archive -F split.er
	rm -rf ./*.dwo ./*.dwp split bare.er
	expect_chains split
}

has() {
	command -v "$1" >/dev/null
}

for compiler in "$cc" clang; do
	has "${compiler%% *}" || continue
	check "$compiler" 4
	check "$compiler" 5
	! has dwp || check "$compiler" 4 dwp
	! has llvm-dwp || check "$compiler" 4 llvm-dwp
done
! has clang || ! has llvm-dwp || check clang 5 llvm-dwp

build_split "$cc" 5 '' -gz
record split
expect_chains split
rm one.dwo
mkfifo one.dwo
echo text >split.dwp
expect_warning split 'main two;inner' 'split.dwp is unreadable'
