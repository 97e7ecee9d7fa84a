#!/bin/bash
# Inlined functions keep their names after dwz. Without its shared file, lines remain.
# shellcheck source=tests/lib.sh
. "$DWELL_SOURCE/tests/lib.sh"
# shellcheck source=tests/names/dwarf_lib.sh
. "$DWELL_SOURCE/tests/names/dwarf_lib.sh"

require_program dwz

for form in '' --dwarf-5; do
	link_program first -g one.c two.c
	link_program second -g two.c one.c
	for program in first second; do
		objcopy --only-keep-debug "$program" "$program.debug"
	done
	dwz $form -m common.debug first.debug second.debug
	objcopy --strip-debug --add-gnu-debuglink=first.debug first
	record first
	expect_chains first

	mv common.debug moved
	expect_warning first 'main two' 'lines are missing for first: .*common.debug is missing'
	locate first <first.addresses >chains
	expect_output grep . chains <<<$'main one.c:5\ntwo two.c:4'
	cp second.debug common.debug
	expect_warning first 'main two' 'from another build'
	rm common.debug
	if [[ ! $form ]]; then
		mkdir store
		mv moved "store/$(readelf -n moved | awk '/Build ID/ { print $3 }').debug"
		DWELL_DEBUG_PATH=$PWD/store expect_chains first
	fi
done
