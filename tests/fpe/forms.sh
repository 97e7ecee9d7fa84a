#!/bin/bash
# Every form of instruction gives the same bits and flags traced, and each exception is counted.
# shellcheck source=tests/lib.sh
. "$DWELL_SOURCE/tests/lib.sh"
# shellcheck source=tests/fpe/lib.sh
. "$DWELL_SOURCE/tests/fpe/lib.sh"

build fpe_forms -fno-omit-frame-pointer -lm
for engine in $(engines); do
	expect_same "$engine" "--engine=$engine" ./fpe_forms
	for type in invalid divbyzero overflow underflow; do
		expect_count "$type with $engine" "$(inclusive "$engine.er" main "fpe$type")" \
			"$(said "$engine.out" $type)"
	done
done

as_user dwell collect --fpe on -p off -o user.er ./fpe_forms >user.out
cmp signal.plain user.out
expect_count "the total without a clock" "$(total user.er fpe)" "$(total signal.er fpe)"
dwell print -fpe user.er >report
grep -m 1 -A 1 'Count =' report >first
expect_text first '^Invalid operation'
expect_text first '^  divide, line [0-9]+ in "fpe_forms.c"'
expect_no_text report 'may be short|dwell-runtime'
