# Sourced by the tests of what all tracing inside the target shares, after tests/lib.sh.
# shellcheck shell=bash

# trace NAME [OPTION...] PROGRAM...: record the heap in NAME.er, with the output in NAME.out and .err.
trace() {
	timeout 100 dwell collect -H on -A off -o "$1.er" "${@:2}" >"$1.out" 2>"$1.err" ||
		fail "$*: status $?: $(cat "$1.err")"
}

# expect_calls NAME COUNT REGEX [METRIC]: that many have a folded stack that matches.
expect_calls() {
	local sum
	sum=$(folded_sum "$1.er" "$3" "${4:-heapalloccnt}")
	((sum == $2)) || fail "$1: $sum calls under $3, not $2:"$'\n'"$(
		dwell export folded --inlines off -m "${4:-heapalloccnt}" "$1.er" | cut -c 1-200 | head -n 40
	)"
}

# expect_exact NAME: every block that the program counted is there, and was freed once.
expect_exact() {
	expect_calls "$1" "$(said "$1.out" counted)" ';counted;malloc$'
	expect_calls "$1" 0 ';counted;' heapleakcnt
	expect_calls "$1" 0 . heaperrorcnt
	expect_no_text "$1.err" 'lost|wrote over|cannot be traced'
}

# build_plugins: first.so and second.so, with the same addresses and different unwind rules.
build_plugins() {
	build traced_hazards -shared -fPIC -DPLUGIN=in_first -DFRAME_SIZE=256
	mv traced_hazards first.so
	build traced_hazards -shared -fPIC -DPLUGIN=in_second -DFRAME_SIZE=512
	mv traced_hazards second.so
}
