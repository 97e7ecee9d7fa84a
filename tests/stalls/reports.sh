#!/bin/bash
# The reports of stalls, on real counts and generated samples. At the assumed 3 GHz, a sample of
# 1 ms is 3,000,000 cycles.
# shellcheck source=tests/lib.sh
. "$DWELL_SOURCE/tests/lib.sh"
# shellcheck source=tests/screens/lib.sh
. "$DWELL_SOURCE/tests/screens/lib.sh"
require_program valgrind
require_program nm
mkdir bin other
build stalls -Wl,--build-id=0x0123456789abcdef
mv stalls other/stalls
build stalls
for tool in dcpicalc dcpi2ps dcpitopstalls dcpiwhatcg dcpidiff dcpilist; do
	ln -s "$DWELL_BUILD/dwell" bin/$tool
done
PATH=$PWD/bin:$PATH

dwell collect -c on --simulate all -o count.er ./stalls 200000 >out 2>&1
dwell collect -c on -o other-count.er other/stalls 200000 >out 2>&1

# at LABEL [BYTES]: an address, which is the same in both builds.
at() {
	printf '0x%x' $((0x$(nm stalls | awk -v name="$1" '$3 == name { print $1 }') + ${2:-0}))
}

# timed NAME PROGRAM [SAMPLES ADDRESS]...
timed() {
	local name=$1 program=$2
	shift 2
	{
		echo "elf $PWD/$program $(readelf -n "$program" | awk '/Build ID/ { print $3 }') -"
		while (($#)); do
			printf 'user 1 %s\nrepeat %d\n' "$2" $(($1 - 1))
			shift 2
		done
	} | generate "$name"
}

# fields KEY,KEY... COMMAND...: those columns of the report.
fields() {
	"$2" -printmode csv "${@:3}" 2>notes | sed -E 's/, /; /g; s/"//g' | awk -F , -v keys="$1" '
		NR == 1 { for (i = 1; i <= NF; i++) column[$i] = i; count = split(keys, key); next }
		{ for (i = 1; i <= count; i++) printf "%s%s", $column[key[i]], i < count ? "," : "\n" }'
}

report() {
	dwell print "$@"
}

# Each sample is one instruction late. The loop's `add` cannot take so long, and 2 samples are noise.
load=$(at the_load) branch=$(at the_branch) division=$(at the_division)
timed time.er stalls 40 "$(at the_load 3)" 10 "$(at the_branch 9)" 8 "$(at the_division 3)" 2 "$(at the_division -5)"
expect_output fields name,samples,executions,cause,evidence,address,culprit_address report -topstalls time.er count.er <<END
chase,40,200000,dcache,simulated,$load,$load
toss,10,1000000,branch,simulated,$(at the_branch 6),$branch
divide,8,1000000,divide,static,$division,$division
END
expect_text notes '^Cycles are CPU time at 3.00 GHz, assumed'
expect_no_text notes Warning

timed slow.er stalls 40 "$(at the_load 3)" 90 "$(at the_branch 9)" 8 "$(at the_division 3)"
expect_output fields cause,culprit_address report -within toss -topstalls slow.er count.er <<<'unexplained,'
timed other.er other/stalls 80 "$(at the_load 3)" 10 "$(at the_branch 9)"
expect_output fields cause,evidence,culprit_address report -topstalls other.er other-count.er <<END
dcache,static,$load
branch,static,$branch
END
dwell print -topstalls other.er other-count.er >text
expect_text text "branch\? +toss stalls.c:[0-9]+ .*dec.* <- ${branch#0x}: js"

# Samples that gather on one instruction of a loop that runs at its ideal speed are no stall.
timed few.er stalls 6 "$(at the_branch -4)"
expect_output fields name report -clockrate 0.7 -topstalls few.er count.er </dev/null
expect_text notes 'at 0.70 GHz, given'

fields cause,cycles report -whatcg time.er count.er >causes
expect_text causes '^all,180000000$'
expect_between 'the sum of the causes' "$(awk -F , 'NR > 1 { sum += $2 } END { print sum }' causes)" 179999990 180000010
expect_between dcache "$(awk -F , '$1 == "dcache" { print $2 }' causes)" 118e6 120e6
expect_output fields name report -stall_functions branch time.er count.er <<<toss

fields kind,address,executions,cpi,cause,successors report -blocks chase time.er count.er >blocks
expect_text blocks "^block,$load,200000,200.000000,,[0-9]+:199999 [0-9]+:1\$"
expect_text blocks "^instruction,$load,200000,600.000000,dcache,\$"
expect_text blocks '^instruction,0x[0-9a-f]+,1,,,$'
expect_output fields address report -cutoff 50 -blocks chase time.er count.er <<END
$load
$load
$(at the_load 3)
$(at the_load 6)
END
dwell print -clockrate 3 -block_graph chase time.er count.er >graph.dot
expect_text graph.dot '^	b([0-9]+) -> b\1 \[label=" 199999"'
expect_text graph.dot '600.00 .*\[dcache\]'

# By block in one build, and by line across two.
fields 'cpi@1,cpi@2:delta,cpi@2:mark,name' report -compare delta -blocks toss time.er slow.er count.er >changes
expect_text changes '^15.000000,120.000000,\*,B[0-9] at '
fields 'cycles@2:ratio,cycles@2:mark,name' report -compare ratio -blocks chase time.er count.er other.er other-count.er >changes
expect_text changes '^2.000000,\*,line [0-9]+ in stalls.c$'

expect_error 'no count experiment is loaded' dwell print -topstalls time.er
expect_error 'no experiment with clock or cycles samples' dwell print -whatcg count.er
expect_error 'different builds of stalls \(build IDs [0-9a-f]+ and 0123456789abcdef\)' dwell print -blocks chase time.er other-count.er
expect_error 'cannot be paired' dwell print -compare on -blocks chase time.er slow.er few.er count.er other-count.er
expect_error "'tlb' is not a cause" dwell print -stall_functions tlb time.er count.er
expect_error 'not .auto. or a rate' dwell print -clockrate 3000 time.er count.er
timed elsewhere.er stalls 40 "$(at the_load 3)" 10 "$(at the_refusal)"
dwell print -clockrate 0.01 -topstalls elsewhere.er count.er >text
expect_text text 'different work: 20% of the time was in code that the counted run never reached, most of it in refuse'
expect_text text 'different work: [0-9]+% of the counted instructions could not have run'

export DCPIDB=time.er
expect_output fields name dcpitopstalls -counts count.er -n 2 <<<$'chase\ntoss'
expect_output fields name dcpiwhatcg -counts count.er -stall divide <<<divide
expect_output fields kind,cpi dcpicalc -counts count.er -cutoff 50 chase stalls <<END
block,200.000000
instruction,600.000000
instruction,
instruction,
END
fields cpi@2:delta,name dcpidiff chase -set -counts count.er -set -db other.er -counts other-count.er >changes
expect_text changes '^(199|200)\.[0-9]+,line '
fields executions@2:delta dcpidiff -compare frequency toss -set -counts count.er -set -db slow.er >changes
expect_text changes '^0$'
dcpilist -counts count.er -asm chase >text
expect_text text " 200000 +600.00 .* ${load#0x}: "
dcpilist -counts count.er chase >text
expect_text text ' 200000 +200.00 +[0-9]+\. '
# The branch's commoner way comes straight after it.
fields address,kind,executions dcpilist -counts count.er -order toss | awk -F , '$2 == "instruction"' >ordered
skipped=$(awk -F , -v address="$(at the_branch 2)" '$1 == address { print $3 }' ordered)
grep -A1 "^$branch," ordered >pair
expect_text pair "^$(at the_branch $((skipped > 500000 ? 2 : 6))),"
expect_error 'give its experiment with -counts' dcpicalc chase
expect_error 'only one set' dcpidiff -counts count.er chase
if command -v dot >/dev/null; then
	dcpi2ps -counts count.er chase >graph.ps
	expect_text graph.ps '^%!PS'
	expect_text graph.ps dcache
fi

open_view topstalls time.er count.er
see 'dcache +chase'
keys Down
see "Culprit: ${branch#0x}: js"
keys Enter
see 'Blocks of toss'
keys x
see 'Lines of toss'
keys q
open_view whatcg time.er count.er
see 'Mispredicted branches'
keys Down Down Down Down Down Down Enter
see 'branch +toss'
expect_no_text screen chase
