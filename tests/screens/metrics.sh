#!/bin/bash
# The key m switches the metric in either view, and the choice survives a reload. For a program
# that mostly waited, it offers the metric that shows where.
# shellcheck source=tests/lib.sh
. "$DWELL_SOURCE/tests/lib.sh"
# shellcheck source=tests/screens/lib.sh
. "$DWELL_SOURCE/tests/screens/lib.sh"

generate_example test.1.er
open_terminal 'dwell view'
see 'm metric'
keys m
see '^>4\.000 +totalcpu +Total CPU Time'
keys Down Down Enter
see '^>0\.500 100\.00 +0\.500 100\.00 +load'
expect_text screen 'Excl\. System'
expect_no_text screen kernel

rm -r test.1.er
generate test.1.er <<<$'system 700 main,load\nuser 100 main,load'
keys r
see '^>0\.700 100\.00 +0\.700 100\.00 +load'

keys Enter m Up Enter
see 'Attr\. User'
see '^>0\.100 100\.00 +\*load'
keys m q
see 're-centre'
keys q
see 'status 0, modes kept'

generate idle.er <<<$'user 100 main,work\nsleep 900 main,nap'
open_terminal 'dwell view idle.er'
see 'mostly waited.*press m'
keys m Enter
see '^>0\.900 +90\.00 +0\.900 +90\.00 +nap'
