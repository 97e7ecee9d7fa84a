#!/bin/bash
# An object without sections still has names, and a damaged one costs one warning at most.
# shellcheck source=tests/names/elf_lib.sh
. "$DWELL_SOURCE/tests/names/elf_lib.sh"

# poke FILE OFFSET BYTES
poke() {
	printf '%b' "$3" | dd of="$1" bs=1 seek="$2" conv=notrunc status=none
}

for style in gnu sysv; do
	two_functions full.so -Wl,--hash-style=$style
	cp full.so lib.so
	poke lib.so 40 '\0\0\0\0\0\0\0\0'
	poke lib.so 60 '\0\0\0\0'
	hidden=$(addresses full.so hidden) other=$(addresses full.so other)
	stub=$(objdump -d full.so | awk '$2 == "<puts@plt>:" { print "0x" $1 }')
	printf '0x%x\n' "$hidden" $((hidden + 9)) "$other" "$(addresses full.so shown)" "$stub" | probe lib.so
	cat >expected <<-END
		<static>@$hidden 2
		<static>@$other 1
		puts@plt 1
		shown 1
	END
	expect_output names <expected
	expect_no_text warnings .
done

sections=$(readelf -h full.so | awk '/Start of section headers/ { print $5 }')
head -c "$sections" full.so >lib.so
expect_output names <expected
expect_one_warning 'lib.so.*damaged'

size=$(stat -c %s full.so)
for ((offset = sections + 64; offset < size; offset += 52)); do
	cp full.so lib.so
	poke lib.so $offset '\xff\xff\xff\x7f'
	names --name long >stacks
	(($(wc -l <warnings) <= 1)) || fail "damage at $offset: $(cat warnings)"
	expect_between "the time after damage at $offset" "$(awk '{ sum += $NF } END { print sum }' stacks)" 5 5
done
