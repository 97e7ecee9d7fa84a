#!/bin/bash
# Live, killed and damaged experiments give what they have, and say what is missing.
# shellcheck source=tests/lib.sh
. "$DWELL_SOURCE/tests/lib.sh"
# shellcheck source=tests/print/lib.sh
. "$DWELL_SOURCE/tests/print/lib.sh"

mkfifo script
generate live.er <script &
recorder=$!
exec 3>script
printf 'user 5 main,early\nflush\nuser 7 main,late\n' >&3
has_early() {
	dwell print live.er >report 2>warnings && grep -q early report
}
wait_until has_early
expect_text report 'still recording'
[[ ! -s warnings ]] || fail "a live experiment draws a warning: $(cat warnings)"

echo crash >&3
wait "$recorder"
has_early
expect_text report '; incomplete$'
expect_text warnings 'live.er: incomplete: .* first 0\.005 s'
expect_no_text report 'late|still recording'

generate stolen.er <<<$'user 1200 main\nstolen 200'
dwell print stolen.er >report
expect_text report 'CPU times 20% too high'

generate_example damaged.er
last_events=$(grep -aboP '\xd7CHK\x04' damaged.er/data | tail -n 1 | cut -d: -f1)
printf 'oops' | dd of=damaged.er/data bs=1 seek=$((last_events + 52)) conv=notrunc status=none
expect_error 'the chunk of 2 events at byte [0-9]+ fails its checksum' dwell print damaged.er
expect_text error.out '^3\.000 100\.00 .* kernel$'
expect_text error.out '; damaged$'

# Version 2, and its checksum, which gzip's trailer holds.
mkdir newer.er
printf 'DWELL\r\n\x1a\x02\0\0\0' >start
{ cat start && gzip <start | tail -c 8 | head -c 4; } >newer.er/data
expect_error 'format version 2.*newer Dwell' dwell print newer.er
