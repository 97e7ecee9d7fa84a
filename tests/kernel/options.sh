#!/bin/bash
# The command line of `dwell kernel`. Only the guest's test lets it sample a machine.
# shellcheck source=tests/lib.sh
. "$DWELL_SOURCE/tests/lib.sh"
ln -s "$DWELL_BUILD/dwell" er_kernel

./er_kernel --help >out
expect_text out '^Usage: dwell kernel'
mkdir ktest.4.er
./er_kernel -n -p lo -t 1-2m -x off -F 'cc1|ld' -q 1.5 -O log touch ran
for line in 'profile timer 100m' 'duration 1-120' 'follow =cc1\|ld' 'idle recorded' \
	'Would record the machine in ktest.5.er'; do
	expect_text log "^$line\$"
done
[[ ! -e ran && ! -e ktest.5.er ]] || fail '-n did something'

expect_error '-p off leaves nothing' dwell kernel -n -p off
expect_error "-x: invalid setting 'maybe'" dwell kernel -n -x maybe
expect_error "-q: invalid time 'soon'" dwell kernel -n -q soon true
expect_error '-q needs a load' dwell kernel -n -q 1
expect_error '-F: invalid regular expression' dwell kernel -n -F '('
expect_error '-h: .* only by the clock' dwell kernel -n -h cycles
expect_error '-H is no option' dwell kernel -n -H on
expect_error '-t needs a value' dwell kernel -n -t
expect_error 'no-such-load' dwell kernel -n no-such-load
