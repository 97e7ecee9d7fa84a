#!/bin/bash
# Pauses, losses, a time with tracing off, an attach, fork and exec make no false leak or error.
# Leaks can be read while recording, and true errors are still found after an attach.
# shellcheck source=tests/lib.sh
. "$DWELL_SOURCE/tests/lib.sh"
# shellcheck source=tests/heap/lib.sh
. "$DWELL_SOURCE/tests/heap/lib.sh"
# shellcheck source=tests/attach/lib.sh
. "$DWELL_SOURCE/tests/attach/lib.sh"

build heap_phases

run_phase() {
	touch "go$1"
	wait_until test -e "done$1"
}

# expect_leaks EXPERIMENT COUNT...: for each phase.
expect_leaks() {
	local size=100 count
	for count in "${@:2}"; do
		expect_heap "$count" "$1" heapleakcnt ';phase;' "HSIZE == $((size++))"
	done
	expect_heap 0 "$1" heaperrorcnt
}

# interrupted NAME COMMAND COMMAND: these come before and after phase 1.
interrupted() {
	rm -f go? done? end
	start_agent dwell collect -H on -o "$1" ./heap_phases
	run_phase 0
	# shellcheck disable=SC2086 # the words of a command
	dwell ctl "$1" $2
	run_phase 1
	# shellcheck disable=SC2086
	dwell ctl "$1" $3
	run_phase 2
	run_phase 3
	dwell ctl "$1" sample record
	expect_heap 600 "$1" heapalloccnt ';phase;'
	expect_heap 200 "$1" heapleakcnt ';phase;' 'HSIZE == 103'
	touch end
	end_agent
}

interrupted paused.er pause resume
expect_leaks paused.er 50 0 100 200

dwell collect -H on -p off -o lost.er ./heap_phases starved 2>err
expect_text err lost
expect_leaks lost.er 0 0 100 200

dwell collect -H on -o family.er ./heap_phases /bin/true
expect_leaks family.er/_f1.er 0 200
expect_leaks family.er/_f2.er 0 0
expect_heap 200 family.er/_f2.er heapalloccnt ';phase;'
expect_heap 600 family.er heapalloccnt ';phase;'

require_attach
interrupted off.er 'heaptrace off' 'heaptrace on'
expect_leaks off.er 0 0 100 200

rm -f go? done? end
./heap_phases &
target=$!
end_with_test $target
run_phase 0
start_agent dwell collect -P $target -H on -o attached.er
run_phase 1
run_phase 2
run_phase 3
end_agent INT
touch end
wait $target
expect_leaks attached.er 0 50 100 200

ulimit -c 0
build heap_misuse
for how in twice inside stack data; do
	start_target ./heap_misuse $how late
	start_agent dwell collect -P "$target" -H on -p off -o $how.er
	touch go
	end_agent
	expect_heap 1 $how.er heaperrorcnt
	expect_heap 1 $how.er heaperrorcnt ';culprit;'
done
