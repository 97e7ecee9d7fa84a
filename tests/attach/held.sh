#!/bin/bash
# A target that GDB holds is sampled beside it, or refused with the name of its tracer.
# shellcheck source=tests/lib.sh
. "$DWELL_SOURCE/tests/lib.sh"
# shellcheck source=tests/attach/lib.sh
. "$DWELL_SOURCE/tests/attach/lib.sh"
require_attach
require_perf_events
require_program gdb
build crowd
build deny

start_target ./crowd 1 1 0 200
gdb -nx -batch -p "$target" -ex 'shell touch held' -ex continue >gdb.log 2>&1 </dev/null &
gdb=$!
end_with_test $gdb
wait_until test -e held

for engine in "${ENGINES[@]:1}"; do
	expect_error "$engine engine: it is already traced by process $gdb \\(gdb\\).*collector enable" \
		dwell collect --engine "$engine" -P "$target" -t 1
done
expect_error "perf engine: a seccomp filter.*ptrace engine: .*traced by process $gdb " \
	./deny perf dwell collect -P "$target" -t 1
dwell doctor "$target" >report
expect_text report "tracing +no: it is already traced by process"
expect_text report "collect -P $target +perf"

start_agent dwell collect -o held.er -P "$target"
touch go
wait_until test -e 'done'
kill -KILL $gdb
wait_until is_free "$target"
end_target
end_agent
expect_near 'the work' "$(inclusive held.er busy)" "$(said target.out busy)" 10
