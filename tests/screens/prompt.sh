#!/bin/bash
# The prompt of dwell print edits, completes and remembers, and Ctrl-C cancels only the command.
# shellcheck source=tests/lib.sh
. "$DWELL_SOURCE/tests/lib.sh"
# shellcheck source=tests/screens/lib.sh
. "$DWELL_SOURCE/tests/screens/lib.sh"

generate_example test.1.er
open_terminal 'dwell print'
see '^3\.000 .* kernel$'
see '^\(er_print\)$'

keys C-l 'imit 2' C-a l Enter callt Tab
see '^\(er_print\) calltree$'
keys Enter
see '\+-main$'
keys C-l 'fsingle ker' Tab
see '^\(er_print\) fsingle kernel$'
keys C-c
see '^\(er_print\)$'
keys hedaer Enter
see 'did you mean header\?'

# The script cannot end by itself while this shell holds the pipe open.
mkfifo slow
exec 3<>slow
keys C-l 'script slow' Enter
echo version >&3
see '^dwell print [0-9]'
keys C-c
see '\^C'
echo functions >&3
see 'script: cancelled'
keys C-l limit Enter
see '^Print limit is 2$'
keys C-d
see '^status 0, modes kept$'

open_terminal 'dwell print -'
see '^\(er_print\)$'
keys Up Up
see '^\(er_print\) script slow$'
keys C-u quit Enter
see '^status 0, modes kept$'
