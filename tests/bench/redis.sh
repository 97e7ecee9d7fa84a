#!/bin/bash
# What a client of redis-server notices while a profiler is attached to it, at 1 ms.
# shellcheck source=tests/bench/lib.sh
. "$DWELL_SOURCE/tests/bench/lib.sh"
# shellcheck source=tests/attach/lib.sh
. "$DWELL_SOURCE/tests/attach/lib.sh"
require_program redis-server
require_program redis-benchmark
require_program perf
require_attach
require_perf_events
REQUESTS=${REQUESTS:-200000}
THROUGHPUT=1 MEDIAN=2 TAIL=3

# The port is ours only once our own server says that it listens there.
is_settled() {
	grep -q 'Ready to accept' server.log || has_ended "$target"
}

start_server() {
	local try
	for try in {1..20}; do
		port=$((20000 + RANDOM % 10000))
		: >server.log
		redis-server --bind 127.0.0.1 --port $port --save '' --dir . >server.log &
		target=$!
		end_with_test $target
		wait_until is_settled
		has_ended $target || return 0
	done
	fail "redis-server did not start in $try tries: $(cat server.log)"
}

# load NAME: add one round to NAME.times.
load() {
	redis-benchmark -h 127.0.0.1 -p "$port" -n "$REQUESTS" -r 100000 -t set --csv |
		awk -F '"' '$2 == "SET" { print $4, $10, $14 }' >>"$1.times"
}

contend() {
	case $1 in
	alone) load alone ;;
	peer)
		rm -f perf.data
		"${PERF_RECORD[@]}" -p "$target" &
		agent=$!
		end_with_test $agent
		wait_until test -s perf.data
		load peer
		kill -TERM $agent
		wait $agent 2>/dev/null || true
		;;
	*)
		rm -rf "$1.er"
		start_agent dwell collect --engine "$1" -o "$1.er" -P "$target"
		load "$1"
		end_agent INT
		;;
	esac
}

start_server
load warm-up
in_rotation contend alone peer "${ENGINES[@]}"
kill "$target"
wait "$target"

# line TITLE NAME [COMPLETE UNATTRIBUTED]
line() {
	printf '  %-22s %10.0f %22s %8.3f %8.3f %10s %14s\n' "$1" "$(median "$2" $THROUGHPUT)" \
		"$(ratio_with_spread "$2" alone $THROUGHPUT)" "$(median "$2" $MEDIAN)" \
		"$(median "$2" $TAIL)" "${3:-}" "${4:-}"
}

printf '\n%-24s %10s %22s %8s %8s %10s %14s\n' 'redis-server, SET' requests/s ratio 'p50 ms' 'p99 ms' \
	'stacks ok' '<Unattributed>'
line alone alone
line 'perf record -p' peer "$(perf_complete_stacks)%"
for engine in "${ENGINES[@]}"; do
	line "Dwell, $engine engine" "$engine" "$(complete_stacks "$engine.er")%" \
		"$(calc %.1f "100 * $(inclusive "$engine.er" '<Unattributed>') / $(total "$engine.er")")%"
done
