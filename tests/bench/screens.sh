#!/bin/bash
# How soon the analyzer shows a large experiment and answers a key, and what it sends.
# shellcheck source=tests/bench/lib.sh
. "$DWELL_SOURCE/tests/bench/lib.sh"
build typist -lutil
export TERM=xterm-256color LC_ALL=C.UTF-8

EVENTS=10000000
printf 'thread 1 0\nrandom %d 500000\n' $EVENTS | "$DWELL_BUILD/tests/print/generate" large.er

# figures LOG WORD COLUMN
figures() {
	awk -v word="$2" -v column="$3" '$1 == word { print $column }' "$1"
}

for ((round = 0; round < ROUNDS; round++)); do
	./typist timed '' dwell view large.er >>start.log
done
heading "The analyzer on $EVENTS events, at 80x24" ' '
row 'First screen' '' "$(figures start.log first 2 | with_spread %.0f) ms" '1000 ms'
row 'CPU time in 2 s of idling' '' "$(figures start.log idle 2 | with_spread %.2f) ms" none
row 'Output meanwhile' '' "$(figures start.log idle 3 | with_spread %.0f) bytes" none

heading 'Cursor moves: the longest answer, the most sent' Bytes
declare -A moves=([functions]=jk [callers-callees]=jk [calltree]=jk [flame]=kl [timeline]=lh)
for view in functions callers-callees calltree flame timeline; do
	# Far enough one way to scroll, and a little the other.
	keys=$(printf "${moves[$view]:0:1}%.0s" {1..24})$(printf "${moves[$view]:1}%.0s" {1..3})
	echo "tabs $view:functions" >.er.rc
	./typist timed "$keys" dwell view large.er >moves.log
	row "$view" "$(figures moves.log key 4 | sort -g | tail -n 1)" \
		"$(figures moves.log key 3 | sort -g | tail -n 1) ms" '1000 bytes, 16 ms'
done

# rebuilds WHAT FIRST-VIEW KEYS [EXPERIMENT]: the last key is the one that counts.
rebuilds() {
	echo "tabs $2:functions" >.er.rc
	for ((round = 0; round < ROUNDS; round++)); do
		./typist timed "$3" dwell view "${4:-large.er}" | grep ^key | tail -n 1
	done >rebuilds.log
	row "$1" "$(figures rebuilds.log key 3 | with_spread %.0f) ms" \
		"$(figures rebuilds.log key 5 | with_spread %.1f) ms" '16 ms'
}

for ((thread = 1; thread <= 200; thread++)); do
	printf 'thread %d 0\nat 0\nrandom %d 2500\n' $thread $((EVENTS / 200))
done | "$DWELL_BUILD/tests/print/generate" threads.er

heading 'Keys that make a view anew: the first answer' 'The whole view'
rebuilds 'Open the callers' functions c
rebuilds 'Grow a fragment' callers-callees +
rebuilds 'Open the tree' functions t
rebuilds 'Turn it bottom-up' calltree x
rebuilds 'Fold recursion' calltree z
rebuilds 'Open the flame graph' functions L
rebuilds 'Open the timeline' functions T
rebuilds 'Zoom it, with 200 threads' timeline + threads.er
rebuilds 'Filter to a function' functions f
rebuilds 'Read the experiment again' functions r
