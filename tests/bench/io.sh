#!/bin/bash
# What tracing adds to a write, beside gprofng. Start-up is measured apart and taken off.
# shellcheck source=tests/bench/added.sh
. "$DWELL_SOURCE/tests/bench/added.sh"
build io_calls

compare_added_cost 'a traced write' 'a tenth' -i 1000000 ./io_calls writes
