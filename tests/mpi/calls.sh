#!/bin/bash
# Four ranks on loopback: every byte is counted, for the right function and the right pair of ranks.
# shellcheck source=tests/lib.sh
. "$DWELL_SOURCE/tests/lib.sh"
# shellcheck source=tests/mpi/lib.sh
. "$DWELL_SOURCE/tests/mpi/lib.sh"
require_mpi

# expect_bytes FUNCTION SENT RECEIVED
expect_bytes() {
	expect_between "bytes sent by $1" "$(folded_sum "$job" ";P?$1\$" mpibytessent)" "$2" "$2"
	expect_between "bytes received by $1" "$(folded_sum "$job" ";P?$1\$" mpibytesrcvd)" "$3" "$3"
}

expect_matrix() {
	dwell print -printmode , -mpi_matrix "$job" | tr -d '"\r' | grep '^[0-9]' >matrix
	diff -u - matrix <<-END || fail "the matrix of $job"
		0,0,4000,200,1200
		1,1200,0,8000,200
		2,200,1200,0,12000
		3,16000,200,1200,0
	END
}

"${mpirun[@]}" -np 4 dwell collect -m on ./job >truth 2>log
job=test.erg
expect_text log '^Recording 4 ranks into test.RANK.er'
expect_no_text log 'Creating|no MPI calls|lost'
expect_matrix
expect_bytes MPI_Sendrecv 40000 40000
expect_bytes MPI_Isend 4800 0
expect_bytes 'MPI_Wait(all|some|any)' 0 4800
expect_bytes MPI_Startall 800 0
expect_bytes 'persist;P?MPI_Wait' 0 800
expect_bytes 'MPI_(Test|Send|Recv)' 0 0
expect_bytes MPI_Bcast 20 60
expect_bytes MPI_Reduce 96 24
expect_bytes MPI_Allreduce 128 128
expect_bytes MPI_Gather 128 128
expect_bytes MPI_Gatherv 40 40
expect_bytes MPI_Scatter 144 144
expect_bytes MPI_Scatterv 40 40
expect_bytes MPI_Allgather 32 128
expect_bytes MPI_Allgatherv 40 160
expect_bytes MPI_Alltoallv 160 160
expect_bytes MPI_Reduce_scatter 160 40
expect_bytes MPI_Ialltoall 192 192
expect_between sends "$(folded_sum $job ';(ring|overlap|persist);' mpisend)" 1260 1260
expect_between receives "$(folded_sum $job ';(ring|overlap|persist);' mpireceive)" 1260 1260
dwell export folded -m mpireceive --filter 'RANK == 1 && MPIPEER == 2' $job >stacks
expect_between 'receives by their sender' "$(awk '{ sum += $NF } END { print sum }' stacks)" 300 300

dwell export folded -m mpitime --filter 'RANK == 0' $job >stacks
expect_near 'the wait for the straggler' "$(awk '/straggle;P?MPI_Allreduce/ { print $NF }' stacks)" "$(said truth waited0)" 5
dwell print -filters 'FNAME("straggle") SOME IN USTACK' -metrics e.mpitime -ranks >report
expect_text report 'Imbalance of MPI Time: 1\.[0-9]+ times the mean in rank [013], 0\.[0-9]+ in rank 2\.'

dwell collect -M OPENMPI -o whole.er -C 'of all ranks' "${mpirun[@]}" -np 1 -- ./job : -np 3 -- ./job >/dev/null 2>log
job=whole.er
[[ $(ls $job) == $'M_r0.er\nM_r1.er\nM_r2.er\nM_r3.er\ndata\nnotes' ]] || fail "$job holds $(ls $job)"
expect_matrix
dwell cp $job copy.er
dwell rm $job
job=copy.er
expect_matrix

# The launcher's descendants are ranks too.
dwell collect -m on -o tree.er "${mpirun[@]}" -np 4 ./job >/dev/null 2>log
job=tree.er
expect_matrix
