#!/bin/bash
# A stack fragment grows and shrinks, and an event counts where its stack last holds the fragment.
# shellcheck source=tests/lib.sh
. "$DWELL_SOURCE/tests/lib.sh"
# shellcheck source=tests/print/lib.sh
. "$DWELL_SOURCE/tests/print/lib.sh"

# panel ARGUMENT...: the last panel, with single blanks and short rules.
panel() {
	dwell print "$@" | awk '/^=+ Callers/ { text = ""; on = 1 } /^Data from/ { on = 0 }
		on && NF { sub(/^=+/, "="); $1 = $1; text = text $0 "\n" } END { printf "%s", text }'
}

generate_example example.er
dwell print -csingle solve 1 example.er | sed '/^Data from/,$d' >report
expect_output cat report <<'END'
Callers and callees sorted by metric: Attributed Total CPU Time

Attr. Total    Name
CPU
 sec.      %
============== Callers
3.500 100.00   main

============== Stack Fragment
0.500  14.29   solve

============== Callees
3.000  85.71   kernel

END

generate test.1.er <<'END'
user 1000 main,R,R,R,R,leaf
user 10 main,R,R,leaf
user 90 main,R
END
expect_output panel -csingle R -cappend R test.1.er <<'END'
= Callers
1.000 99.01 R
0.010 0.99 main
= Stack Fragment
R
0. 0. R
= Callees
1.010 100.00 leaf
0. 0. R
END
panel -csingle R -cprepend main test.1.er >grown
expect_text grown '^0\.090 8\.18 R$'
expect_output panel -csingle main -cappend R -cappend R -crmlast test.1.er <grown
expect_output panel -csingle R -cprepend main -cprepend '<Total>' -crmfirst test.1.er <grown
expect_output panel -csingle leaf -cappend main test.1.er <<<$'= Callers\n= Stack Fragment\nleaf\n0. 0. main\n= Callees'
expect_error 'no stack fragment yet' dwell print -crmfirst test.1.er
expect_error 'only one function' dwell print -csingle R -crmlast test.1.er
expect_error "did you mean 'leaf'" dwell print -csingle R -cappend laef test.1.er

# Random stacks of three functions, so that fragments repeat and overlap.
awk 'BEGIN {
	srand(5)
	for (i = 0; i < 400; i++) {
		stack = "main"
		for (n = int(rand() * 12); n >= 0; n--) stack = stack "," substr("abc", 1 + int(rand() * 3), 1)
		print "user", 1 + int(rand() * 9), stack
	}
}' >stacks
generate random.er <stacks
for fragment in a a,a a,b a,b,a c,c,c; do
	commands=()
	for name in ${fragment//,/ }; do
		commands+=(-cappend "$name")
	done
	awk -v fragment="$fragment" '{
		n = split($3, frames, ","); k = split(fragment, wanted, ",")
		for (end = n; end > k; end--) {
			for (i = 0; i < k && frames[end - i] == wanted[k - i];) i++
			if (i < k) continue
			sums["Callers " frames[end - k]] += $2
			sums[end < n ? "Callees " frames[end + 1] : "Stack " wanted[k]] += $2
			break
		}
	} END { for (key in sums) printf "%s %.3f\n", key, sums[key] / 1000 }' stacks | sort >expected
	panel "${commands[@]}" random.er |
		awk '$1 == "=" { part = $2 } $1 + 0 { print part, $3, $1 }' | sort >got
	[[ -s got ]] || fail "no rows for $fragment"
	diff -u expected got || fail "wrong panel for $fragment"
done
