# For tests of tests/targets/toy_jit.c, whose output is in the file `out`.
# shellcheck shell=bash
[[ $(uname -m) == x86_64 ]] || skip "the toy compiler needs x86-64"

# expect_phase EXPERIMENT PHASE REGEX: the phase's time is under that name, with its callers.
expect_phase() {
	expect_near "$2 in $1" "$(folded_sum "$1" ";main;(.*;)?run;$3\$")" "$(said out "$2")" 30
}

expect_unnamed() {
	expect_phase "$1" "$2" '[[]anon[]][+]0x[0-9a-f]+'
}

expect_map_phases() {
	expect_phase "$1" first 'first one'
	expect_phase "$1" second second
	# Two compilations with one name, of which the first ran before it had that name.
	expect_near "late in $1" "$(inclusive "$1" late)" "$(said out late) + $(said out again)" 30
	expect_unnamed "$1" half
}

remove_map() {
	rm -f "/tmp/perf-$(said out pid).map"
}
