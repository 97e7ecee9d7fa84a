#!/bin/bash
# How many stacks reach the outermost frame, on the distribution's own programs and on deep ones.
# shellcheck source=tests/bench/lib.sh
. "$DWELL_SOURCE/tests/bench/lib.sh"
require_program perf
require_perf_events
build deep
mapfile -t engines < <(engines)

# compare TITLE GOAL COMMAND...
compare() {
	local title=$1 goal=$2 engine peer
	shift 2
	if ! command -v "$1" >/dev/null; then
		row "$title: not installed" '' ''
		return
	fi
	rm -rf ./*.er perf.data
	timed perf "${PERF_RECORD[@]}" "$@"
	peer=$(perf_complete_stacks)%
	for engine in "${engines[@]}"; do
		timed dwell dwell collect --engine "$engine" -o "$engine.er" "$@"
		row "$title, $engine engine" "$peer" "$(complete_stacks "$engine.er")%" "$goal"
		peer=
	done
}

cat >redis.sh <<'EOF'
redis-server --port 0 --unixsocket redis.socket --save '' &
until redis-cli -s redis.socket ping; do sleep 0.05; done
redis-benchmark -s redis.socket -q -n 100000 -P 4 -t set,get,lpush,zadd
redis-cli -s redis.socket shutdown nosave
wait
EOF
seq 1000000 >numbers
! command -v rustc >/dev/null || rustc -O -o words "$DWELL_SOURCE/tests/bench/words.rs"

heading 'Stacks that reach the outermost frame'
compare sqlite3 99.9% sqlite3 :memory: '.read query.sql'
compare g++ 99.9% g++ -O2 -c compile.cc -o compile.o
! command -v redis-server >/dev/null || compare 'redis and its benchmark' 99.9% sh redis.sh
# shellcheck disable=SC2016 # Perl's variables
compare perl 99.9% perl -e 'for (1 .. 3e6) { $n{$1}++ if "word-$_" =~ /(\d{1,5})$/ } print scalar sort keys %n'
compare xz 99.9% xz -k -f -T 2 numbers
compare 'a Rust program' 99.9% ./words
compare 'a 128 KB frame' 95% ./deep frame 2000
compare 'two callers over 200 KiB' 95% ./deep recursion 2000
for engine in "${engines[@]}"; do
	row "false roots there, $engine engine" '' \
		"$(dwell export folded --inlines off "$engine.er" | grep -cE ';left;.*right_leaf|;right;.*left_leaf' || true)" 0
done
