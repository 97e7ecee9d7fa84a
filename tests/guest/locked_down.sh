#!/bin/bash
# An ordinary user on Debian's kernel, with perf denied and Yama on, and then with each relaxed.
# shellcheck source=tests/lib.sh
. "$DWELL_SOURCE/tests/lib.sh"
# shellcheck source=tests/guest/lib.sh
. "$DWELL_SOURCE/tests/guest/lib.sh"
require_program gdb
gdb=${DWELL_TEST_GDB_MINIMAL:-$(command -v gdb)}
[[ $(ldd "$gdb") != *libpython* ]] || skip 'DWELL_TEST_GDB_MINIMAL does not name a GDB without Python'
build shares
build crowd
build nap
guest_add /opt shares crowd nap "$gdb"

cat >root/opt/attach <<'END'
#!/bin/sh
# attach EXPERIMENT: to a child of this shell, which is no descendant of Dwell.
rm -f ready go done stop log
crowd 2 1 1 300 &
target=$!
until [ -e ready ]; do sleep 0.1; done
dwell doctor $target
(dwell collect -p 10 -o "$1" -P $target 2>log; echo $? >>log) &
until grep -qsE '^(Creating|[0-9]+$)' log; do sleep 0.1; done
touch go stop
wait
cat log
exit "$(tail -n 1 log)"
END
chmod +x root/opt/attach

guest_run <<'END'
set_kernel() {
	echo "$2" >"/proc/sys/kernel/$1"
}
set_kernel perf_event_paranoid 3
set_kernel yama/ptrace_scope 1
user doctor 'dwell doctor'
user launch 'dwell collect -p 10 -o launch.er shares 600'
user refused 'attach refused.er'
user gdb "dwell gdb -batch -ex 'break work' -ex run -ex 'collector store experiment gdb.er' \
	-ex 'collector enable' -ex continue nap"

set_kernel yama/ptrace_scope 0
user ptrace 'attach ptrace.er'

set_kernel yama/ptrace_scope 1
set_kernel perf_event_paranoid 2
user perf_launch 'dwell collect -p 10 -o perf_launch.er shares 600'
user perf 'attach perf.er'

set_kernel perf_event_paranoid 3
set_kernel yama/ptrace_scope 2
user closed 'dwell collect -p 10 -o closed.er nap'
END
cd home

# expect_recording NAME ENGINE FUNCTION...: each has roughly the CPU time that it measured.
expect_recording() {
	local name=$1 engine=$2 function
	shift 2
	expect_status "$name" 0
	dwell print -header "$name.er" >header
	expect_text header "engine: +$engine"
	for function; do
		# While the host is busy an emulated CPU misses ticks, and its stalls count as CPU time.
		expect_measured "$name: $function" \
			"$(inclusive "$name.er" "$function") / $(said "$name.out" "$function")" 0.4 4
	done
}

expect_status doctor 0
expect_text doctor.out 'perf events +no: kernel.perf_event_paranoid is 3'
expect_text doctor.out 'tracing a running process +no: Yama'
expect_text doctor.out 'collect PROGRAM +ptrace'
expect_text doctor.out 'collect -P PID +none'
expect_text doctor.out 'in GDB +signal'

expect_recording launch ptrace fifty thirty twenty
expect_text launch.out '^Using the ptrace engine .*perf_event_paranoid is 3.*sysctl'

expect_status refused 1
expect_text refused.out 'cannot sample process [0-9]+ \(crowd\).*ptrace engine: Yama .*ptrace_scope is 1 \(start'
expect_text refused.out 'tracing +no: Yama'
[[ ! -e refused.er ]] || fail 'a refusal left an experiment'

expect_recording gdb signal compute
expect_near 'blocked time' "$(inclusive gdb.er rest sleep)" "$(said gdb.out rest)" 30

expect_recording ptrace ptrace busy late
expect_recording perf_launch perf fifty thirty twenty
expect_recording perf perf busy late

expect_recording closed signal compute
expect_text closed.out 'Yama lets only root trace'
