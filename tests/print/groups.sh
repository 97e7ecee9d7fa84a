#!/bin/bash
# Several experiments, groups and descendants are summed.
# shellcheck source=tests/lib.sh
. "$DWELL_SOURCE/tests/lib.sh"
# shellcheck source=tests/print/lib.sh
. "$DWELL_SOURCE/tests/print/lib.sh"

mkdir runs
generate runs/a.er <<<'user 1 main,work'
generate 'runs/b c.er' <<<'user 2 main,work'
expect_output dwell export folded runs/a.er 'runs/b c.er' <<<'main;work 3000000'

printf '\xef\xbb\xbf#analyzer experiment group\r\n\r\n# both\r\na.er \r\n%s' "$PWD/runs/b c.er" \
	>runs/all.erg
expect_output dwell export folded runs/all.erg <<<'main;work 3000000'
printf '\ngone.er\n' >>runs/all.erg
expect_error 'all.erg, line 6: .*gone.er: No such file' dwell print runs/all.erg
echo a.er >bad.erg
expect_error 'not an experiment group' dwell print bad.erg
echo '#analyzer experiment group' >none.erg
expect_error 'has no experiments' dwell print none.erg

# There may be more descendants than descriptors.
generate runs/a.er/_f1.er <<<'user 10 main,child'
for i in {2..40}; do
	cp -r runs/a.er/_f1.er "runs/a.er/_f$i.er"
done
(ulimit -n 20 && dwell export folded runs/a.er) >stacks
expect_output cat stacks <<<$'main;child 400000000\nmain;work 1000000'
dwell print -header 11 runs/a.er >header
expect_text header '^Experiment: runs/a.er/_f10.er$'
expect_text header 'runs/a.er and 40 descendants'
: >runs/a.er/_f7.er/data
expect_error 'a descendant is left out: .*_f7.er' dwell print runs/a.er
