#!/bin/bash
# Reports leave out the runtime's wrappers unless asked, and name its buffers as Dwell's.
# shellcheck source=tests/lib.sh
. "$DWELL_SOURCE/tests/lib.sh"
require_perf_events

# shellcheck disable=SC2016 # for the target
dwell collect -i on -F off -A off --addrspace on -o a.er \
	bash -c ': "$(sleep 0.6)"; dwell ctl $$ sample record; :'
dwell print -metrics i.total -functions a.er >usual
expect_text usual ' read( |$)'
expect_no_text usual 'traced_|on_data'
dwell print -object_show dwell-runtime -metrics i.total -functions a.er >all
expect_text all 'traced_.*read|on_data'
[[ $(grep '<Total>' usual) == "$(grep '<Total>' all)" ]] || fail "$(cat usual all)"

dwell print -object_list -addrspace a.er >report
expect_text report '^ *hide +dwell-runtime\.so'
expect_text report 'rw-s \[dwell buffers\]'
expect_no_text report SYSV
