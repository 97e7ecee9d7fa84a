#!/bin/bash
# The daemon's epochs: what is in them, their size, and every report of them.
# shellcheck source=tests/lib.sh
. "$DWELL_SOURCE/tests/lib.sh"
# shellcheck source=tests/kernel/daemon_lib.sh
. "$DWELL_SOURCE/tests/kernel/daemon_lib.sh"
build shares -O1
mv shares brief
build shares
build entropy
cp shares outsider
for name in dcpiprof dcpilist dcpicat dcpictl; do
	ln -s "$DWELL_BUILD/dwell" $name
done
export DCPIDB=db

start_daemon db -p 1
in_scope ./shares 400 >truth
./outsider 50 >/dev/null
in_scope ./entropy 50
dwell ctl db status >state
expect_text state "^Scope: +uid $uid$"
expect_text state '^Sampling: +every 1 ms on [0-9]+ CPUs, with stacks$'
dwell ctl db flush
dwell print -epoch_list db >report
expect_text report ' live'
expect_near fifty "$(folded_sum db ';main;work;fifty')" "$(said truth fifty)" 30
expect_measured 'time in the kernel' "$(folded_sum db ';main;draw;.*_\[k\]$')" 15e6 150e6
dwell print -processes db >report
expect_text report ' shares$'
expect_no_text report 'outsider|PID'
expect_between 'files open to others' "$(find db -perm /077 | wc -l)" 0 0
expect_error 'Permission denied' as_user dwell ctl db status

# Flushes add nothing of their own.
first=$(echo db/*.er)
size=$(stat -c %s "$first/data")
for _ in {1..20}; do
	./dcpictl flush
done
expect_between 'the size after idle flushes' "$(stat -c %s "$first/data")" "$size - 150" "$size + 150"

# A reader keeps the epoch as it opened it, while a flush replaces the file.
mkfifo commands
dwell print db <commands >session 2>&1 &
reader=$!
exec 3>commands
echo 'epoch_list' >&3
wait_until grep -q live session
in_scope ./shares 20 >/dev/null
dwell ctl db flush
echo 'processes' >&3
exec 3>&-
wait $reader
expect_text session ' shares$'
expect_no_text session damaged

# Short-lived processes share one row, and outlive their file.
second=$(dwell ctl db epoch)
[[ -f $second/data ]] || fail "$second is no epoch"
# shellcheck disable=SC2016
in_scope sh -c 'for i in $(seq 100); do ./brief 2; done' >/dev/null
dwell ctl db flush
rm brief
dwell ctl db flush
dwell ctl db flush
find /proc/$daemon/fd -type l -printf '%l\n' >open_files
expect_no_text open_files 'brief|shares'
stop_daemon db
expect_error 'no daemon is recording into db' dwell ctl db status
dwell export folded --filter 'PID == NAMEID("brief")' db >stacks
expect_text stacks ';main;work;fifty'
expect_measured 'time of short processes' "$(folded_sum db@latest ';main;work;')" 100e6 400e6
expect_between threads "$(quality db@latest Threads)" 1 6
expect_between 'links to libc' "$(stat -c %h "$second"/archives/libc.so*)" 3 3

# An event counts as many samples.
samples=$(quality db@latest-1 'Clock samples')
./dcpiprof -epoch latest-1 -i >report
expect_text report "^ *$samples .*<Total>"
expect_text report '/shares$'
./dcpiprof -epoch latest-1 -filter 'PID >= 0' >report
expect_text report "^ *$samples .*<Total>"
expect_text report ' fifty$'
./dcpiprof -epoch latest-1 -epoch latest >report
expect_text report ' draw |_\[k\]|kernel'
./dcpilist -epoch latest-1 work shares >report
expect_text report 'thirty\(milliseconds\)'
./dcpicat -epoch all >report
expect_text report 'Epoch: .* 2 in all'
expect_text report 'Image: .*/brief, build ID'
dwell print -epoch_list -header -overview -statistics -threads -functions -calltree -lines db >report 2>errors
expect_no_text errors .
expect_no_text report ' live( |$)|cut short'
expect_text report 'Ended: +a new epoch was asked for'
dwell export pprof -o profile.gz db
gzip -dc profile.gz >profile
expect_text profile fifty

# What it does not keep is refused, not counted as nothing.
expect_error 'have no times' dwell print -filters 'TSTAMP > 5' -functions db
expect_error 'have no times' dwell print -seconds db
expect_error 'have no times' dwell print -sample_select 1 -functions db
expect_error 'have no times' dwell export trace -o trace.json db
expect_error 'all CPUs' dwell print -cpus db
expect_error 'by name only' dwell print -filters 'PID == 1' -functions db
expect_error 'no epoch has a process of that name' dwell print -filters 'PID == NAMEID("x")' db

start_daemon flat -p 1 --stacks off -A off
in_scope ./shares 50 >/dev/null
stop_daemon flat
dwell export folded --inlines off flat >stacks
expect_text stacks '^fifty [0-9]+$'
expect_no_text stacks ';.*;'
[[ -z $(find flat -name 'shares*') ]] || fail '-A off made a copy'
