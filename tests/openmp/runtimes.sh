#!/bin/bash
# Without LLVM's runtime there are names but no metrics, and a warning says why.
# shellcheck source=tests/openmp/lib.sh
. "$DWELL_SOURCE/tests/openmp/lib.sh"

dwell collect --openmp on -o gomp.er ./team shapes >/dev/null 2>log
expect_text log "warning: no OpenMP data .*libgomp has no interface"
expect_near 'a body, by the name of its function' "$(folded_sum gomp.er ';contend\._omp_fn\.0;locked_work')" 120e6 25
dwell print -OMP_preg gomp.er >report 2>&1 || true
expect_text report 'OpenMP'
expect_no_text report 'parallel region'
expect_error ompwork dwell export folded -m ompwork gomp.er

OMP_TOOL=disabled dwell collect --openmp libomp -o disabled.er ./team uneven >/dev/null 2>log
expect_text log 'warning: no OpenMP data'
expect_error 'use on, libomp or off' dwell collect --openmp maybe ./team
DWELL_LIBOMP=/nowhere expect_error 'Cannot read /nowhere' dwell collect --openmp libomp ./team

for engine in $(engines); do
	dwell collect --engine "$engine" --openmp libomp -o "$engine.er" ./team uneven >/dev/null 2>log
	expect_near "$engine: the worker" "$(milliseconds "$engine.er" ';main;uneven;heavy' totalcpu)" 250 25
done
