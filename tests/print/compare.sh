#!/bin/bash
# Experiments and groups are compared side by side, and only what chance cannot explain is marked.
# shellcheck source=tests/lib.sh
. "$DWELL_SOURCE/tests/lib.sh"
# shellcheck source=tests/print/lib.sh
. "$DWELL_SOURCE/tests/print/lib.sh"

# sampled NAME.er MS FUNCTION=SAMPLES...
sampled() {
	local item
	for item in "${@:3}"; do
		printf 'user %s main,%s\nrepeat %s\n' "$2" "${item%=*}" $((${item#*=} - 1))
	done | generate "$1"
}

# Against none, 11 samples have p = 2 / 2^11, just under 0.001, and 10 have twice that.
sampled a.er 1 steady=1000 slower=100 gone=10
sampled b.er 1 came=11 slower=200 steady=980
expect_output eval 'dwell print -metrics e.totalcpu -compare on a.er b.er | sed -n 6,8p' <<'END'
a.er       b.er
Excl.      Excl.       Name
Total CPU  Total CPU
END
expect_output rows -metrics e.totalcpu -compare delta a.er b.er <<'END'
1.110 +0.081 <Total>
1.000 -0.020 steady
0.100 +0.100 * slower
0. +0.011 * came
0.010 -0.010 gone
0. 0. main
END
expect_output rows -metrics e.totalcpu -compare ratio -limit 5 -functions a.er b.er a.er <<'END'
1.110 x 1.073 x 1.000 <Total>
1.000 x 0.980 x 1.000 steady
0.100 x 2.000 * x 1.000 slower
0. new * came
0.010 x 0.000 x 1.000 gone
END
expect_output dwell print -printmode csv -metrics e.%totalcpu -compare delta -limit 3 a.er b.er <<'END'
"e.totalcpu@1","e%totalcpu@1","e.totalcpu@2:delta","e%totalcpu@2","e.totalcpu@2:mark","name"
1.110000000,100.000000,0.081000000,100.000000,,"<Total>"
1.000000000,90.090090,-0.020000000,82.283795,,"steady"
0.100000000,9.009009,0.100000000,16.792611,"*","slower"
END

# The times of b.er in a hundredth of the samples prove nothing, though the counts are far apart.
sampled coarse.er 100 slower=2 steady=10
expect_output rows -metrics e.totalcpu -compare on -limit 3 a.er coarse.er <<'END'
1.110 1.200 <Total>
1.000 1.000 steady
0.100 0.200 slower
END

# A group is one side. With one side, or when off, the report is the usual one.
printf '#analyzer experiment group\na.er\nb.er\n' >both.erg
expect_output rows -metrics e.totalcpu -compare on -limit 1 both.erg b.er <<<'2.301 1.191 * <Total>'
expect_output rows -metrics e.totalcpu -compare on -limit 1 both.erg <<<'2.301 <Total>'
expect_output rows -metrics e.totalcpu -compare on -compare off -limit 1 a.er b.er <<<'2.301 <Total>'

# A metric that a side did not record is blank.
generate mail.er <<<$'user 1 main\nfuture'
expect_output rows -metrics i+letters -compare delta -limit 1 mail.er a.er <<<'3 <Total>'

# Folded stacks bring their counts with them.
echo 'main 100' >a.folded
echo 'main 160' >b.folded
expect_output rows -metrics e+samples -compare delta -limit 1 a.folded b.folded <<<'100 +60 * <Total>'

dwell print -compare on -calltree a.er b.er >tree
expect_text tree 'sums the experiments'
dwell print -compare on -printmode json -pcs a.er b.er >pcs
expect_text pcs '"notes":\["This report sums the experiments'
expect_error 'give off, on, delta or ratio' dwell print -compare both a.er b.er
