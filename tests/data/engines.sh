#!/bin/bash
# Each engine finds the hot variable, allocation site, stack and member, and owns up to what it cannot.
# shellcheck source=tests/lib.sh
. "$DWELL_SOURCE/tests/lib.sh"
# shellcheck source=tests/data/lib.sh
. "$DWELL_SOURCE/tests/data/lib.sh"
require_decoder
build data_space

for engine in $(engines); do
	dwell collect --engine="$engine" -p +500u -H on -o "$engine.er" ./data_space global,heap,stack,chase 100 >said
	bump=$(inclusive "$engine.er" bump memtime)
	expect_measured "$engine: memory time in bump" "$bump" "$(inclusive "$engine.er" bump user) / 2" 1e12
	for object in 'variable,7864320,hot_table$' 'heap,122880,make_hot, line' 'stack,,Thread 2$'; do
		expect_measured "$engine: $object" "$(value_of "$engine.er" data_objects "$object")" 0.005 0.2
	done
	expect_measured "$engine: cold objects" "$(value_of "$engine.er" data_objects 'cold_table|make_cold')" 0 0.02

	# What is called hot_table lies in it, at the member, and was written by that line.
	inside="VADDR >= $(said said global) && VADDR < $(said said global_end)"
	inside+=" && (VADDR - $(said said global)) % 120 == 20 && DMODE == 3"
	dwell export folded -m memtime --filter "DNAME(\"hot_table\") SOME IN DOBJ && !($inside)" "$engine.er" >outside
	expect_no_text outside bump
	expect_measured "$engine: the hot member" "$(value_of "$engine.er" data_layout 'stats.hot: int')" 0.01 0.4
	expect_between "$engine: other members" "$(value_of "$engine.er" data_layout 'stats.misses|text:')" 0 0

	# node = node->next leaves no trace of its address, but its pointer has a type.
	expect_measured "$engine: the chase" "$(value_of "$engine.er" data_objects 'registers overwritten')" 0.02 0.2
	expect_measured "$engine: its member" "$(value_of "$engine.er" data_layout 'next: struct node')" 0.02 0.2
done

# Without optimisation the pointer is in a slot of the frame, and without -H the heap is a segment.
build data_space -O0 -fno-omit-frame-pointer
dwell collect -p + -H on -o plain.er ./data_space heap 60 >/dev/null
expect_measured 'the member at -O0' "$(value_of plain.er data_layout 'stats.hot: int')" 0.005 0.1
dwell collect -p + -o untraced.er ./data_space heap 60 >/dev/null
expect_measured 'the untraced heap' "$(value_of untraced.er data_objects 'segment,,.heap.$')" 0.005 0.1

require_program gdb
dwell gdb -batch -ex 'break hammer' -ex 'run global 60' -ex 'collector store experiment gdb.er' \
	-ex 'collector enable' -ex 'collector profile dataspace on' -ex finish -ex 'collector disable' \
	./data_space >gdb.out 2>&1 || fail "$(cat gdb.out)"
expect_measured 'under GDB' "$(value_of gdb.er data_objects 'hot_table$')" 0.005 0.1

expect_error "invalid clock interval 'x'" dwell collect -p +x true
