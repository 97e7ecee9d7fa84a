#!/bin/bash
# Every instruction of every kind of frame unwinds to the true chain, however it was compiled.
# shellcheck source=tests/unwind/lib.sh
. "$DWELL_SOURCE/tests/unwind/lib.sh"

step_shapes -O2 -Wl,-z,lazy
step_shapes -O0 -fno-omit-frame-pointer -Wl,-z,now
step_shapes -O2 -fno-omit-frame-pointer -fcf-protection -fstack-clash-protection -Wl,-z,now -s
if command -v clang >/dev/null; then
	CC=clang step_shapes -O2 -Wl,-z,now
	CC=clang step_shapes -O0 -fno-omit-frame-pointer -Wl,-z,now
fi
