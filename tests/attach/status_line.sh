#!/bin/bash
# On a terminal one line shows the progress, and Ctrl-C replaces it with the summary.
# shellcheck source=tests/lib.sh
. "$DWELL_SOURCE/tests/lib.sh"
# shellcheck source=tests/attach/lib.sh
. "$DWELL_SOURCE/tests/attach/lib.sh"
require_attach
require_program tmux
build crowd
start_target ./crowd 2 0 0 0

terminal() {
	tmux -S "$scratch/tmux" -f /dev/null "$@"
}

shows() {
	terminal capture-pane -p >screen && grep -Eq -- "$1" screen
}

terminal new-session -d -x 100 -y 12 "trap : INT; trap '' TSTP; dwell collect -P $target -t 600; echo status \$?; sleep 600"
end_with_test "$(terminal display -p '#{pid}')"
wait_until shows '^Recording [1-9][0-9.]* of 600 s: [0-9]+ samples?, 3 threads, [0-9.]+ MB; Ctrl-C ends$'
expect_between 'status lines' "$(grep -c ^Recording screen)" 1 1
terminal send-keys C-z
wait_until shows '^Not suspended'
terminal send-keys C-c
wait_until shows '^status 0'
expect_text screen '^Recorded test\.1\.er'
expect_no_text screen 'Recording [0-9]'
