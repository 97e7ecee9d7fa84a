#!/bin/bash
# Bad input gets a clear error, runs nothing and leaves nothing.
# shellcheck source=tests/lib.sh
. "$DWELL_SOURCE/tests/lib.sh"
require_perf_events

for interval in 0 -1 abc 5x 2000 ''; do
	expect_error '^dwell collect: -p: ' dwell collect -p "$interval" touch ran
done
expect_error '-S: ' dwell collect -S 0 touch ran
expect_error '-L: ' dwell collect -L -3 touch ran
expect_error '-t: ' dwell collect -t 5-2 touch ran
expect_error '-A: ' dwell collect -A maybe touch ran
expect_error '--stack-depth: ' dwell collect --stack-depth 5000 touch ran
expect_error '-o: .*\.er' dwell collect -o name.txt touch ran
expect_error '-g: .*\.erg' dwell collect -g name.er touch ran
expect_error '-d: .*nowhere' dwell collect -d nowhere touch ran
expect_error '-O: .*nowhere' dwell collect -O nowhere/log touch ran
expect_error 'at most 10' dwell collect -C{1..11} touch ran
expect_error 'unknown option -Z' dwell collect -Z touch ran
expect_error '-p needs a value' dwell collect -p
expect_error 'no program' dwell collect -p 1
expect_error 'Usage' dwell collect
expect_error 'unknown command' dwell colect true

mkdir -m 555 closed
expect_error 'closed.*Permission denied' as_user dwell collect -d closed touch ran

expect_error 'no-such-program: command not found' dwell collect no-such-program
expect_error 'No such file' dwell collect ./no-such-program
expect_error 'Is a directory' dwell collect ./closed
echo '#!/no/such/shell' >script
expect_error 'Permission denied' dwell collect ./script
chmod +x script
expect_error 'interpreter is missing' dwell collect ./script

[[ ! -e ran ]] || fail 'the program ran'
[[ -z $(find . -name '*.er') ]] || fail "experiments were left: $(find . -name '*.er')"
