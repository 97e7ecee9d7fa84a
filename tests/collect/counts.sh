#!/bin/bash
# Exact counts agree with a program that knows them, and with callgrind_annotate.
# shellcheck source=tests/lib.sh
. "$DWELL_SOURCE/tests/lib.sh"

require_program valgrind
build counted -O0

# same WHAT GOT WANTED
same() {
	[ "$2" = "$3" ] || fail "$1: $2, not $3"
}

own() {
	folded_sum "$1" "(^|;)$2\$" "$3"
}

status=0
dwell collect -c on -F off -o alone.er ./counted crash 2>err || status=$?
same 'status after a signal' $status 143
same 'calls before a signal' "$(own alone.er leaf calls)" 5

dwell collect -c on -o all.er ./counted >out 2>err || status=$?
same status $status 3
same output "$(cat out)" '55 1'
for known in leaf:1235 'repeat;leaf:1235' fibonacci:177 'main;fibonacci:1' even:51 odd:50; do
	same "calls of $known" "$(own all.er "${known%:*}" calls)" "${known#*:}"
done
same 'calls in the child' "$(own all.er/_f1.er leaf calls)" 30
same 'calls after its exec' "$(own all.er/_f1_x1.er leaf calls)" 5
same 'a cycle, inclusive' "$(inclusive all.er even instructions)" "$(own all.er '(even|odd)' instructions)"
same 'recursion, inclusive' "$(inclusive all.er fibonacci instructions)" "$(own all.er fibonacci instructions)"
dwell print -functions all.er >report 2>&1
expect_text report apportioned
expect_text report '^Quality: counted, not sampled$'

mkdir kept
dwell collect -c on --simulate all -N libc -I kept -o sim.er ./counted once 2>err
dwell print -functions sim.er >report 2>&1
expect_text report Simulated
same 'instructions of a skipped library' "$(own sim.er __libc_start_main instructions)" 0
dwell import kept/*/dump.* -o raw.er >out
dwell print -header raw.er >report
expect_text report 'raw.er: imported counts'
expect_no_text report 'Duration|Clock samples'
same total "$(total raw.er instructions)" "$(awk '/^totals:/ { print $2 }' kept/*/dump.*)"
if command -v callgrind_annotate >/dev/null; then
	callgrind_annotate --inclusive=yes --threshold=100 --auto=no kept/*/dump.* >annotated
	same 'repeat, inclusive' "$(inclusive sim.er repeat instructions)" \
		"$(awk '/:repeat/ { gsub(",", ""); print $1; exit }' annotated)"
fi

dwell export callgrind -m instructions raw.er | dwell import --callgrind - -o back.er >out
same 'our own export' "$(own back.er leaf instructions)" "$(own raw.er leaf instructions)"

printf '%s\n' 'events: Ticks' 'fl=(1) a.c' 'fn=(1) top' '3 10' 'cfn=(2) low' 'calls=4 9' '+1 70' \
	'part: 2' 'fn=(2)' '9 30' '* 40' >plain
dwell import plain -o plain.er >out
same 'without addresses' "$(inclusive plain.er top ticks) $(own plain.er low calls)" '80 4'
echo 'fn=(7)' >>plain
expect_error 'line 12' dwell import plain -o bad.er
expect_error 'running process' dwell collect -c on -P $$
expect_error 'cannot go with -c' dwell collect -c on -H on ./counted
expect_error 'need -c on' dwell collect -N libc ./counted
expect_error 'needs valgrind' env DWELL_VALGRIND=./absent dwell collect --task ideal ./counted
