#!/bin/bash
# Both of Fortran's modules are traced, with each byte counted once.
# shellcheck source=tests/lib.sh
. "$DWELL_SOURCE/tests/lib.sh"
# shellcheck source=tests/mpi/lib.sh
. "$DWELL_SOURCE/tests/mpi/lib.sh"
require_program gfortran
require_program "mpifort${DWELL_TEST_MPI:-}"
require_mpi

for module in mpi mpi_f08; do
	cat >ring.f90 <<-END
		program ring
		  use $module
		  implicit none
		  integer :: rank, round, failure, given(25) = 0, taken(25)
		  call MPI_Init(failure)
		  call MPI_Comm_rank(MPI_COMM_WORLD, rank, failure)
		  do round = 1, 10
		    call MPI_Sendrecv(given, 25, MPI_INTEGER, 1 - rank, 0, taken, 25, MPI_INTEGER, 1 - rank, 0, &
		                      MPI_COMM_WORLD, MPI_STATUS_IGNORE, failure)
		  end do
		  call MPI_Allreduce(MPI_IN_PLACE, given, 3, MPI_INTEGER, MPI_SUM, MPI_COMM_WORLD, failure)
		  call MPI_Finalize(failure)
		end
	END
	"mpifort${DWELL_TEST_MPI:-}" -g -o ring ring.f90
	"${mpirun[@]}" -np 2 dwell collect -m on -A off -o $module.er ./ring 2>log
	for metric in mpibytessent mpibytesrcvd; do
		expect_between "$metric in $module" "$(folded_sum $module.erg ';MAIN;.*MPI_Sendrecv$' $metric)" 2000 2000
		expect_between "all $metric in $module" "$(total $module.erg $metric)" 2024 2024
	done
done
