# Sourced by the tests of heap tracing, after tests/lib.sh.
# shellcheck shell=bash

build_cxx() {
	require_program g++
	g++ -std=c++17 -O2 -g -fno-optimize-sibling-calls -Wall -Wextra -Werror -o "$1" \
		"$DWELL_SOURCE/tests/targets/$1.cc" "${@:2}"
}

# heap_sum EXPERIMENT METRIC [REGEX [FILTER]]: over the folded stacks that match.
heap_sum() {
	dwell export folded --inlines off -m "$2" ${4:+--filter "$4"} "$1" 2>export.err |
		pattern=${3:-.} awk '
			{ value = $NF; sub(/ [0-9]+$/, "") }
			$0 ~ ENVIRON["pattern"] { sum += value }
			END { printf "%.0f\n", sum }' || fail "$(cat export.err)"
}

# expect_heap VALUE EXPERIMENT METRIC [REGEX [FILTER]]
expect_heap() {
	local sum
	sum=$(heap_sum "${@:2}")
	[[ $sum == "$1" ]] || fail "${*:2}: $sum, not $1"
}

# expect_blocks EXPERIMENT FUNCTION COUNT BYTES LEAKS LEAKED-BYTES
expect_blocks() {
	local metric values=("${@:3}")
	for metric in heapalloccnt heapallocbytes heapleakcnt heapleakbytes; do
		expect_heap "${values[0]}" "$1" $metric ";$2;"
		values=("${values[@]:1}")
	done
}

# library_path NAME: of a shared library that the compiler would find.
library_path() {
	local path
	path=$(g++ -print-file-name="$1")
	[[ -e $path ]] || skip "$1 is not installed"
	echo "$path"
}

# expect_c_calls EXPERIMENT and expect_cxx_calls EXPERIMENT: what the two programs are known to do.
expect_c_calls() {
	expect_blocks "$1" plain 7 1088 0 0
	expect_blocks "$1" resized 5 1000095 0 0
	expect_blocks "$1" leaky 4 1237 3 1234
	expect_blocks "$1" hand_over 160000 3840000 0 0
	expect_heap 50 "$1" heapleakbytes ';refused;'
	expect_heap 4 "$1" heaperrorcnt ';refused;' 'HTYPE == failed'
	expect_heap 4 "$1" heaperrorcnt
	expect_heap $((31 * 4096)) "$1" heapmapbytes
}

expect_cxx_calls() {
	expect_blocks "$1" every_form 12 660 0 0
	expect_blocks "$1" give_up_reserve 1 33 0 0
	expect_heap 1234 "$1" heapleakbytes
	expect_heap 2 "$1" heaperrorcnt ';refused;'
	expect_heap 0 "$1" heaperrorcnt . 'HTYPE != failed'
	(($(heap_sum "$1" heaperrorcnt ';handled;') > 0)) || fail "no failure under the new-handler"
}
