#!/bin/bash
# fork, vfork, posix_spawn, system and exec each get an experiment, named by lineage.
# shellcheck source=tests/lib.sh
. "$DWELL_SOURCE/tests/lib.sh"
build family

for engine in $(engines); do
	echo "== $engine"
	as_user dwell collect --engine "$engine" -o "$engine.er" ./family
	while read -r lineage function; do
		expect_near "$function" "$(inclusive "$engine.er" "$function")" 60e6 35
		dwell export folded --inlines off "$engine.er/$lineage" >stacks
		expect_text stacks ";main;$function"
		[[ $lineage == . ]] || [[ $(grep -oE ';in_[a-z]+' stacks | sort -u) == ";$function" ]] ||
			fail "$lineage holds the work of another: $(<stacks)"
	done <<-'EOF'
		. in_founder
		_f1.er in_fork
		_f2_x1.er in_vfork
		_f3_x1.er in_spawn
		_f4_x1_x1.er in_system
		_x1.er in_exec
	EOF

	printf '#!/bin/sh\n./family in_spawn\n/bin/true\nexit 3\n' >script
	chmod +x script
	while read -r follow expected; do
		rm -rf some.er
		dwell collect --engine "$engine" -F "$follow" -o some.er ./script && status=0 || status=$?
		found=$(cd some.er && echo _*.er)
		[[ $status == 3 && $found == "$expected" ]] || fail "-F $follow: status $status, $found"
	done <<-'EOF'
		on _f1.er _f1_x1.er _f2.er _f2_x1.er
		off _*.er
		=fam.* _f1_x1.er
		=fam _*.er
		=_f2.* _f2.er _f2_x1.er
	EOF
done
expect_error '-F: invalid regular expression' dwell collect -F '=(' true
