#!/bin/bash
# The program keeps its own timers, handlers, masks and stacks, and is sampled through them all.
# shellcheck source=tests/lib.sh
. "$DWELL_SOURCE/tests/lib.sh"
# shellcheck source=tests/signal/lib.sh
. "$DWELL_SOURCE/tests/signal/lib.sh"
build guest

record signals
expect_spun signals with_own_timer '^_start;.*'
expect_spun signals behind_full_mask ';start_thread'
dwell print -header signals.er >header
expect_text header 'delivered [0-9]+ samples per second'

record stacks
expect_spun stacks on_small_stack ';start_thread'
expect_spun stacks below_deep_stack '^_start;.*;main;.*descend'
expect_spun stacks on_alternate_stack '^_start;.*;main;.*on_user_signal'

record deaf
expect_text deaf.err 'thread [0-9]+ \(guest\) blocks SIGURG'
expect_near '<Unattributed>' "$(inclusive deaf.er '<Unattributed>')" 1e9 10

build crowd
touch go stop
dwell collect --engine=signal -o brief.er ./crowd 0 0 600 0.3 >/dev/null 2>err
expect_text err '[0-9]+ threads ended without a sample'

build guest -static -w 2>/dev/null
expect_error 'statically linked' dwell collect --engine=signal -o static.er ./guest executed
[[ ! -e static.er ]] || fail 'a refused run left an experiment'
dwell collect --engine=signal -o script.er sh -c './guest deaf; true' >/dev/null 2>err
expect_text err 'guest \(process [0-9]+\) is statically linked'
