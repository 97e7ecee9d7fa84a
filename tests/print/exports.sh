#!/bin/bash
# Each format of `dwell export` holds the experiment's numbers, and names stay text in it.
# shellcheck source=tests/lib.sh
. "$DWELL_SOURCE/tests/lib.sh"
# shellcheck source=tests/print/lib.sh
. "$DWELL_SOURCE/tests/print/lib.sh"

generate test.1.er <<'END'
point 0 0 4096
user 2 main,solve
repeat 1
system 1 main,solve,solve
sleep 10 main,<b>&"\
point 15 4 8192 "done"
END

dwell export flamegraph -m total -o graph.svg
expect_output sed -nE "s/^<svg x='([0-9.]+)%' y='([0-9]+)'.*<title>(.*)<.title>.*/\1 \2 \3/p" \
	graph.svg <<'END'
0.0000 127 &lt;Total&gt; (0.015 s, 100.00%)
0.0000 110 main (0.015 s, 100.00%)
0.0000 93 &lt;b&gt;&amp;"\ (0.010 s, 66.67%)
66.6667 93 solve (0.005 s, 33.33%)
66.6667 76 solve (0.001 s, 6.67%)
END

# slices ARGUMENT...: the beginnings and ends of slices, those of the states after the stacks.
slices() {
	dwell export trace "$@" |
		sed -nE 's/^\{"ph":"([BE])".*"tid":([0-9]+),"ts":([0-9]+)\.000(,"name":)?(.*)\},?$/\2 \1\3\5/p' |
		sort -sn | cut -d' ' -f2 | paste -sd' '
}
expect_output slices <<'END'
B0"main" B0"solve" B4000"solve" E5000"solve" E5000"solve" B5000"<b>&\"\\" E15000"<b>&\"\\" E15000"main" B0"user" E4000"user" B4000"system" E5000"system" B5000"sleep" E15000"sleep"
END
expect_output slices -m system <<'END'
B4000"main" B4000"solve" B4000"solve" E5000"solve" E5000"solve" E5000"main" B4000"system" E5000"system"
END
dwell export trace -o trace.json
grep -qF '"ts":15000.000,"name":"\"done\"","s":"p"' trace.json || fail 'no sample point'
grep -qF '(RSS)","args":{"bytes":8192}' trace.json || fail 'no counter'

dwell export raw -m sleep >raw.txt
expect_output grep ^event raw.txt <<END
$(printf '%s\t' event kind=clock time=15000000 thread=0 stack=7 MSTATE=sleep EVT_TIME=10000000)WALL_TIME=10000000
END
grep -q '^stack.id=7.*function=<b>&"\\$' raw.txt || fail 'no stack'

# The one sample: a value of 1,000,000 as a varint, and then three locations.
dwell export pprof -m system | gzip -d >profile.pb
od -An -v -tx1 profile.pb | tr -d '\n' | grep -q '12 0a 12 03 c0 84 3d 0a 03' || fail 'no sample'
for text in system nanoseconds main solve; do
	grep -qa "$text" profile.pb || fail "pprof lacks $text"
done

for format in flamegraph pprof trace callgrind raw; do
	expect_error 'cannot write /dev/full' dwell export "$format" -o /dev/full
	expect_error 'will not write over' dwell export "$format" -o test.1.er/data
done

# A filter on time cuts events, and each format that has a place for it names the filter.
filter='TSTAMP >= 7000000'
expect_output slices --filter "$filter" <<'END'
B7000"main" B7000"<b>&\"\\" E15000"<b>&\"\\" E15000"main" B7000"sleep" E15000"sleep"
END
for format in flamegraph pprof trace callgrind; do
	dwell export "$format" --filter "$filter" | gzip -df >filtered
	grep -Eqa 'TSTAMP (>|&gt;)= 7000000' filtered || fail "$format does not name the filter"
done
