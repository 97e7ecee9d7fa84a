#!/bin/bash
# Labels and paths stay text, whatever they hold and whatever the source language.
# shellcheck source=tests/lib.sh
. "$DWELL_SOURCE/tests/lib.sh"
# shellcheck source=tests/gdb/lib.sh
. "$DWELL_SOURCE/tests/gdb/lib.sh"
require_perf_events

# shellcheck disable=SC2016
folder='a "b" $arg0 `c` \d|é%s'
mkdir "$folder"
debug ./debuggee <<END
collector store directory '$folder'
break checkpoint
run
collector enable
collector sample record '$folder'
collector sample record "\$(touch injected); \\"x\\"  y"
collector sample record it's
continue
collector status
collector report
END
dwell print -sample_detail "$folder/test.1.er" >samples
for label in "$folder" "\$(touch injected); \"x\"  y" "it's"; do
	grep -qF -- " $label" samples || fail "no label $label in: $(cat samples)"
done
grep -qF -- "$folder/test.1.er" out || fail "the path is garbled in: $(cat out)"
expect_text out ' second$'
[[ ! -e injected ]] || fail 'a label was run'
expect_error . dwell gdb -batch -ex "collector limit '$folder'"
# GDB 18 repeats the message as it was quoted.
if grep -q '^Junk after' error.err; then
	sed -i 's/\\\(.\)/\1/g' error.err
fi
grep -qF -- "'$folder'" error.err || fail "the value is garbled in: $(cat error.err)"

for language in fortran rust ada pascal go; do
	dwell gdb -batch -ex 'break checkpoint' -ex run -ex "set language $language" \
		-ex "collector store experiment $language.er" -ex 'collector enable' -ex continue \
		-ex 'collector limit x' -ex 'collector pause' -ex continue -ex 'show language' \
		./debuggee >out 2>&1
	expect_text out "invalid size limit 'x'"
	expect_text out "source language is \"$language\""
	expect_phases $language.er second
done
