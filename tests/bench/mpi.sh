#!/bin/bash
# What tracing adds to an MPI call, and the time to load 1,024 generated ranks.
# shellcheck source=tests/bench/lib.sh
. "$DWELL_SOURCE/tests/bench/lib.sh"
# shellcheck source=tests/mpi/lib.sh
. "$DWELL_SOURCE/tests/mpi/lib.sh"
make -s -C "$DWELL_BUILD" tests/print/generate >/dev/null
count=200000

run_contender() {
	rm -rf run.*
	case $1 in
	load) timed load dwell print -functions -ranks -mpi_matrix big.erg ;;
	plain) timed plain "${mpirun[@]}" -np 2 ./job $count ;;
	dwell) timed dwell "${mpirun[@]}" -np 2 dwell collect -A off -p off -m on -o run.er ./job $count ;;
	esac
}

generate_job big 1024 5000
in_rotation run_contender load
heading '1,024 ranks of 10,000 events' ''
row 'functions, ranks and matrix' '' "$(calc '%.2f s' "$(median load $WALL)")" 'under 5 s'
row 'peak memory' '' "$(calc '%.0f MiB' "$(median load $PEAK) / 1024")"

require_mpi
in_rotation run_contender plain dwell
heading 'Two ranks that bounce a message over loopback' ''
row 'wall time, traced against plain' '' "$(ratio_with_spread dwell plain $WALL)"
