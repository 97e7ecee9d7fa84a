#!/bin/bash
# Names come from the build that ran: replaced, in a mount namespace, or one of a chain of execs.
# shellcheck source=tests/lib.sh
. "$DWELL_SOURCE/tests/lib.sh"

# make_build NAME: NAME/program and NAME/library.so, with functions named after it.
make_build() {
	local names=("-DIN_PROGRAM=program_$1" "-DIN_LIBRARY=library_$1")
	mkdir "$1"
	build archive_host "${names[@]}" -DLIBRARY -shared -fPIC -Wl,-soname,library.so
	mv archive_host "$1/library.so"
	# shellcheck disable=SC2016
	build archive_host "${names[@]}" -no-pie "$1/library.so" -Wl,-rpath,'$ORIGIN'
	mv archive_host "$1/program"
}

expect_ran() {
	dwell export folded "$1" >stacks
	expect_text stacks 'main;program_ran'
	expect_text stacks 'main;library_ran'
	expect_no_text stacks '(program|library)_other'
}

# start WHO COMMAND...: leaves it running, as $pid.
start() {
	rm -f pid
	: >ready
	# shellcheck disable=SC2016
	"$1" sh -c 'echo $$ >pid; exec "$@"' - "${@:2}" >ready &
	wait_until test -s ready
	pid=$(<pid)
	end_with_test "$pid"
}

attach() {
	$who dwell collect --engine "$engine" -t 0.5 -o "$1" -P "$pid"
	kill "$pid"
	wait
	expect_ran "$1"
}

make_build ran
make_build other
as_user true
# shellcheck disable=SC2016
contained=(unshare -rm sh -c 'mount --bind ran other && exec other/program "$1"' -)
scope=$(cat /proc/sys/kernel/yama/ptrace_scope 2>/dev/null || echo 0)

for engine in $(engines); do
	for who in command as_user; do
		echo "== $engine, $who"
		run=$engine-$who
		may_attach=$((scope == 0))

		$who dwell collect --engine "$engine" -o "$run-exec.er" ran/program 100 other/program 100
		dwell export folded "$run-exec.er/_x1.er" >stacks
		expect_text stacks 'main;program_other'
		expect_no_text stacks '(program|library)_ran'
		rm -r "$run-exec.er/_x1.er"
		expect_ran "$run-exec.er"

		if ((may_attach)); then
			cp -r ran "$run"
			start $who "$run/program" 0
			cp --remove-destination other/* "$run"
			attach "$run-replaced.er"
		fi

		$who unshare -rm true || continue
		$who dwell collect --engine "$engine" -o "$run-inside.er" "${contained[@]}" 200
		expect_ran "$run-inside.er"
		if ((may_attach)); then
			start $who "${contained[@]}" 0
			attach "$run-entered.er"
		fi
	done
done
