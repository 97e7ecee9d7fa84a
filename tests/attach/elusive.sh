#!/bin/bash
# Threads that are hard to catch are sampled, and each of them once.
# shellcheck source=tests/lib.sh
. "$DWELL_SOURCE/tests/lib.sh"
# shellcheck source=tests/attach/lib.sh
. "$DWELL_SOURCE/tests/attach/lib.sh"
require_attach
build elusive

for engine in "${ENGINES[@]}"; do
	for mode in relay headless exec; do
		start_target ./elusive $mode
		[[ $mode != headless ]] || wait_until is_in_state "$target" Z
		start_agent dwell collect --engine "$engine" -o "$engine-$mode.er" -P "$target"
		record_the_work
		expect_near "$engine: $mode" "$(inclusive "$engine-$mode.er" measured)" \
			"$(said target.out measured)" 20
	done
	[[ -d $engine-exec.er/_x1.er && ! -e $engine-exec.er/_x1_x1.er ]] || fail "$(ls "$engine-exec.er")"
done
