#!/bin/bash
# On a random tree, every report agrees with sums made from the folded stacks.
# shellcheck source=tests/lib.sh
. "$DWELL_SOURCE/tests/lib.sh"
# shellcheck source=tests/print/lib.sh
. "$DWELL_SOURCE/tests/print/lib.sh"

generate test.1.er <<<'random 20000 3000'
[[ $(total test.1.er) == 20000000000 && $(total test.1.er system) == 2500000000 ]] ||
	fail "wrong totals"

dwell export folded test.1.er >stacks
[[ -z $(cut -d' ' -f1 stacks | sort | uniq -d) ]] || fail "a stack has two lines"

# Only the innermost frame of a function counts, so each stack is read from its leaf.
awk '{
	n = split($1, frames, ";"); frames[0] = "<Total>"; value = $2 / 1e9
	split("", seen)
	exclusive[frames[n]] += value
	for (i = n; i > 0; i--) {
		f = frames[i]
		if (seen[f]++) continue
		inclusive[f] += value
		arcs["caller " frames[i - 1] " of " f] += value
		if (i < n) arcs["callee " frames[i + 1] " of " f] += value
	}
} END {
	for (f in inclusive) printf "%s %.3f %.3f\n", f, exclusive[f], inclusive[f]
	for (arc in arcs) printf "%s %.3f\n", arc, arcs[arc]
}' stacks | sort >expected

{
	rows -functions test.1.er | awk 'NR > 1 { printf "%s %.3f %.3f\n", $5, $1, $3 }'
	dwell print -callers-callees test.1.er | awk '
		/^Attr/ { centre = ""; count = 0 }
		$1 !~ /^[0-9]/ || centre == "<Total>" { next }
		$3 ~ /^\*/ {
			centre = substr($3, 2)
			for (i = 0; i < count; i++) print "caller", names[i], "of", centre, values[i]
			next
		}
		$1 == "0." { next }
		centre == "" { names[count] = $3; values[count++] = $1; next }
		{ print "callee", $3, "of", centre, $1 }'
} | sort >got
diff expected got >differences || fail "$(head differences)"
