#!/bin/bash
# Folded stacks keep their line format, take any stored metric, and overwrite no experiment.
# shellcheck source=tests/lib.sh
. "$DWELL_SOURCE/tests/lib.sh"
# shellcheck source=tests/print/lib.sh
. "$DWELL_SOURCE/tests/print/lib.sh"

generate_example test.1.er
expect_output dwell export folded <<'END'
main;load 500000000
main;solve 500000000
main;solve;kernel 3000000000
END
dwell export folded -m system -o system.folded test.1.er
expect_output cat system.folded <<<'main;load 500000000'

generate names.er <<END
user 1 a;b,tab$(printf '\t')bed
user 2 _ZN5outer5innerEi,_ZN4core3fmt5write17h0123456789abcdefE
user 3
END
expect_output dwell export folded names.er <<'END'
<Unknown> 3000000
a:b;tab\x09bed 1000000
outer::inner(int);core::fmt::write 2000000
END

# A kind that this release has never heard of describes itself.
generate future.er <<<$'user 1 post\nfuture'
expect_output dwell export folded -m letters future.er <<<'post 3'
expect_output dwell export folded -m weight future.er <<<'post 60'
expect_output rows future.er <<'END'
0.001 100.00 0.001 100.00 3 <Total>
0.001 100.00 0.001 100.00 3 post
END

expect_error "no metric 'heat'; it has: totalcpu user system" dwell export folded -m heat test.1.er
expect_error "unknown format 'bent'" dwell export bent test.1.er
expect_error 'no format given' dwell export
expect_error 'cannot write /dev/full' dwell export folded -o /dev/full test.1.er
ln -s names.er/data soft
ln test.1.er/data hard
for output in test.1.er/data names.er/data soft hard; do
	expect_error 'will not write over' dwell export folded -o "$output" test.1.er
done
[[ $(total test.1.er) == 4000000000 ]] || fail "the experiment was harmed"
