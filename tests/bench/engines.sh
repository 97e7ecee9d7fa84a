#!/bin/bash
# The ptrace engine and thread states: what they cost, and how well the times add up.
# shellcheck source=tests/bench/lib.sh
. "$DWELL_SOURCE/tests/bench/lib.sh"
for target in tree threads states short_waits; do
	build $target
done
mapfile -t engines < <(engines)

contend() {
	local profiler=(dwell collect --engine "$1" -o "$1.er")
	[[ $1 != alone ]] || profiler=()
	rm -rf "$1.er"
	timed "$1" "${profiler[@]}" "${workload[@]}"
}

unattributed() {
	calc %.2f "100 * $(inclusive "$1" '<Unattributed>') / $(total "$1")"
}

workload=(./tree 1000)
in_rotation contend alone "${engines[@]}"
heading 'A CPU-bound target at 1 ms' ''
for engine in "${engines[@]}"; do
	row "$engine: wall time" '' "$(ratio_with_spread "$engine" alone "$WALL")" \
		"$([[ $engine != ptrace ]] || echo x1.06)"
	row "$engine: samples per CPU second" '' \
		"$(calc %.0f "$(quality "$engine.er" 'Clock samples') * 1e9 / $(total "$engine.er")")"
	row "$engine: <Unattributed>" '' "$(unattributed "$engine.er")%" 3%
done

heading 'Thread states' ''
for engine in "${engines[@]}"; do
	rm -rf ./*.er
	dwell collect -O log --engine "$engine" -o brief.er ./threads 500 4 2 >out
	row "$engine: <Unattributed>, 500 threads of 4 ms" '' "$(unattributed brief.er)%" \
		"$([[ $engine != perf ]] || echo 3%)"
	dwell collect -O log --engine "$engine" -o states.er ./states >out
	row "$engine: total against elapsed thread time" '' \
		"$(calc %.1f "100 * $(total states.er total) / $(said out total)")%" '97% to 103%'
	dwell collect -O log --engine "$engine" -o waits.er ./short_waits 1000 2500 >out
	often=$(inclusive waits.er often sleep) seldom=$(inclusive waits.er seldom sleep)
	row "$engine: 2 ms waits beside 1,000 idle threads" '' \
		"$(calc %.1f "100 * $often / ($often + $seldom)")/$(calc %.1f "100 * $seldom / ($often + $seldom)")" 70/30
done

# agent_load ENGINE IDLE_THREADS: percent of a core, once the threads have started.
agent_load() {
	local agent before
	rm -rf load.er
	dwell collect -O log --engine "$1" -o load.er ./short_waits "$2" 2500 >/dev/null &
	agent=$!
	sleep 1.5
	before=$(cat /proc/$agent/task/*/schedstat | awk '{ sum += $1 } END { printf "%.0f", sum }')
	sleep 3
	cat /proc/$agent/task/*/schedstat | awk -v before="$before" '{ sum += $1 } END { printf "%.2f", (sum - before) / 3e7 }'
	wait $agent
}

heading "The agent's share of a core, during those waits" ''
for engine in "${engines[@]}"; do
	without=$(agent_load "$engine" 0) with=$(agent_load "$engine" 1000)
	row "$engine: without idle threads" '' "$without%"
	row "$engine: added by 1,000 idle threads" '' "$(calc %.2f "$with - $without")%" 3%
done

printf 'all: %s\n%%.job:\n\t@/bin/true\n' "$(echo {1..2000}.job)" >Makefile
workload=(make -s -j "$(nproc)")
rm -f ./*.times
in_rotation contend alone "${engines[@]}"
heading "make -j with 2,000 short processes" ''
for engine in "${engines[@]}"; do
	row "$engine: added ms per process" '' "$(paired "$engine" alone "$WALL" '(it - base) / 2' | with_spread %.2f)"
done
