#!/bin/bash
# Many ranks on hosts whose clocks disagree: one timeline, a matrix in blocks, and the screens.
# shellcheck source=tests/lib.sh
. "$DWELL_SOURCE/tests/lib.sh"
# shellcheck source=tests/mpi/lib.sh
. "$DWELL_SOURCE/tests/mpi/lib.sh"
# shellcheck source=tests/screens/lib.sh
. "$DWELL_SOURCE/tests/screens/lib.sh"
generate_job big 64 10
generate_job small 4 10

dwell print -filters 'MPICALL == MPI_Barrier && TSTAMP > 1999500000 && TSTAMP <= 2001500000' \
	-printmode , -mpi_functions big.erg >report
expect_text report '^"?0\.064[0-9]*"?,"?64"?,.*MPI_Barrier'
dwell print -metrics e.totalcpu -ranks -mpi_matrix -limit 2 -mpi_pairs -mpi_rank_bytes big.erg >report
expect_text report 'corrected by up to 15\.000000 s, and agree within 0\.001000 s'
expect_text report 'Imbalance of Total CPU Time: 1\.02 times the mean in rank 0, 0\.98 in rank 63'
expect_text report '^62-63 +640 +0 .* 630$'
expect_text report '^ *640 +10 +63 +0 +Rank 63 to rank 0'
expect_text report ' 640 +0 +############ +\+-Rank 63'
dwell print -metrics e.totalcpu -ranks small.erg >report
expect_no_text report corrected

open_view mpi_functions small.erg
see 'MPI functions sorted by time'
keys s
see 'sorted by bytes'
keys K
see 'Ranks sorted by MPI time'
keys M Down Right Right
see 'From 1 to 2: 20 bytes'
keys s
see 'From 1 to 2: 10 messages'
keys P
see 'Rank 3 to rank 0'
open_view mpi_matrix big.erg
see 'Bytes sent'
keys End
see 'From 62-63 to 0-1: 640 bytes'
open_view ranks:timeline small.erg
see 'Imbalance of'
keys 2
see 'Rank 3: demo'
