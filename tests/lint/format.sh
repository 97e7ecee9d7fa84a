#!/bin/bash
# Every C and C++ file is laid out as .clang-format says. Other versions lay code out differently.
# shellcheck source=tests/lib.sh
. "$DWELL_SOURCE/tests/lib.sh"
require_program clang-format-14

cd "$DWELL_SOURCE"
find collector gdbext viewer tests doc \( -name '*.[ch]' -o -name '*.cc' \) \
	-exec clang-format-14 --dry-run --Werror {} +
