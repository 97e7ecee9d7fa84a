#!/bin/bash
# clang-tidy finds nothing in any C file. Other versions have other checks.
# shellcheck source=tests/lib.sh
. "$DWELL_SOURCE/tests/lib.sh"
require_program clang-tidy-14

read -ra libraries < <(pkg-config --cflags libzstd libelf libdw libunwind-generic cmocka)
read -ra optional < <(sed -n 's/^TIDY_CPPFLAGS =//p' "$DWELL_BUILD/Makefile")
libraries+=("${optional[@]}" -iquote collector/runtime/api)
# The analyzer's default of 225,000 nodes a function would take most of CI's time.
libraries+=(-Xclang -analyzer-config -Xclang max-nodes=4000)

left_out=()
leave_out() {
	echo "not checked, as this machine lacks $1: $2"
	left_out+=(! -path "$2")
}
if folders=$(mpicc --showme:incdirs 2>/dev/null); then
	libraries+=(-isystem "${folders%% *}")
else
	leave_out 'Open MPI' tests/mpi/job.c
fi
grep -q 'define HAVE_JVMTI' "$DWELL_BUILD/config.h" || leave_out 'a JDK' '*/java/*'
grep -q 'define HAVE_OMPT' "$DWELL_BUILD/config.h" || leave_out libomp 'collector/runtime/trace/openmp*'

cd "$DWELL_SOURCE"
find collector gdbext viewer tests doc -name '*.c' "${left_out[@]}" -print0 |
	xargs -0 -P "$(nproc)" -I {} clang-tidy-14 --quiet {} -- -std=gnu11 -D_GNU_SOURCE -I. \
		-DDWELL_SYSCONFDIR='"/etc"' \
		-I"$DWELL_BUILD" -DDWELL_BINDIR='"/bin"' -DDWELL_PRIVATEDIR='"/lib"' "${libraries[@]}" \
		2> >(grep -v 'warnings\? generated' >&2)
