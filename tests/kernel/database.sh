#!/bin/bash
# The daemon's database: one daemon, SIGKILL, rotation, retention, and trouble with the folder.
# shellcheck source=tests/lib.sh
. "$DWELL_SOURCE/tests/lib.sh"

ln -s "$DWELL_BUILD/dwell" dcpid
ln -s "$DWELL_BUILD/dwell" dcpictl
unset DCPIDB
# Each names a scope that does not exist, so that none could start.
refused() {
	expect_error "$1" dwell daemon --cgroup "$PWD/nothing" "${@:2}"
	[[ ! -e db ]] || fail "a database was made by: ${*:2}"
}
refused 'give the database'
refused 'is no cgroup' --db db
refused 'exclude each other' --db db --uid 1900000000
refused "no user 'no such'" --db db --uid 'no such'
refused "\-\-flush: invalid time '0.5'" --db db --flush 0.5
refused "\-\-rotate: invalid time '1y'" --db db --rotate=1y
refused "invalid size '0'" --db db --max-size 0
refused 'use on or off' --db db --stacks maybe
refused 'nothing to record' --db db -p off
refused "unexpected argument 'more'" db more
refused '\-\-frob is no option' --frob
expect_error 'is no cgroup' ./dcpid -cgroup "$PWD/nothing" -epoch -flush 30 -event cycles db
expect_error 'Usage: dcpictl' ./dcpictl flush
expect_error 'no daemon is recording into db' ./dcpictl -db db flush
expect_error 'no daemon is recording into db' dwell ctl db quit

# shellcheck source=tests/kernel/daemon_lib.sh
. "$DWELL_SOURCE/tests/kernel/daemon_lib.sh"
build shares

start_daemon db -p 1
expect_error 'another daemon is recording into /.*/db' dwell daemon --uid $uid db
expect_error "not 'pause'" dwell ctl db pause
mkdir -m 755 shared
touch shared/file
expect_error 'holds other files and is open' dwell daemon --uid $uid shared
expect_between 'the mode of a refused folder' "$(stat -c %a shared)" 755 755
expect_error 'is not a folder' dwell daemon --uid $uid shares
install -d -m 700 -o $uid theirs
expect_error "belongs to uid $uid" dwell daemon --uid $uid theirs

# What was flushed outlives SIGKILL, and nothing is in the next daemon's way.
in_scope ./shares 50 >/dev/null
dwell ctl db flush
flushed=$(inclusive db work)
expect_measured 'flushed time' "$flushed" 15e6 150e6
kill -KILL $daemon
wait $daemon 2>/dev/null || true
expect_error 'no daemon is recording' dwell ctl db status
chmod 755 db
start_daemon db -p 1 --rotate 1s --flush 1s
expect_between 'the mode of the database' "$(stat -c %a db)" 700 700
has_rotated() {
	dwell print -header all db 2>/dev/null >report && grep -q 'Ended: *its time was up' report
}
wait_until has_rotated
expect_text report 'State: .*(cut short|incomplete)'
expect_between 'time after the restart' "$(inclusive db work 2>/dev/null)" "$flushed" "$flushed"
kill -TERM $daemon
wait $daemon
dwell print -header db@latest >report
expect_text report 'Ended: +a signal ended the daemon'

# Retention takes the oldest of its own, and their copies of programs with them.
last=db/$(dwell print -epoch_list db@latest | grep -Eo '^[0-9-]+').er
cp -r "$last" db/200001010000.er
cp -r "$last" outside.er
ln -s ../outside.er db/200001010001.er
echo mine >db/notes
rm "$last/expendable"
start_daemon db -p 1 --max-size 100K
[[ -z $(find db -name 'libc*') ]] || fail 'the copies of a removed epoch are left'
oldest=$(dwell ctl db epoch)
for _ in {1..8}; do
	previous=${newest:-}
	newest=$(dwell ctl db epoch)
done
[[ ! -e $oldest && -e $previous && -e $newest ]] || fail "the wrong epochs are left: $(ls db)"
dwell print -epoch_list db@latest >report
expect_text report ' live'
for kept in db/200001010000.er/data db/200001010001.er/data db/notes "$last/data"; do
	[[ -f $kept ]] || fail "$kept was removed"
done
in_scope ./shares 30 >/dev/null
dwell ctl db flush
expect_text db.log 'warning: .* is not archived: .*half of --max-size'

# A flush that fails loses nothing, and an open epoch that is removed comes back.
flushed=$(inclusive db@latest work)
rm "$newest/data"
mkdir "$newest/data"
expect_error 'cannot write .*: Is a directory' dwell ctl db flush
dwell ctl db status >state
expect_text state '^Trouble: +cannot write'
rm -r "$newest"
dwell ctl db flush
expect_between 'time after a failed flush' "$(inclusive db@latest work)" "$flushed" "$flushed"

mv db moved
expect_error 'was removed or moved' dwell ctl moved flush
! wait $daemon || fail 'the daemon took no notice'
