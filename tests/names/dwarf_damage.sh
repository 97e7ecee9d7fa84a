#!/bin/bash
# Damaged or missing DWARF costs one warning, and only the frames that it described.
# shellcheck source=tests/lib.sh
. "$DWELL_SOURCE/tests/lib.sh"
# shellcheck source=tests/names/dwarf_lib.sh
. "$DWELL_SOURCE/tests/names/dwarf_lib.sh"

# damage FROM TO SECTION OFFSET BYTES
damage() {
	local start
	start=$(readelf -SW "$1" | sed 's/^.*\] //' | awk -v name="$3" '$1 == name { print $4 }')
	cp "$1" "$2"
	printf %b "$5" | dd of="$2" bs=1 seek=$((0x$start + $4)) conv=notrunc status=none
	record "$2"
}

link_program plain -gdwarf-5 one.c two.c
damage plain version .debug_info 4 '\x63'
expect_warning version 'main two;inner' 'unit at offset 0x0 is damaged'
child=$(readelf --debug-dump=info plain | awk -F '[<>]' '$2 == 1 && !seen++ { print $4 }')
damage plain entry .debug_info "0x$child" '\x7f'
expect_warning entry 'main two;inner' 'unit of one.c is damaged'
damage plain lines .debug_line 4 '\x63'
expect_warning lines 'main;outer;inner two;inner' 'unit of one.c is damaged'

for method in zlib zstd; do
	objcopy "--compress-debug-sections=$method" plain packed || continue
	for size in '\x01\0\0\0\0' '\0\0\0\0\x03' '\xff\xff\xff\xff\xff\xff'; do
		damage packed size .debug_info 8 "$size"
		expect_warning size 'main two' 'compressed section .debug_info is damaged'
	done
done
build measure
damage packed size .debug_info 8 '\0\0\0\0\x03'
./measure size.times dwell print size.er >/dev/null
expect_between 'peak memory in KiB' "$(cut -d ' ' -f 3 size.times)" 0 200000

compile "$cc" -g -gsplit-dwarf -c one.c two.c
link_program split one.o two.o
record split
cp two.dwo one.dwo
expect_warning split 'main two;inner' 'one.dwo is unreadable or from another build'
rm one.dwo
expect_warning split 'main two;inner' 'one.dwo is missing'
