#!/bin/bash
# Sample points come at their period and hold the resources that the program used.
# shellcheck source=tests/lib.sh
. "$DWELL_SOURCE/tests/lib.sh"
require_perf_events
build resources

# over_samples EXPERIMENT LABEL: its sum and its largest value.
over_samples() {
	dwell print -sample_detail all "$1" | awk -F ': +' -v label="  $2" '
		$1 == label { sum += $2; if ($2 + 0 > most) most = $2 + 0 } END { print sum + 0, most + 0 }'
}

for who in command as_user; do
	$who dwell collect -o $who.er ./resources
	read -r sum _ < <(over_samples $who.er 'Bytes written')
	expect_between 'bytes written' "$sum" 4096000 4096100
	read -r sum _ < <(over_samples $who.er 'Write calls')
	expect_between 'write calls' "$sum" 1000 1002
	read -r sum _ < <(over_samples $who.er 'Minor page faults')
	expect_near 'page faults' "$sum" 16384 5
	read -r sum _ < <(over_samples $who.er 'Voluntary context switches')
	expect_measured 'voluntary switches' "$sum" 50 200
	read -r _ most < <(over_samples $who.er 'Resident set (RSS)')
	expect_near 'the resident set' "$most" '65 * 2^20' 5
	dwell print -statistics $who.er >statistics
	expect_text statistics '^  Machine memory used, at most: +[1-9][0-9]{7,} bytes$'
	expect_text statistics '^  Machine context switches: +[1-9][0-9]+$'
	expect_text statistics '^  Machine idle time: +[0-9.]+ s$'
	expect_text <(dwell print -sample_detail all $who.er) 'Ended by: +periodic'
done

dwell collect -S off -o manual.er sleep 1.2
expect_no_text <(dwell print -sample_detail all manual.er) periodic
