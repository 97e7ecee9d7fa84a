#!/bin/bash
# What -p, -t, -L and --stack-depth do to the data.
# shellcheck source=tests/lib.sh
. "$DWELL_SOURCE/tests/lib.sh"
require_perf_events
build shares
build phases
build threads

dwell collect -p on -o slow.er ./shares 600 >/dev/null
expect_near 'samples at 10 ms' "$(quality slow.er 'Clock samples')" 60 20
dwell collect -p 250u -o fast.er ./shares 300 >/dev/null
expect_near 'samples at 250 us' "$(quality fast.er 'Clock samples')" 1200 20
dwell collect -p off -o off.er ./shares 100 >/dev/null
expect_between 'time with -p off' "$(total off.er)" 0 0

dwell collect --stack-depth 1 -o flat.er ./shares 200 >/dev/null
dwell export folded --inlines off flat.er >flat
expect_text flat '^fifty [0-9]+$'
expect_no_text flat ';[^<]|Truncated'
dwell collect --stack-depth 2 -o two.er ./shares 200 >/dev/null
dwell export folded --inlines off two.er >two
expect_text two '^<Truncated-stack>;work;fifty [0-9]+$'

dwell collect -t 1.4-1.7 -o window.er ./phases 1 2>window.err
dwell export folded --inlines off window.er >window
expect_text window ';middle'
expect_measured 'time outside the window' "$(folded_sum window.er ';early|;late')" 0 0
expect_measured 'time in a window of 0.3 s' "$(total window.er)" 1e7 0.5e9

dwell collect -L 0.001 -o full.er ./threads 1 2000 >/dev/null 2>full.err
expect_text full.err 'size limit'
expect_between 'dropped events' "$(quality full.er 'Dropped at the limit')" 1 100000
dwell print -functions full.er >report 2>&1
expect_text report 'dropped'
