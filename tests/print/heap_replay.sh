#!/bin/bash
# On seeded random heaps, with and without filters, the reports and metrics equal a naive replay.
# shellcheck source=tests/lib.sh
. "$DWELL_SOURCE/tests/lib.sh"
# shellcheck source=tests/print/lib.sh
. "$DWELL_SOURCE/tests/print/lib.sh"

# The heap grows and shrinks by turns, so that old blocks die among young ones.
random_script() {
	awk -v seed="$1" 'function pick(n) { return int(rand() * n) }
	function event(type, b) {
		printf "event heap %d f%d HTYPE=%s HSIZE=%.0f HVADDR=%d HBLOCK=%d HOWNER=%d\n",
			1 + pick(3000), pick(9), type, size[b], address[b], b, owner[b]
	}
	BEGIN {
		srand(seed)
		for (i = 0; i < 14000; i++) {
			if (!pick(20)) print "thread", 1 + pick(3), 0
			if (i == 0) print "thread 1 0"
			if (!pick(3000)) print "flush"
			if (seed % 2 == 0 && i == 3000) {
				event("gap", blocks)
				live = 0
			} else if (!live || rand() < (int(i / 4000) % 2 ? 0.15 : 0.8)) {
				held[live++] = ++blocks
				size[blocks] = pick(1000) ? pick(600) : 4294967292 + pick(8)
				address[blocks] = 4096 + 1024 * blocks
				owner[blocks] = !pick(30)
				event(pick(4) ? "malloc" : "realloc", blocks)
			} else {
				slot = pick(3) ? pick(live) : live - 1
				event("free", held[slot])
				held[slot] = held[--live]
			}
		}
	}'
}

# naive CONDITION: lines of REPORT FUNCTION BLOCKS BYTES, for the allocations that it picks.
naive() {
	awk 'function add(report, b) { count[report " " f[b]]++; bytes[report " " f[b]] += size[b] }
	function value(i) { return substr($i, index($i, "=") + 1) + 0 }
	$1 == "thread" { thread = $2 }
	$1 == "event" { n++; now += $3; b = value(8) }
	/=gap/ { for (b in born) if (!(b in died)) { died[b] = n; lost[b] = 1 }; held = 0 }
	/=free/ && b in born { died[b] = n; life[b] = now - time[b]; held -= size[b] }
	/alloc / {
		size[b] = value(6)
		if (!('"$1"')) next
		f[b] = $4; born[b] = n; time[b] = now; owner[b] = value(9); held += size[b]
		if (held > peak) { peak = held; at = n }
	}
	END {
		for (b in born) {
			add("allocs", b)
			add("allocmetric", b)
			if (!(b in died)) add(owner[b] ? "heapruntime" : "leaks", b)
			if (!(b in died) && !owner[b]) add("leakmetric", b)
			if (b in lost) add("heapunknown", b)
			if (b in life && life[b] <= 1000000) add("heapshort", b)
			if (born[b] <= at && (!(b in died) || died[b] > at)) { add("heappeak", b); at_peak++ }
		}
		for (key in count) printf "%s %d %.0f\n", key, count[key], bytes[key]
		printf "heapmap all %d %.0f\n", at_peak, peak
	}' script | sort
}

csv() {
	dwell print -printmode csv -filters "$filter" "$@" random.er 2>/dev/null | tr -d '"'
}

reported() {
	local report kind
	for report in allocs leaks heapruntime heapunknown heapshort heappeak; do
		csv "-$report" | awk -F, -v report="$report" \
			'/,entry,f[0-9]/ { print report, $(NF - 3), $1, $2 }'
	done
	for kind in alloc leak; do
		csv -metrics "e+heap${kind}cnt:e+heap${kind}bytes" -functions |
			awk -F, -v kind="$kind" '$3 ~ /^f/ { print kind "metric", $3, $1, $2 }'
	done
	csv -heapmap | awk -F, 'NR > 1 { n += $3; b += $4 } END { printf "heapmap all %d %.0f\n", n, b }'
}

compare() {
	filter=$1
	naive "$2" >expected
	expect_text expected '^heappeak '
	reported | sort | diff -u expected - || fail "seed $seed, filter $filter"
}

for seed in 1 2; do
	rm -rf random.er
	random_script "$seed" >script
	generate random.er <script
	compare 1 1
	compare 'THRID == 2' 'thread == 2'
	compare 'TSTAMP < 7000000' 'now < 7000000'
	compare 'HSIZE > 300 && HTYPE == malloc' 'size[b] > 300 && /=malloc/'
	compare 'FNAME("f3") SOME IN STACK' '/ f3 /'
done
