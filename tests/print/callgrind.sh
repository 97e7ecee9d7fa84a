#!/bin/bash
# On a random tree with recursion, callgrind_annotate finds the values that the stacks have.
# shellcheck source=tests/lib.sh
. "$DWELL_SOURCE/tests/lib.sh"
# shellcheck source=tests/print/lib.sh
. "$DWELL_SOURCE/tests/print/lib.sh"
require_program callgrind_annotate

generate test.1.er <<<$'user 3 a,b,a,b,c\nuser 2 b,b\nrandom 2000 400'
dwell export folded >stacks
dwell export callgrind -o callgrind.out

for inclusive in no yes; do
	awk -v inclusive=$inclusive '{
		depth = split($1, frames, ";")
		for (i = inclusive == "yes" ? 1 : depth; i <= depth; i++) {
			if (seen[frames[i]] != NR)
				sums[frames[i]] += $2
			seen[frames[i]] = NR
		}
	} END { for (name in sums) printf "%s %.0f\n", name, sums[name] }' stacks | sort >wanted
	callgrind_annotate --inclusive=$inclusive --threshold=100 --show=totalcpu --sort=totalcpu \
		callgrind.out 2>warnings | tr -d , |
		sed -nE 's/^ *([1-9][0-9]*) .*\?\?\?:([a-z][0-9]*) .*/\2 \1/p' | sort >got
	diff -u wanted got || fail "wrong values with --inclusive=$inclusive"
	[[ ! -s warnings ]] || fail "callgrind_annotate warns: $(<warnings)"
done
