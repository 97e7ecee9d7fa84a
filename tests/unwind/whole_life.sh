#!/bin/bash
# Stacks are complete from the first instruction of the loader to the last of exit.
# shellcheck source=tests/unwind/lib.sh
. "$DWELL_SOURCE/tests/unwind/lib.sh"

build unwind_shapes
step --whole ./unwind_shapes to-the-end
expect_complete live 99.99
