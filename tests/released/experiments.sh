#!/bin/bash
# The experiments of every released format open whole, and released scripts give what they gave.
# shellcheck source=tests/lib.sh
. "$DWELL_SOURCE/tests/lib.sh"

for version in "$DWELL_SOURCE"/tests/released/[0-9]*; do
	cp -r "$version" .
	cd "${version##*/}"
	chmod -R u+w .
	for script in *.script; do
		name=${script%.script}
		dwell print -script "$script" >"$name.got" 2>"$name.err" || fail "$script: $(cat "$name.err")"
		diff -u "$name.expected" "$name.got" || fail "$version/$script gives something else"
	done
	for experiment in *.er; do
		dwell print -metric_list -overview -header all "$experiment" >header 2>&1
		expect_text header 'State: +complete'
		expect_no_text header 'damaged|cut short'
	done
	cd ..
done
