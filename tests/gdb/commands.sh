#!/bin/bash
# Help, completion, settings and errors, all without a process.
# shellcheck source=tests/lib.sh
. "$DWELL_SOURCE/tests/lib.sh"
# shellcheck source=tests/gdb/lib.sh
. "$DWELL_SOURCE/tests/gdb/lib.sh"

debug -q <<'END'
help collector
help collector profile timer
complete collector sample pe
set trace-commands on
collector profile timer 250u
set trace-commands off
collector dura 1-2m
collector store filename x.er
complete collector engine p
collector states off
collector engine signal
collector follow =cc1|_f[0-9]+
collector pause
collector show
collector status
collector version
END
for subcommand in enable disable pause resume report profile stackdepth sample dbxsample store \
	states kernel engine follow limit duration archive show status version; do
	expect_text out "^collector $subcommand -- "
done
expect_text out '^Usage: collector profile timer'
expect_text out '^collector sample periodic$'
expect_text out '^collector profile timer 0.25m$'
expect_text out '^collector duration 1-120$'
expect_text out '^collector engine ptrace$'
expect_text out '^collector engine signal$'
expect_text out '^collector states off$'
expect_text out '^collector follow =cc1\|_f\[0-9]\+$'
expect_text out '^collector store experiment x.er$'
expect_text out '^warning: .*no experiment is open'
expect_text out '^Dwell [0-9]'

refused() {
	expect_error "$1" dwell gdb -batch -ex "collector $2"
}
refused "invalid clock interval '0'" 'profile timer 0'
refused "unknown subcommand 'bogus'" bogus
refused 'usage: collector pause' 'pause now'
refused 'usage: collector report' 'report 0'
refused 'nothing has been recorded' report
refused "'missing': No such file" 'store directory missing'
DWELL_GDB=./missing expect_error 'cannot run ./missing' dwell gdb

# An error ends a script, and changes nothing.
printf 'collector limit 5\ncollector limit 7 8\necho went on\n' >bad.gdb
dwell gdb -batch -x bad.gdb -ex 'collector show limit' >out 2>&1
expect_no_text out 'went on'
expect_text out '^collector limit 5$'
