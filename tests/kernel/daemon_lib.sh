# Sourced by what runs a daemon on this machine, after tests/lib.sh. The daemon samples only a uid
# that nothing else has.
# shellcheck shell=bash
require_perf_events
((EUID == 0)) || skip 'sampling another user takes root'
dwell doctor >checkup
grep -Eq 'kernel frames +yes' checkup || skip 'root may not profile the kernel here'
uid=$((1900000000 + $$))
chmod 755 .

in_scope() {
	setpriv --reuid=$uid --regid=$uid --clear-groups "$@"
}
in_scope true || skip 'this machine has no spare uid'

has_spoken() {
	grep -qs . "$1"
}

# start_daemon DATABASE [OPTION...]: sets $daemon. Its messages are in DATABASE.log.
start_daemon() {
	rm -f "$1.log"
	dwell daemon --db "$1" --uid $uid "${@:2}" 2>"$1.log" &
	daemon=$!
	end_with_test $daemon
	wait_until has_spoken "$1.log"
	! grep -Eq 'cannot load the BPF program|are denied' "$1.log" || skip "$(cat "$1.log")"
	expect_text "$1.log" "^Recording uid $uid into /"
}

# stop_daemon DATABASE
stop_daemon() {
	dwell ctl "$1" quit
	wait "$daemon"
}

# Prints its anonymous memory, in KiB.
daemon_memory() {
	awk '$1 == "RssAnon:" { print $2 }' "/proc/$daemon/status"
}
