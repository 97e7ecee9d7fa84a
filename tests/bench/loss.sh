#!/bin/bash
# Samples lost with every core busy and 512 KiB of ring for each CPU. That is the kernel's allowance
# to an ordinary user with no locked memory, so Dwell runs as one. perf is told the size and runs as
# the caller: some kernels refuse its events to ordinary users.
# shellcheck source=tests/bench/lib.sh
. "$DWELL_SOURCE/tests/bench/lib.sh"
require_program perf
require_perf_events
build tree

# perf_loss COMMAND...
perf_loss() {
	if ! "${PERF_RECORD[@]}" -m 512K "$@" 2>perf.log; then
		head -n 2 perf.log >&2
		echo 'did not run'
		return
	fi
	perf script -i perf.data -G -F tid --show-lost-events 2>/dev/null | awk '
		/PERF_RECORD_LOST / { lost += $NF; next } { kept++ }
		END { printf "%.3f%%", 100 * lost / (lost + kept) }'
}

heading 'Samples lost with 512 KiB of ring per CPU'
for per_core in 1 4; do
	command=(./tree $((2000 / per_core)) $((per_core * $(nproc))))
	rm -rf run.er perf.data
	(ulimit -l 0 && as_user dwell collect --engine perf -o run.er "${command[@]}") 2>dwell.log ||
		fail "$(<dwell.log)"
	lost=$(quality run.er 'Lost events')
	row "$per_core busy thread(s) per core" "$(perf_loss "${command[@]}")" \
		"$(calc %.3f "100 * $lost / ($lost + $(quality run.er 'Clock samples'))")%" '0.1%'
done
