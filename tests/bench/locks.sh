#!/bin/bash
# What tracing adds to a lock that is free, beside gprofng. Start-up is measured apart and taken off.
# shellcheck source=tests/bench/added.sh
. "$DWELL_SOURCE/tests/bench/added.sh"
build waits

compare_added_cost 'an uncontended lock and unlock' 'a fifth' -s 20000000 ./waits free
