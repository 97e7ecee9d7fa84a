#!/bin/bash
# Loops of known cost give their ideal time, arcs, listings, instruction mix and working set.
# shellcheck source=tests/lib.sh
. "$DWELL_SOURCE/tests/lib.sh"

require_program valgrind
build modelled -nostdlib -static
dwell collect -c on -o once.er ./modelled 2>err
dwell collect -c on -o twice.er ./modelled again 2>err

# near WHAT VALUE EXPECTED: but for entering and leaving the loop, and rounding.
near() {
	expect_between "$1" "$2" "$3 - 12" "$3 + 12"
}

for known in chase:96000 outer:96000 issue:24000 divider:48000 forked:45000 fill:3000; do
	near "cycles of ${known%:*}" "$(inclusive once.er "${known%:*}" idealcycles)" "${known#*:}"
done
near 'own cycles of a caller' "$(folded_sum once.er ';outer$' idealcycles)" 0
near 'nanoseconds at 3 GHz' "$(total once.er ideal)" 72000
dwell print -metrics e.bit -functions once.er >report
expect_text report 'e\+instructions:e\+calls:e\.ideal:e\+idealcycles'
expect_text report '6-wide 3 GHz model'

address() {
	nm modelled | awk -v name="$1" '$3 == name { sub(/^0+/, "", $1); print $1 }'
}

dwell export raw once.er >events
expect_text events "ARCTYPE=branch.ARCTAKEN=9000.*ARCOFFSET=0x$(address forked_join)\$"
expect_text events 'ARCTYPE=branch.ARCTAKEN=23998\s'
calls=$(grep -c "ARCTYPE=call.ARCTAKEN=1\s.*ARCOFFSET=0x$(address chase)\$" events)
expect_between 'arcs into chase' "$calls" 2 2

dwell print -metrics e.instructions:e.idealcycles -disasm forked once.er >listing
expect_text listing " 12000 +(1999|200[01]) .* $(address forked_branch): +jne"
expect_text listing ' 3000 +77[45][0-9] .*imulq'

dwell print -metrics e.instructions:e.calls -compare delta -functions once.er twice.er >report
expect_text report '^ *72004 +\+72000 \* +2 +0 +chase$'
expect_text report '^ *3 +0 +1 +0 +outer$'
expect_no_text report 'sampling noise'

dwell print -printmode , -ifreq -workingset once.er >report 2>err
for row in 12000:divsd 15001:'integer multiply' 132000:nop 12001:'rep stosq'; do
	expect_text report "^\"${row%:*}\",.*\"${row#*:}\""
done
bytes=0
while read -r _ size _ name; do
	[[ $name == unused ]] || bytes=$((bytes + 16#$size))
done < <(nm -S modelled | awk 'NF == 4 && $3 == "T"')
# Callgrind drops the 9 bytes that exit.
expect_text report "^\"2\",\"1\",\"3\",\"($bytes|$((bytes - 9)))\",.*\"modelled\""
dwell print -printmode , -filters 'FNAME("far") SOME IN STACK' -workingset once.er >report 2>err
expect_text report '^"1","1","3","1",.*"modelled"'

dwell collect -c on -A off -o bare.er ./modelled 2>err
rm modelled
dwell print -workingset bare.er >report 2>err
expect_text err 'the code of 100.0% of the instructions cannot be read'
expect_text report 'Left out'
