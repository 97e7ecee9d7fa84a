#!/bin/bash
# The screen survives any size, locale and ending, and without one the report is printed.
# shellcheck source=tests/lib.sh
. "$DWELL_SOURCE/tests/lib.sh"
# shellcheck source=tests/screens/lib.sh
. "$DWELL_SOURCE/tests/screens/lib.sh"

generate test.1.er <<<$'user 2 main,gr\xc3\xb6\xc3\x9fe\nuser 1 main,bell\a\033[2J'

echo 'tabs functions:callers-callees' >.er.rc
start_viewer() {
	open_terminal "$1 sh -c 'echo \$\$ >pid; exec dwell view'"
	see 'q quit'
}

switches() {
	grep voluntary "/proc/$(cat pid)/status"
}

is_idle() {
	local before
	before=$(switches)
	sleep 0.2
	[[ $before == "$(switches)" ]]
}

has_colour() {
	in_tmux capture-pane -e -p >coloured
	grep -aEq $'\033\\[3([0-7]m|8;5)' coloured
}

start_viewer LC_ALL=xx_XX.UTF-8
see ' gr\?\?e$'
see ' bell\\x07\\x1b\[2J$'
has_colour || fail "no colours"
for size in 1x1 2x3 30x5 7x11 200x50; do
	resize "${size%x*}" "${size#*x}"
	keys Enter j NPage / a Enter '?' x s Enter Tab l
	wait_until is_idle
done
resize 80 24
see '^ \? help'

wait_until is_idle
kill -TERM "$(cat pid)"
see 'status 143, modes kept'
[[ $(in_tmux display -p '#{alternate_on}#{cursor_flag}#{mouse_any_flag}') == 010 ]] ||
	fail "the screen is not restored"

start_viewer 'NO_COLOR=1 LC_ALL=C.UTF-8'
! has_colour || fail "colours despite NO_COLOR"
if [[ $(LC_ALL=C.UTF-8 locale charmap) == UTF-8 ]]; then
	see $' gr\xc3\xb6\xc3\x9fe$'
fi
keys C-c
see 'status 0, modes kept'

start_viewer TERM=xterm
has_colour || fail "no colours among 8"
expect_no_text coloured '38;5'

# Ctrl-Z gives the terminal back, and fg takes it again.
open_terminal 'PS1=shell: bash --norc -i'
see ^shell:
keys 'dwell view' Enter
see 'q quit'
keys C-z
see Stopped
[[ $(in_tmux display -p '#{alternate_on}#{mouse_any_flag}') == 00 ]] || fail "not restored by Ctrl-Z"
keys fg Enter
see 'q quit'
keys G
see '^>.* main'
keys q
unsee 'q quit'

for setting in TERM=dumb TERM=no-such-terminal '-u TERM'; do
	open_terminal "env $setting dwell view && echo '$setting'"
	see "^$setting"
	see 'status 0, modes kept'
	see '^Functions sorted by metric'
done
[[ $(dwell view </dev/null) == "$(dwell print </dev/null)" ]] ||
	fail "no text report without a terminal"
expect_error '^dwell view: .*missing.er' dwell view missing.er

# A connection that goes away ends the viewer, even one that ignores the signal.
start_viewer "trap '' HUP;"
viewer=$(cat pid)
end_with_test "$viewer"
in_tmux respawn-pane -k cat
has_ended() {
	! grep -qs '^State:.[^Z]' "/proc/$viewer/status"
}
wait_until has_ended
