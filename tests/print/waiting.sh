#!/bin/bash
# Time spent waiting stays out of reports of CPU time, which say when there was mostly waiting.
# shellcheck source=tests/lib.sh
. "$DWELL_SOURCE/tests/lib.sh"
# shellcheck source=tests/print/lib.sh
. "$DWELL_SOURCE/tests/print/lib.sh"

generate idle.er <<<$'user 100 main,work\nsleep 900 main,nap'
dwell print -functions -callers-callees -calltree idle.er >report
expect_no_text report nap
expect_text report '^The program mostly waited: 0\.100 s of CPU in 1\.000 s'
expect_text report 'dwell print -metrics total idle\.er$'

dwell print -metrics total idle.er >report
expect_text report '^0\.900 +90\.00 +0\.900 +90\.00 +nap$'
expect_no_text report 'mostly waited'

# A parent that waits for a busy child is not a program that waits.
generate parent.er <<<'sleep 1000 main,wait'
generate child.er <<<'user 900 main,work'
dwell print parent.er child.er >report
expect_no_text report 'mostly waited'
