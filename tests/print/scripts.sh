#!/bin/bash
# Scripts run from files and standard input, as people save them, and errors say where they are.
# shellcheck source=tests/lib.sh
. "$DWELL_SOURCE/tests/lib.sh"
# shellcheck source=tests/print/lib.sh
. "$DWELL_SOURCE/tests/print/lib.sh"

generate_example test.1.er
dwell print -limit 2 -sort i.user -functions >expected

printf '%s\n' '# top two' 'LIM 2' 'sort "i.user" # why not' func quit calltree >plain
printf '\xef\xbb\xbf  limit\t2 \r\n\r\n sort i.user\r\n\t\r\nfunctions' >windows
printf 'limit 2\rsort i.user\rfunctions\r' >old_mac
printf 'limit 2\nscript "my inner"\n' >outer
printf 'sort i.user\nfunctions\n' >'my inner'
for script in plain windows old_mac outer; do
	dwell print -script "$script" | diff -u expected - || fail "-script $script"
	dwell print test.1.er <"$script" | diff -u expected - || fail "$script on standard input"
done
dwell print -limit 2 - -functions <<<'sort i.user' | diff -u expected - || fail "- is out of turn"

dwell print <<<'# nothing' >unasked
expect_text unasked '^  \[X\]\*Total CPU Time \(totalcpu\): +4\.000 s$'
expect_text unasked '^  \[ \]\*System CPU Time \(system\): +0\.500 s$'
expect_text unasked '^3\.000 .* kernel$'
dwell print 0>/dev/null | diff -u unasked - || fail "no answer under nohup"

printf 'limit 1\r\n\r\nfucntions\r\nlimit 1 2\r\noutfile "x\r\nmetrics bogus\r\nfunctions\r\n' >bad
expect_error '^dwell print: bad, line 3: unknown command fucntions; did you mean functions\?$' \
	dwell print -script bad
expect_text error.err "line 4: limit: '2' is too much"
expect_text error.err 'line 5: outfile: the quote .* is not closed'
expect_text error.err "line 6: metrics: .* no metric 'bogus'"
expect_text error.out '<Total>'
printf 'script loop\nscript loop\n' >loop
expect_error 'loop, line 1: .*nested deeper than the limit of 64' dwell print -script loop
expect_error 'line 1: this is not text' dwell print -script /dev/zero
expect_error 'cannot open gone: No such file' dwell print -script gone
expect_error 'cannot read \.: Is a directory' dwell print -script .

dwell print -viewmode expert -leaks -races -rdetail all -procstats test.1.er >absent
expect_text absent '^The experiment has no heap tracing data$'
expect_text absent '^The experiment has no race detection data$'
expect_text absent '^  Experiments: +1$'

dwell print -limit 1 -outfile one -functions -appendfile one -calltree -outfile - -header >rest
[[ $(grep -c '<Total>' one) == 2 ]] || fail "the file does not have both reports"
expect_text rest '^Experiment: '
expect_no_text rest '<Total>'
cp test.1.er/data saved
ln -s test.1.er/data soft
ln test.1.er/data hard
for path in test.1.er/data soft hard; do
	expect_error 'belongs to an experiment' dwell print -outfile "$path" -functions
	expect_error 'belongs to an experiment' dwell print -appendfile "$path" -functions
done
cmp saved test.1.er/data
expect_error 'cannot write to /dev/full' dwell print -outfile /dev/full -functions
