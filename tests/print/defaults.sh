#!/bin/bash
# .er.rc files give settings, the nearest first, and can do nothing else.
# shellcheck source=tests/lib.sh
. "$DWELL_SOURCE/tests/lib.sh"
# shellcheck source=tests/print/lib.sh
. "$DWELL_SOURCE/tests/print/lib.sh"

mkdir project
cd project
generate_example test.1.er
printf '%s\n' 'dmetrics e.system:e.heapleakbytes' 'dsort e.system' 'printmode json' >~/.er.rc
printf '\xef\xbb\xbfdmetrics i.user:e!totalcpu\r\n\r\n dsort e.sync:i.user \r\nprintmode text\r\ntabs a:b' >.er.rc
expect_output dwell print -metrics user -metrics default -metrics -outfile /dev/null -header 2>warnings <<'END'
Current metrics: e.%user:i.%user:name
Current Sort Metric: Exclusive User CPU Time ( e.%user )
Current metrics: i.user:e.system:name
Current Sort Metric: Inclusive User CPU Time ( i.user )
Current metrics: i.user:e.system:name
Current Sort Metric: Inclusive User CPU Time ( i.user )
END
[[ ! -s warnings ]] || fail "$(<warnings)"
[[ $(rows -limit 1) == '3.500 0.500 <Total>' ]] || fail "the defaults are not used"
rm ~/.er.rc

echo 'outfile victim' >inner
printf '%s\n' 'outfile victim' 'appendfile victim' 'script inner' functions 'open_exp x' 'name odd' >.er.rc
dwell print -sample_list >report 2>warnings
[[ ! -e victim ]] || fail ".er.rc wrote a file"
expect_no_text report '<Total>'
[[ $(grep -c 'is not allowed' warnings) == 5 ]] || fail "$(<warnings)"
expect_text warnings "^dwell print: warning: \.er\.rc, line 6: name: 'odd' is not"
expect_error 'belongs in .er.rc' dwell print -dmetrics e.user

generate child.er <<<'user 1000 child'
mv child.er test.1.er/_f1.er
total_with() {
	echo "en_desc $1" >.er.rc
	rows -metrics e.totalcpu -limit 1
}
[[ $(total_with on) == '5.000 <Total>' && $(total_with off) == '4.000 <Total>' ]] || fail "en_desc"
[[ $(total_with '=.*') == '5.000 <Total>' && $(total_with '=^none$') == '4.000 <Total>' ]] ||
	fail "en_desc with a pattern"
