# Sourced by what runs or makes up MPI jobs, after tests/lib.sh.
# shellcheck shell=bash

# Builds ./job. DWELL_TEST_MPI, such as .mpich, is the suffix of the mpicc and mpirun to use.
require_mpi() {
	mpirun=(timeout 120 "mpirun${DWELL_TEST_MPI:-}")
	require_program "mpicc${DWELL_TEST_MPI:-}"
	"mpicc${DWELL_TEST_MPI:-}" -O2 -g -fno-optimize-sibling-calls -o job "$DWELL_SOURCE/tests/mpi/job.c"
	export TMPDIR=$PWD OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
	export OMPI_MCA_rmaps_base_oversubscribe=1 OMPI_MCA_plm=isolated OMPI_MCA_pml=ob1 OMPI_MCA_btl=self,tcp
	export OMPI_MCA_btl_tcp_if_include=lo OMPI_MCA_oob_tcp_if_include=lo OMPI_MCA_mpi_yield_when_idle=1
	"${mpirun[@]}" -np 4 ./job >plain.out 2>&1 || skip "MPI does not run here: $(head -n 5 plain.out)"
}

# generate_job STEM RANKS ROUNDS: four ranks to a host, whose clock is a second ahead of the last
# one's. Rank r starts r ms late, sends r + 1 bytes to the next, and all leave each barrier together.
generate_job() {
	local rank
	printf '%s\n' '#analyzer experiment group' '#mpi job generated' >"$1.erg"
	for ((rank = 0; rank < $2; rank++)); do
		echo "$1.$rank.er" >>"$1.erg"
		"$DWELL_BUILD/tests/print/generate" "$1.$rank.er" <<-END
			rank $rank $2 host$((rank / 4)) $((rank + 1000 * (rank >> 2)))
			user $((2000 - rank)) main,compute
			event mpi 1000000 main,MPI_Barrier MPICALL=MPI_Barrier EVT_TIME=1000000 MPIMEETING=1
			event mpi 1000 main,MPI_Send MPICALL=MPI_Send EVT_TIME=1000
			repeat $(($3 - 1))
			event mpi_message 0 main,MPI_Send MPICALL=MPI_Send MPIBYTES=$((rank + 1)) MPIPEER=$(((rank + 1) % $2))
			repeat $(($3 - 1))
		END
	done
}
