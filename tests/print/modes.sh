#!/bin/bash
# Every print mode has the same numbers and the quality of the data, and keeps names as text.
# shellcheck source=tests/lib.sh
. "$DWELL_SOURCE/tests/lib.sh"
# shellcheck source=tests/print/lib.sh
. "$DWELL_SOURCE/tests/print/lib.sh"

generate test.1.er <<'END'
user 3000 main,=cmd("a\b")
user 1000 main,<script>&
END

expect_output dwell print -printmode csv -metrics e.%user -functions 2>notes <<'END'
"e.user","e%user","name"
4.000000000,100.000000,"<Total>"
3.000000000,75.000000,"'=cmd(""a\b"")"
1.000000000,25.000000,"<script>&"
0.000000000,0.000000,"main"
END
expect_text notes '^Quality: 2 samples, 0 lost'

expect_output dwell print -printmode : -limit 2 -metrics e.user -calltree -callers 2>notes <<'END'
"Attr. User CPU sec.":"Name":"Depth"
"4.000":"<Total>":"0"
"4.000":"main":"1"

"Attr. User CPU sec.":"Name":"Panel":"Role"
"4.000":"<Total>":"1":"self"
"4.000":"main":"1":"callee"
"3.000":"main":"2":"caller"
"3.000":"'=cmd(""a\b"")":"2":"self"
END

dwell print -printmode html -functions -header >page.html
[[ $(grep -c DOCTYPE page.html) == 1 ]] || fail "not one page"
expect_no_text page.html '<script|<Total'
expect_text page.html '<td>&#60;script&#62;&#38;</td>'
expect_text page.html 'Quality: 2 samples'
expect_error "'xml' is not a mode" dwell print -printmode xml

require_program sqlite3
dwell print -printmode json -limit 2 -functions -callers -calltree -header -overview -sample_list \
	-sample_detail -metric_list >reports.json 2>notes
# member LINE PATH
member() {
	sed -n "$1p" reports.json >line.json
	sqlite3 :memory: "select json_extract(cast(readfile('line.json') as text), '\$.$2')"
}
for line in {1..8}; do
	[[ $(member "$line" quality.samples) == 2 ]] || fail "no quality in report $line"
done
[[ $(member 1 'rows[1].name') == '=cmd("a\b")' ]] || fail "the name has changed"
[[ $(member 1 'rows[1]."e.totalcpu"') == 3.0 ]] || fail "wrong time"
[[ $(member 1 omitted) == 2 && $(member 3 report) == calltree ]] || fail "wrong members"
[[ $(member 8 'rows[1].name') == user ]] || fail "a metric's name is not a field of its own"
