# Drives `dwell view` through a tmux server of the test's own.
# shellcheck shell=bash
# shellcheck source=tests/print/lib.sh
. "$DWELL_SOURCE/tests/print/lib.sh"
require_program tmux
unset TMUX NO_COLOR LINES COLUMNS

in_tmux() {
	tmux -u -f /dev/null -S tmux.socket "$@"
}

# open_terminal COMMAND: run it at 80x24, or the last size, and then show its status and whether the modes survived.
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

# open_view VIEW [ARGUMENT...]: dwell view, with that one tab.
open_view() {
	echo "tabs $1" >.er.rc
	open_terminal "dwell view ${*:2}"
}

# resize COLUMNS LINES
resize() {
	in_tmux resize-window -x "$1" -y "$2"
}

# click COLUMN LINE, counted from 1.
click() {
	local button
	if [[ $(in_tmux display -p '#{mouse_sgr_flag}') == 1 ]]; then
		keys -l "$(printf '\033[<0;%d;%dM\033[<0;%d;%dm' "$1" "$2" "$1" "$2")"
		return
	fi
	for button in 20 23; do
		keys -H 1b 5b 4d $button "$(printf %x $(($1 + 32)))" "$(printf %x $(($2 + 32)))"
	done
}

# A key that follows Esc at once would be read as part of it.
escape_to() {
	keys Escape
	see "$1"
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
	(wait_until screen_has "$1") || fail "$(cat screen)"
}

screen_lacks() {
	! screen_has "$1"
}

unsee() {
	wait_until screen_lacks "$1"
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
