#!/bin/bash
# Every script passes shellcheck.
# shellcheck source=tests/lib.sh
. "$DWELL_SOURCE/tests/lib.sh"
require_program shellcheck

cd "$DWELL_SOURCE"
{
	echo bootstrap
	[[ ! -e .ci/run ]] || echo .ci/run
	find collector gdbext viewer tests doc \( -name '*.sh' -o -name '*.bash' \)
} | xargs shellcheck -x
