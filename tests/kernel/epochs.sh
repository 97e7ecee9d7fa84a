#!/bin/bash
# A database opens as its epochs in every front end: all, one, a range, or two compared.
# shellcheck source=tests/lib.sh
. "$DWELL_SOURCE/tests/lib.sh"
# shellcheck source=tests/print/lib.sh
. "$DWELL_SOURCE/tests/print/lib.sh"

# Each has a bit of the total.
mkdir db db/other empty
time=1
for epoch in 202602282300 202603010000 202603011200 202603011200-2 202603020000; do
	generate db/$epoch.er <<<"user $time main,work"
	time=$((time * 2))
done

while read -r name expected; do
	expect_between "$name" "$(total "$name")" "${expected}e6" "${expected}e6"
done <<'END'
db 31
db/ 31
db@all 31
db@latest 16
db/@latest-1 8
db@latest-2.. 28
db@latest-99..latest-3 3
db@202603011200 4
db@202603011200.er 4
db@20260301 14
db@..20260301 15
db@202603010030..2026030123 12
db@202602,latest,2026030200 17
END

for choice in latest-5 2025 202603010030 latest..latest-1; do
	expect_error "no epoch fits '$choice': there are 5, from 202602282300 to 202603020000" \
		dwell print -functions "db@$choice"
done
for choice in yesterday latest-x 20; do
	expect_error "'$choice' is not an epoch" dwell export folded "db@$choice"
done
expect_error 'an epoch is missing' dwell view db@latest,
expect_error 'empty is not a database' dwell print -functions empty@latest

dwell print -epoch_list db@latest-1.. >report
expect_text report '^202603011200-2 .* complete'
expect_no_text report 202602
dwell view db@latest >report
expect_text report '^0\.016 .* work$'
expect_output rows -metrics e.totalcpu -compare delta -functions db@latest-1 db@latest <<'END'
0.008 +0.008 <Total>
0.008 +0.008 work
0. 0. main
END

# An epoch that is being made or removed hides no other.
mkdir db/202603030000.er
dwell export folded db >stacks 2>errors
expect_text stacks '^main;work 31000000$'
expect_text errors 'an epoch is left out: db/202603030000.er'
