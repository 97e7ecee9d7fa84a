#!/bin/bash
# The time of exact counting, beside callgrind's own with the same options.
# shellcheck source=tests/bench/lib.sh
. "$DWELL_SOURCE/tests/bench/lib.sh"

require_program valgrind
require_program sqlite3
program=(sqlite3 :memory: 'with recursive n(i) as (select 1 union all select i + 1 from n
	where i < 200000) select sum(length(hex(i * i))) from n')

run_with() {
	rm -rf ./*.er
	case $1 in
	callgrind) timed "$1" valgrind --tool=callgrind --dump-instr=yes --collect-jumps=yes \
		--skip-plt=no "${program[@]}" ;;
	dwell) timed "$1" dwell collect -c on "${program[@]}" ;;
	esac
}

heading 'Exact counts' callgrind
in_rotation run_with callgrind dwell
row 'wall time, sqlite3' x1 "$(ratio_with_spread dwell callgrind $WALL)" 'at most x1.1'
