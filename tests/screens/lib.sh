# Drives `dwell view` through a tmux server of the test's own.
# shellcheck shell=bash
# shellcheck source=tests/print/lib.sh
. "$DWELL_SOURCE/tests/print/lib.sh"
require_program tmux
unset TMUX NO_COLOR LINES COLUMNS

in_tmux() {
	tmux -u -f /dev/null -S tmux.socket "$@"
}

# open_terminal COMMAND: run it at 80x24, and then show its status and whether the modes survived.
open_terminal() {
	cat >session.sh <<-END
		modes=\$(stty -g)
		trap : INT
		$1
		echo "status \$?, modes \$([ "\$modes" = "\$(stty -g)" ] && echo kept)"
		read -r _
	END
	if [[ ! -S tmux.socket ]]; then
		in_tmux new-session -d -x 80 -y 24 cat \; set status off
		end_with_test "$(in_tmux display -p '#{pid}')"
	fi
	in_tmux respawn-pane -k sh session.sh
}

keys() {
	in_tmux send-keys "$@"
}

screen_has() {
	in_tmux capture-pane -p >screen
	grep -Eq -- "$1" screen
}

# see REGEX: wait for it on the screen.
see() {
	wait_until screen_has "$1"
}

screen_is_expected() {
	in_tmux capture-pane -p | cat -s >screen
	cmp -s screen.expected screen
}

# expect_screen < TEXT: wait for exactly that, with runs of empty lines as one.
expect_screen() {
	cat >screen.expected
	(wait_until screen_is_expected) || fail "$(diff -u screen.expected screen)"
}
