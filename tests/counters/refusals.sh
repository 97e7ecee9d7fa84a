#!/bin/bash
# A counter that cannot be had is refused by name, with the cause, before anything starts.
# shellcheck source=tests/lib.sh
. "$DWELL_SOURCE/tests/lib.sh"
require_perf_events
build deny

refused() {
	expect_error "$1" "${@:3}" dwell collect -h "$2" touch ran
	[[ ! -e ran && ! -e test.1.er ]] || fail "-h $2 started something"
}
refused "counter 'nonesuch': no counter has this name" page-faults,on,nonesuch
refused "counter 'page-faults': invalid interval '0'" page-faults,0
refused "counter 'cs:u': it happens only in the kernel" cs:u
refused "counter '\+cs': it has no data address" +cs
refused "counter 'page-faults': perf events are denied" page-faults ./deny perf
expect_error 'cannot go with -c' dwell collect -c on -h page-faults true
./deny perf dwell collect -h >list
expect_text list '^No counters: perf events are denied'

dwell collect -h >list
expect_text list '^  page-faults, faults +101 .*takes \+'
dwell doctor >doctor.out
expect_text doctor.out 'software counters +yes'
if grep -q 'no hardware counters' list; then
	refused "counter 'cycles': this machine has no hardware counters" on
	expect_text doctor.out 'hardware counters +no: '
fi

if (($(</proc/sys/kernel/perf_event_paranoid) == 2)); then
	refused "counter 'cs': it happens only in the kernel, and counting in the kernel is denied" cs as_user
	refused "counter 'page-faults:k': counting in the kernel is denied" page-faults:k as_user
	as_user dwell collect -h page-faults,1 -o user.er true
	dwell print -functions user.er >report 2>/dev/null
	expect_text report 'counters leave out the kernel'
fi
