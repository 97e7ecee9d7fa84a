#!/bin/bash
# A program without ThreadSanitizer runs under Helgrind.
# shellcheck source=tests/races/lib.sh
. "$DWELL_SOURCE/tests/races/lib.sh"
require_program valgrind
build_racer plain gcc
check_detector plain
[[ $(ls plain-two.er) == $'archives\ndata' ]] || fail "left behind: $(ls plain-two.er)"

mkdir 'odd <&é'
cp plain 'odd <&é/'
record odd.er './odd <&é/plain' global
expect_races odd.er 1
expect_text list "counter +read +$(at peek)"

expect_error '-H: .*Helgrind has to run it' dwell collect -r race -H on ./plain
DWELL_VALGRIND=/nowhere expect_error 'needs valgrind' dwell collect -r race ./plain
status=0
dwell collect -r all -o failing.er sh -c 'exit 7' 2>log || status=$?
expect_between 'the exit status' $status 7 7
expect_text log 'for deadlocks, record it again'
[[ ! -e test.1.er ]] || fail 'a refused run left an experiment'
