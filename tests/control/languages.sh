#!/bin/bash
# The headers serve C89, C++ and both forms of Fortran.
# shellcheck source=tests/lib.sh
. "$DWELL_SOURCE/tests/lib.sh"
# shellcheck source=tests/control/lib.sh
. "$DWELL_SOURCE/tests/control/lib.sh"
require_perf_events
require_program g++
require_program gfortran
flags=(-Wall -Wextra -Werror -I"$DWELL_SOURCE/collector/runtime/api" -I"$DWELL_BUILD")
library=$DWELL_BUILD/libcollectorAPI.a

echo '#include <collectorAPI.h>
int main(void) { collector_sample("labelled"); collector_pause(); return 0; }' | tee old.c >new.cc
printf '      %s\n' 'program main' 'include "libfcollector.h"' 'character(len=40) :: label' \
	'label = "labelled"' 'call collector_pause()' 'call collector_resume()' \
	'call collector_sample(label)' 'call collector_terminate_expt()' end | tee fixed.f >free.f90
cc -std=c89 -pedantic "${flags[@]}" -o old old.c "$library"
g++ "${flags[@]}" -o new new.cc "$library"
gfortran "${flags[@]}" -o fixed fixed.f "$library"
gfortran -std=f2008 "${flags[@]}" -o free free.f90 "$library"

for program in old new fixed free; do
	./$program
	dwell collect -o $program.er ./$program 2>messages
	expect_between "labels of $program" "$(points $program.er 'Label.* labelled$')" 1 1
done
