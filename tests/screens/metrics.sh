#!/bin/bash
# The choosers for metrics, the order and load objects; their choices survive a reload.
# shellcheck source=tests/lib.sh
. "$DWELL_SOURCE/tests/lib.sh"
# shellcheck source=tests/screens/lib.sh
. "$DWELL_SOURCE/tests/screens/lib.sh"

generate_example test.1.er
open_view functions
see 'q quit'
keys s Enter g Down
see '^>.* main'
keys s Enter S g Down
see '^>.* solve'

keys m
see '>\[ei\] Total CPU Time +4\.000 s  totalcpu'
keys Down e
see '>\[e \] User CPU Time'
keys Down Enter
see '^.0\.500 100\.00 +0\.500 100\.00 .* load'
expect_text screen 'Excl\. System'
expect_no_text screen kernel

rm -r test.1.er
generate test.1.er <<<$'system 700 main,load\nuser 100 main,load'
keys r
see '^.0\.700 100\.00 +0\.700 100\.00 .* load'

keys o
see '>\[show\] demo'
keys Space
see '>\[hide\] demo'
escape_to '0\.700 100\.00 .* <demo>'
keys q
see 'status 0, modes kept'

generate idle.er <<<$'user 100 main,work\nsleep 900 main,nap'
open_view functions idle.er
see 'mostly waited.*press m'
keys m Enter
see '^.0\.900 +90\.00 +0\.900 +90\.00 .* nap'
