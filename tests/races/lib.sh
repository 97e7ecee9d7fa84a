# Sourced by the tests of race detection.
# shellcheck shell=bash source=tests/lib.sh
. "$DWELL_SOURCE/tests/lib.sh"
racer=$DWELL_SOURCE/tests/races/racer.c

# build_racer NAME COMPILER [FLAG...]
build_racer() {
	"$2" -O1 -g -pthread -I"$DWELL_SOURCE/collector/runtime/api" -o "$1" "${@:3}" "$racer" \
		-L"$DWELL_BUILD" -Wl,-rpath,"$DWELL_BUILD" -ltha
}

# False where this compiler has no ThreadSanitizer, or the kernel's layout of memory is not to its taste.
build_sanitized() {
	build_racer "$1" "$2" -fsanitize=thread 2>/dev/null && "./$1" clean >/dev/null 2>&1
}

# at MARK: the line that has it, as reports name it.
at() {
	echo "racer.c:$(grep -n "RACE $1 " "$racer" | cut -d : -f 1)"
}

# record EXPERIMENT ARGUMENT...: ThreadSanitizer ends a program that has races with the status 66.
record() {
	dwell collect -r race -o "$@" >out 2>log || (($? == 66)) || fail "$(cat log)"
	expect_text out '^done$'
}

# expect_races EXPERIMENT COUNT
expect_races() {
	dwell print -races "$1" >list
	expect_text list "^Data races: $2,"
}

# check_detector PROGRAM: what every detector must find, and leave alone.
check_detector() {
	record "$1-two.er" "./$1" global clean heap
	expect_races "$1-two.er" 2
	expect_text list "^ *1 counter +read +$(at peek) +write +$(at bump) +1$"
	expect_text list "^ *2 byte 8 of a heap block of 16 +write +$(at deposit) +write +$(at deposit) +1$"
	expect_between raccess "$(total "$1-two.er" raccess)" 4 4
	expect_between 'raccess under peeker' "$(folded_sum "$1-two.er" '(^|;)peeker;peek$' raccess)" 1 1
	dwell print -rdetail 2 "$1-two.er" >detail
	expect_text detail 'Access 2: earlier write of 8 bytes by thread [0-9]'
	expect_text detail 'The block was allocated'
	expect_text detail '^    open_account, line'
	expect_no_text detail 'Race #1|<Unknown>'

	record "$1-children.er" "./$1" children
	expect_races "$1-children.er" 1
	expect_text list 'from 2 reports'
	dwell print -rsummary all "$1-children.er" >detail
	expect_text detail 'Trace 2, on counter'
	expect_text detail '^    other_peeker, line'

	record "$1-exec.er" "./$1" global exec heap
	expect_races "$1-exec.er" 2

	record "$1-clean.er" "./$1" clean declared handoff
	expect_races "$1-clean.er" 0
	for mode in undeclared readers; do
		record "$1-$mode.er" "./$1" $mode
		dwell print -races "$1-$mode.er" >list
		expect_text list ' guarded '
	done
}
