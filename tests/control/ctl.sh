#!/bin/bash
# dwell ctl finds a collection by any of its names, and its subcommands take effect.
# shellcheck source=tests/lib.sh
. "$DWELL_SOURCE/tests/lib.sh"
# shellcheck source=tests/control/lib.sh
. "$DWELL_SOURCE/tests/control/lib.sh"
require_perf_events

start dwell collect -o run.er sh -c './steered; exit'
for name in "$job" "$target" run.er "$PWD/run.er/" run.er/_f1_x1.er; do
	wait_until test -e run.er/_f1_x1.er
	TMPDIR=/nowhere XDG_RUNTIME_DIR=/nowhere dwell ctl "$name" status >out
	expect_text out 'run.er is recording'
done

dwell ctl run.er pause
order other
dwell ctl run.er resume
dwell ctl run.er pause thread "$target"
order other
dwell ctl run.er resume thread "$target"
order work
dwell ctl run.er sample record 'warm; "now"'
dwell ctl run.er report 1 >out
expect_text out ' kept_first$'
dwell ctl run.er collector profile timer 2m
dwell ctl run.er show profile >out
expect_text out 'timer 2m'

expect_error 'unknown subcommand' dwell ctl run.er bogus
expect_error 'usage: collector report' dwell ctl run.er report 0
expect_error 'no recorded thread' dwell ctl run.er pause thread $$
expect_error 'is not being recorded' dwell ctl $$ status
expect_error 'neither a pid nor an experiment' dwell ctl missing.er status
expect_error Usage dwell ctl run.er

dwell ctl "$target" disable >out
expect_text out 'Recorded run.er'
order other
dwell ctl "$target" enable >out
expect_text out 'Creating experiment run.2.er'
finish
expect_kept run.er kept_first
(($(points run.er 'warm; "now"'))) || fail 'the label is missing'
expect_error 'is not being recorded' dwell ctl run.er status
[[ ! $(compgen -G "/tmp/dwell-$EUID/*.$job") ]] || fail 'the socket was left behind'

# A killed agent's socket misleads nobody, and is cleared away.
start dwell collect -o killed.er ./steered
kill -KILL $job
wait $job || true
expect_error 'is not being recorded' dwell ctl "$target" status
[[ ! -e /tmp/dwell-$EUID/$target.$job ]] || fail 'the stale socket is still there'
