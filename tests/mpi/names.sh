#!/bin/bash
# Ranks agree on their experiments' names from a launcher's variables alone, and overwrite nothing.
# shellcheck source=tests/lib.sh
. "$DWELL_SOURCE/tests/lib.sh"

# step NUMBER RANKS [OPTION...]: what srun would do.
step() {
	local rank pids=()
	for ((rank = 0; rank < $2; rank++)); do
		SLURM_JOB_ID=7 SLURM_STEP_ID=$1 SLURM_PROCID=$rank SLURM_STEP_NUM_TASKS=$2 \
			dwell collect -A off "${@:3}" sleep 0.01 2>>log &
		pids+=($!)
	done
	for rank in "${pids[@]}"; do
		wait "$rank"
	done
}

step 0 6
step 1 3
step 1 3
expect_between experiments "$(echo test.[0-5].er test-[23].[0-2].er | wc -w)" 12 12
expect_between 'all folders' "$(echo ./*.er | wc -w)" 12 12
dwell print -metrics e.total -ranks >report
expect_text report 'Data from 3 experiments'
expect_text report 'Rank 2 '
dwell print -metrics e.total -ranks test.4.er >report
expect_text report 'Only 1 of the 6 ranks is loaded'
rm -r test.3.er
dwell print -metrics e.total -ranks test.erg >report 2>errors
expect_text errors 'a rank is left out: .*test.3.er'
expect_text report 'Only 5 of the 6'

mkdir runs
dwell collect -o runs/mine.1.er true 2>log
step 2 2 -d runs -o mine.er
[[ -d runs/mine-2.0.er && -d runs/mine-2.1.er && ! -e runs/mine.0.er ]] || fail "runs holds $(ls runs)"

# Neither a batch script nor a job of one task is a rank.
SLURM_JOB_ID=7 SLURM_SUBMIT_DIR=/ SLURM_PROCID=0 SLURM_NTASKS=4 dwell collect -o batch.er true 2>log
PMI_RANK=0 PMI_SIZE=1 dwell collect -m on -o single.er true 2>log
expect_text log 'no MPI calls were seen'
dwell print -ranks -mpi_matrix batch.er single.er >report 2>/dev/null
expect_text report 'no MPI rank data'
expect_text report 'no MPI tracing data'

expect_error "not 'mpirun'" dwell collect -M mpirun -np 2 -- true
expect_error 'then the program' dwell collect -M OPENMPI true -np 2 true
