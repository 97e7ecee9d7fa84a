#!/bin/bash
# Keys and the mouse lead through the views, the selection follows, and there is a way back.
# shellcheck source=tests/lib.sh
. "$DWELL_SOURCE/tests/lib.sh"
# shellcheck source=tests/screens/lib.sh
. "$DWELL_SOURCE/tests/screens/lib.sh"

generate_example test.1.er
open_view functions:no-such-view:callers-callees
see '^ 1 Functions  2 Callers$'
see '^>3\.000  75\.00  3\.000  75\.00 .* kernel$'
see '^ 5 samples, 0 lost'

keys Down Enter
see '^>0\.500  14\.29 .* solve'
keys k Enter
see '^ 3\.500  87\.50 .* solve'
keys G Tab
see '^>0\.500  12\.50  0\.500  12\.50 .* load'
keys '[' '[' BSpace
see '^>0\.500  12\.50  3\.500  87\.50 .* solve'
keys ']'
see '^ 0\.500  14\.29 .* solve'
click 3 1
see '^>0\.  .* main'
click 40 5
see '^>.* kernel'

keys / '^l.*d$'
see '^>.* load'
keys x
see 'no match'
escape_to 'q quit'
keys / 'kern|main' Enter
see '^>.* kernel'
keys n
see '^>.* main'
keys N
see '^>.* kernel'
keys '?'
see 'search for a regular expression'
keys x v G Enter
see 'State: +complete'
keys : 'view nothing' Enter
see "there is no view 'nothing'"
keys '['
see '^>.* kernel'

generate test.1.er/_f1.er <<<'user 9000 newcomer'
keys r
see newcomer
see '^>.* kernel'
keys q
see '^status 0, modes kept'

generate long.er < <(echo 'random 2000 300' && echo "user 900 head$(printf '_%.0s' {1..60})tail")
open_view functions long.er
see 'head_+\.\._+tail$'
keys Right Right
see ' _+tail$'
keys Left Left NPage
unsee ' 2/[0-9]+$'
keys PPage
see '^>.* head'

echo 'rtabs header' >>.er.rc
open_terminal 'dwell view --tha long.er'
see '^ 1 Header$'
