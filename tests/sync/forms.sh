#!/bin/bash
# Every way to wait is counted once under its own name, and returns what it does untraced.
# shellcheck source=tests/lib.sh
. "$DWELL_SOURCE/tests/lib.sh"
build waits

for scenario in forms odd; do
	./waits $scenario >expected
	for threshold in all on; do
		dwell collect -p off -s $threshold -o $scenario-$threshold.er ./waits $scenario >got
		diff -u expected got
	done
done

./waits forms >calls
expect_between 'waits' "$(total forms-all.er syncn)" "$(wc -l <calls)" "$(wc -l <calls)"
while IFS='(' read -r name _; do
	[[ $name == *timedwait && $name != [cs]* ]] && expected=2 || expected=1
	expect_between "calls of $name" \
		"$(folded_sum forms-all.er ";main;forms;[^;]*${name/old_/pthread_cond_}[^;]*\$" syncn)" "$expected" "$expected"
done < <(grep -v -e '^pthread_mutex_lock' -e '^pthread_join' calls)

count() {
	dwell export folded -m syncn --filter "$2" "$1" | awk '{ sum += $NF } END { print sum + 0 }'
}
expect_between 'timeouts' "$(count forms-all.er 'SRESULT == timed_out')" 7 7
expect_between 'waits for conditions' "$(count forms-all.er 'STYPE == condition')" 4 4
expect_between 'cancelled waits' "$(count odd-all.er 'SRESULT == abandoned')" 2 2

# A free lock is no wait, and neither is one below the threshold.
dwell collect -p off -s on -o free.er ./waits free 100000 >got
expect_between 'waits for a free mutex' "$(count free.er 'STYPE == mutex')" 0 0
dwell print -locks free.er >report
expect_text report 'under the threshold of [1-9][0-9]* us'
dwell collect -p off -s 60000000 -o high.er ./waits forms >got
expect_between 'waits of a minute' "$(total high.er syncn)" 0 0
dwell print -header high.er >report
expect_text report 'threshold.*60000'
