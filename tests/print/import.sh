#!/bin/bash
# Folded stacks are read as people save them, directly or by `dwell import`; other input is named.
# shellcheck source=tests/lib.sh
. "$DWELL_SOURCE/tests/lib.sh"
# shellcheck source=tests/print/lib.sh
. "$DWELL_SOURCE/tests/print/lib.sh"

printf '\xef\xbb\xbf# from 2024\r\n main; f(int, char) ;g\t2 \r\n\r\nmain 4\r 1\nmain;f(int, char);g 3.0' >in.txt
expect_output dwell import in.txt -o in.er <<'END'
Created in.er, with the values taken as counts of samples (--unit chooses)
END
for input in in.txt in.er; do
	expect_output dwell export folded $input <<<$'<Unknown> 1\nmain 4\nmain;f(int, char);g 5'
	dwell print -functions $input >report
	grep -q 'values taken as counts of samples' report || fail "the unit is not said: $input"
	grep -Eq '^ *4 +40.00 +9 +90.00 +main$' report || fail "wrong report: $(<report)"
done
expect_error 'already exists' dwell import in.txt -o in.er
expect_error 'will not write over' dwell export folded -o in.txt in.txt
expect_error 'needs to know when' dwell export trace in.er

dwell import - --unit ms -o time.er <<<$'a;b 1.5\na 2' >/dev/null
expect_output dwell export folded -m totalcpu time.er <<<$'a 2000000\na;b 1500000'

generate test.1.er <<<$'user 1 <Truncated-stack>,f1\nrandom 5000 3000'
dwell export folded test.1.er >stacks
dwell import stacks --unit ns >/dev/null
for input in stacks test.2.er; do
	dwell export folded $input | cmp - stacks || fail "$input does not give the stacks back"
done

# refused TEXT MESSAGE
refused() {
	printf '%b' "$1" >bad.txt
	expect_error "$2" dwell import bad.txt -o bad.er
	expect_error "$2" dwell print -functions bad.txt
	[[ ! -e bad.er ]] || fail 'a failed import left an experiment'
}
refused 'a 1\r\n\r\na;b\r\n' 'bad.txt, line 3: not folded stacks'
refused 'a 1,234' "not '1,234'"
refused 'a -1' "not '-1'"
refused 'a 1.5' 'line 1: the value 1.5 is not a whole number'
refused 'a 99999999999999999999' 'too large'
refused 'a 9223372036854775807\nb 1' 'line 2: the sum of the values is too large'
refused 'a 1 2\nb 3 4' 'two values on every line'
refused '\xff\xfea\0' 'UTF-16'
refused '\n' 'holds no folded stacks'
expect_error "unknown unit 'miles'" dwell import in.txt --unit miles
expect_error 'must end in .er' dwell import in.txt -o name

mkdir other.er
printf '<experiment version="12.4">\n<collector>2.40.00</collector>\n' >other.er/log.xml
expect_error 'other.er is a gprofng experiment' dwell print -functions other.er
printf '<experiment version="12.4">\n' >other.er/log.xml
expect_error 'other.er is a Studio or gprofng experiment' dwell export folded other.er
