#!/bin/bash
# Where experiments go: names, groups, notes and archives. Nothing is overwritten.
# shellcheck source=tests/lib.sh
. "$DWELL_SOURCE/tests/lib.sh"
require_perf_events
build shares

dwell collect true
dwell collect true
mkdir test.7.er
dwell collect true 2>messages
expect_text messages 'Next: dwell view test.8.er'
before=$(cksum <test.1.er/data)
dwell collect -o test.1.er true 2>messages
expect_text messages 'test.1.er exists; recording to test.9.er'
[[ $(cksum <test.1.er/data) == "$before" ]] || fail 'test.1.er changed'
dwell collect -o named.er true
expect_error 'named.er already exists' dwell collect -o named.er touch ran
[[ ! -e ran ]] || fail 'the program ran without an experiment'

mkdir 'a b'
for _ in 1 2 3 4; do
	dwell collect -d 'a b' -g runs.erg ./shares 100 >/dev/null &
done
wait
diff <(sort 'a b/runs.erg') <(printf '%s\n' '#analyzer experiment group' runs.{1..4}.er)
expect_near 'the group' "$(total 'a b/runs.erg')" 0.4e9 15
echo 'my notes' >mine.erg
expect_error 'not an experiment group' dwell collect -g mine.erg true
[[ $(<mine.erg) == 'my notes' && ! -e mine.1.er ]] || fail 'a refused group left traces'

dwell collect -o noted.er -C 'first note' -C $'second \033[31m' -O log true 2>messages
[[ ! -s messages ]] || fail "-O left messages on standard error: $(<messages)"
expect_text log 'Recorded noted.er'
dwell print -header all noted.er >header
expect_text header 'first note'
expect_no_text header $'\033'

dwell collect -n -p lo -o dry.er touch ran 2>messages
expect_text messages 'profile timer 100m'
[[ ! -e ran && ! -e dry.er ]] || fail 'a dry run did something'
dwell collect -V >version
expect_text version '^Dwell [0-9]'
dwell collect -v true 2>messages
expect_text messages 'collector archive on'

dwell collect -A on -o kept.er ./shares 100 >/dev/null
dwell collect -A off -o bare.er ./shares 100 >/dev/null
dwell collect -A copy -p off -o all.er ./shares 50 >/dev/null
cmp shares kept.er/archives/shares_*
cmp shares all.er/archives/shares_*
rm shares
expect_between 'fifty, from the archive' "$(inclusive kept.er fifty)" 1 1e9
expect_between 'fifty, with no file' "$(inclusive bare.er fifty 2>/dev/null)" 0 0
