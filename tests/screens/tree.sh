#!/bin/bash
# The call tree in each of its forms, on the screen and from dwell print.
# shellcheck source=tests/lib.sh
. "$DWELL_SOURCE/tests/lib.sh"
# shellcheck source=tests/screens/lib.sh
. "$DWELL_SOURCE/tests/screens/lib.sh"

generate test.1.er <<'END'
user 400 main,a,b,a,c
user 300 main,a,c
user 200 main,a,b
user 100 main,side,deep,needle
END
expect_output rows -rcalltree <<'END'
1.000 100.00 +-<Total>
1.000 100.00 +-main
0.900 90.00 +-a
0.700 70.00 | +-c
0.200 20.00 | +-b
0.100 10.00 +-side
0.100 10.00 +-deep
0.100 10.00 +-needle
END
expect_output rows -limit 8 -bottom-up <<'END'
1.000 100.00 +-<Total>
0.700 70.00 +-c
0.700 70.00 | +-a
0.400 40.00 | +-b
0.400 40.00 | | +-a
0.400 40.00 | | +-main
0.300 30.00 | +-main
0.200 20.00 +-b
END

# However a large tree is turned or folded, each function keeps its exclusive value.
generate random.er <<<'random 20000 3000'
dwell print -printmode : -metrics e.totalcpu -functions random.er 2>/dev/null |
	awk -F: 'NR > 2 && $1 ~ /[1-9]/' | sort >flat
[[ $(wc -l <flat) -gt 1000 ]] || fail "too few functions"
for form in bottom-up rbottom-up; do
	dwell print -printmode : -metrics e.totalcpu -$form random.er 2>/dev/null |
		awk -F: '$3 == "\"1\"" { print $1 ":" $2 }' | sort | diff -u flat - || fail "$form loses time"
done

open_view calltree test.1.er
see '^>0\.400  40\.00 .* c$'
see '^ 0\.100  10\.00 .* `\+ side$'
keys / needle Enter
see '^>0\.100  10\.00 .* needle$'
keys Left Left
see '^>0\.100 .* \+ deep$'
keys r
see '^>0\.100 .* \+ deep$'
expect_no_text screen needle
keys 0 '*' z
see '^>0\.700  70\.00 .* c$'
see '^ 0\.900  90\.00 .*- @ a$'
keys z x
see 'Bottom-up'
see '^>0\.700  70\.00 .*- c$'
see '^ 0\.300  30\.00 .* main$'

# Each level of this comb has two branches.
generate comb.er < <(for depth in {1..150}; do
	stack=${stack-}level$depth,
	echo "user $((depth == 150 ? 9000 : 1)) ${stack}tooth"
done)
open_view calltree comb.er
see '^>9\.000 .* tooth$'
see 'depth 151'
see '^ 9\.001 .*- level149$'
resize 200 50
see '^ 9\.010 .*- level140$'
