#!/bin/bash
# The tutorial's commands work, and print what it shows, apart from the numbers.
# shellcheck source=tests/lib.sh
. "$DWELL_SOURCE/tests/lib.sh"
require_program gdb

is_asleep() {
	grep -q "(server) S" "/proc/$1/stat"
}

cp "$DWELL_SOURCE"/doc/examples/*.c .
sed -n 's/^    //p' "$DWELL_SOURCE/doc/tutorial.md" >shown
awk '/^\$ dwell gdb/ { print substr($0, 3) " <<END"; next }
	/^\(gdb\) / { print substr($0, 7); if ($2 == "quit") print "END" }
	/^\$ / { print substr($0, 3) }
	/^\$ .* &$/ { print "end_with_test $!; wait_until is_asleep $!" }' shown >commands
# shellcheck source=/dev/null
SHELL=/bin/sh . ./commands >printed 2>&1

without_numbers() {
	sed -E 's/[0-9]+\.?[0-9]*//g; s/[[:space:]#]+//g'
}

without_numbers <printed >printed.words
grep -v '^\$ \|^(gdb) ' shown | without_numbers >shown.words
while read -r words; do
	grep -qF -- "$words" printed.words || fail "nothing like '$words' in:"$'\n'"$(cat printed)"
done <shown.words
