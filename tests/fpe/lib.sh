# Sourced by the tests of fpetrace, after tests/lib.sh.
# shellcheck shell=bash

# expect_count WHAT VALUE EXPECTED
expect_count() {
	(($2 == $3)) || fail "$1 is $2, not $3"
}

# expect_same NAME OPTIONS COMMAND...: traced into NAME.er, it prints and ends as it does untraced.
expect_same() {
	local name=$1 options=$2 plain=0 traced=0
	shift 2
	"$@" >"$name.plain" || plain=$?
	# shellcheck disable=SC2086 # several words
	dwell collect --fpe on $options -o "$name.er" "$@" >"$name.out" 2>"$name.err" || traced=$?
	diff -u "$name.plain" "$name.out" || fail "$name prints something else: $(cat "$name.err")"
	expect_count "the status of $name" $traced $plain
}

# expect_divisions NAME: NAME.er has as many as fpe_habits has said in NAME.out.
expect_divisions() {
	expect_count "the count of $1" "$(inclusive "$1.er" counted fpedivbyzero)" \
		"$(awk '$1 == "divisions" { sum += $2 } END { print sum + 0 }' "$1.out")"
}
