#!/bin/bash
# What the daemon costs the programs that it samples, and its own CPU time and memory.
# shellcheck source=tests/bench/lib.sh
. "$DWELL_SOURCE/tests/bench/lib.sh"
require_program perf
require_program sqlite3
# shellcheck source=tests/kernel/daemon_lib.sh
. "$DWELL_SOURCE/tests/kernel/daemon_lib.sh"

# Both profilers sample one cgroup, which is the benchmark's own.
cgroup=$(findmnt -n -f -t cgroup2 -o TARGET)/dwell-bench.$$
if [[ $cgroup == /dwell-* ]] || ! mkdir "$cgroup"; then
	skip 'cannot make a cgroup'
fi
trap 'clean_up; rmdir "$cgroup"' EXIT
# shellcheck disable=SC2016
IN_CGROUP=(sh -c 'echo $$ >"$0/cgroup.procs" && exec "$@"' "$cgroup")

start() {
	rm -rf db db.log
	dwell daemon --db db --cgroup "$cgroup" "$@" 2>db.log &
	daemon=$!
	end_with_test $daemon
	wait_until has_spoken db.log
	expect_text db.log '^Recording'
}

start_perf() {
	rm -f perf.data control answer
	mkfifo control answer
	perf record -q --no-buildid-cache -a -e cpu-clock -c 192000 -G "${cgroup##*/}" "$@" \
		--control fifo:control,answer -o perf.data &
	daemon=$!
	end_with_test $daemon
	echo ping >control
	read -r _ <answer
}

# In seconds, of the profiler itself.
own_time() {
	awk '{ sum += $1 } END { printf "%.6f", sum / 1e9 }' /proc/$daemon/task/*/schedstat
}

peak_memory() {
	awk '$1 == "VmHWM:" { printf "%.1f", $2 / 1024 }' /proc/$daemon/status
}

run() {
	local before
	case $1 in
	default) start ;;
	flat) start -p 192u --stacks off ;;
	stacks) start -p 192u ;;
	perf_flat) start_perf ;;
	perf_stacks) start_perf --call-graph dwarf ;;
	esac
	[[ $1 == bare ]] || before=$(own_time)
	timed "$1" "${IN_CGROUP[@]}" sqlite3 :memory: '.read query.sql'
	[[ $1 != bare ]] || return 0
	[[ $1 == perf* ]] || dwell ctl db flush
	echo "$(calc %.4f "100 * ($(own_time) - $before) / $(tail -n 1 "$1.times" | cut -d ' ' -f $CPU)")" \
		"$(peak_memory)" >>"$1_own.times"
	kill -TERM $daemon
	wait $daemon || [[ $1 == perf* ]]
	du -sb "$([[ $1 == perf* ]] && echo perf.data || echo db/*.er/data)" | cut -f 1 >>"$1_size.times"
}
in_rotation run bare default flat stacks perf_flat perf_stacks

heading 'The daemon, on sqlite3'
row 'wall time, 100 Hz with stacks' '' "$(ratio_with_spread default bare $WALL)" 'under x1.005'
row '  own CPU time, % of the load' '' "$(calc %.2f "$(median default_own 1)")" 'under 0.5'
row '  peak memory, MB' '' "$(median default_own 2)" 'under 100'
for name in flat stacks; do
	row "wall time, 5,200 Hz $([[ $name == flat ]] && echo without || echo with) stacks" \
		"$(ratio_with_spread perf_$name bare $WALL)" "$(ratio_with_spread $name bare $WALL)"
	row '  own CPU time, % of the load' "$(calc %.2f "$(median perf_${name}_own 1)")" \
		"$(calc %.2f "$(median ${name}_own 1)")"
	row '  data, KB' "$(calc %.0f "$(median perf_${name}_size 1) / 1024")" \
		"$(calc %.0f "$(median ${name}_size 1) / 1024")"
done

# shellcheck disable=SC2016
SHORT=(sh -c 'i=0; while [ $((i += 1)) -le 5000 ]; do /bin/true; done')
start
before=$(own_time)
for round in 1 2 3; do
	timed short "${IN_CGROUP[@]}" "${SHORT[@]}"
	memory[round]=$(calc %.1f "$(daemon_memory) / 1024")
done
heading 'The daemon, on short processes' ''
row 'heap after 5,000, 10,000 and 15,000, MB' '' "${memory[*]}" flat
row 'peak memory, MB' '' "$(peak_memory)" 'under 100'
row 'own CPU time for each process, us' '' "$(calc %.1f "($(own_time) - $before) * 1e6 / 15000")"
row "  a process's own, us" '' "$(calc %.0f "$(median short $CPU) * 1e6 / 5000")"
stop_daemon db
