# Sourced by every shell test. The test then runs in a fresh folder that is also its HOME, with
# the build tree first in PATH. It passes by reaching its end.
# shellcheck shell=bash
set -euo pipefail

: "${DWELL_BUILD:?run the tests with make check}" "${DWELL_SOURCE:?}"
scratch=$(mktemp -d "${TMPDIR:-/tmp}/dwell-test.XXXXXX")
started=()
MISSED=75 # see tests/trials.sh

clean_up() {
	local pid
	for pid in "${started[@]}"; do
		kill -KILL -- "$pid" 2>/dev/null || true
	done
	chmod -R u+rwx "$scratch" 2>/dev/null || true
	rm -rf "$scratch"
}
trap clean_up EXIT
trap 'echo "FAIL: line $LINENO: $BASH_COMMAND" >&2' ERR

# With no command, dwell print would wait on whatever input make was given.
exec </dev/null

cd "$scratch"
export RUSTUP_HOME=${RUSTUP_HOME:-${HOME:-}/.rustup}
export HOME=$scratch PATH=$DWELL_BUILD:$PATH LC_ALL=C TZ=UTC
unset DEBUGINFOD_URLS DWELL_GDB XDG_CONFIG_HOME XDG_RUNTIME_DIR

fail() {
	echo "FAIL: $*" >&2
	exit 1
}

# Only for something that the machine lacks.
skip() {
	echo "SKIP: $*"
	exit 77
}

require_program() {
	command -v "$1" >/dev/null || skip "$1 is not installed"
}

require_perf_events() {
	build perf_allowed
	./perf_allowed || skip "this machine denies perf_event_open"
}

# build NAME [FLAG...]: compile tests/targets/NAME.c to ./NAME, optimised and without frame pointers.
build() {
	local name=$1
	shift
	# shellcheck disable=SC2086 # CC may carry options
	${CC:-cc} -std=gnu11 -D_GNU_SOURCE -O2 -g -fomit-frame-pointer -fno-optimize-sibling-calls \
		-pthread -Wall -Wextra -Werror -I"$DWELL_SOURCE" -o "$name" \
		"$DWELL_SOURCE/tests/targets/$name.c" "$@"
}

# end_with_test PID: kill this process, which the test started, when the test ends.
end_with_test() {
	started+=("$1")
}

# wait_until COMMAND...: retry for up to a minute.
wait_until() {
	local deadline=$((SECONDS + 60))
	until "$@"; do
		((SECONDS < deadline)) || fail "timed out waiting for: $*"
		sleep 0.02
	done
}

# expect_text FILE REGEX and expect_no_text FILE REGEX
expect_text() {
	grep -aEq -- "$2" "$1" || fail "no match for '$2' in $1:"$'\n'"$(head -n 80 "$1")"
}

expect_no_text() {
	! grep -aEq -- "$2" "$1" || fail "unexpected '$2' in $1:"$'\n'"$(grep -aE -- "$2" "$1" | head)"
}

# expect_no_warning FILE: but for those that a busy machine brings about.
expect_no_warning() {
	grep -aEv 'is <Unattributed>|could not keep up' "$1" >unwarned || true
	expect_no_text unwarned warning
}

# expect_error REGEX COMMAND...: it fails without crashing, and says REGEX on standard error.
expect_error() {
	local pattern=$1 status=0
	shift
	"$@" >error.out 2>error.err || status=$?
	((status > 0 && status < 128)) || fail "status $status from: $*"
	expect_text error.err "$pattern"
}

is_between() {
	awk "BEGIN { exit !(($1) >= ($2) && ($1) <= ($3)) }"
}

# expect_between WHAT VALUE LOW HIGH: for what chance has no part in. The last three are awk expressions.
expect_between() {
	is_between "${@:2}" || fail "$1 is $2, not between $3 and $4"
}

# Prints the clock ticks that this machine has worked, and those that its host has stolen.
machine_ticks() {
	awk '$1 == "cpu" { print $2 + $3 + $4 + $7 + $8, $9 + 0 }' /proc/stat
}
read -r worked_before stolen_before < <(machine_ticks)

# expect_measured WHAT VALUE LOW HIGH: for a sampled or timed value. Stolen time passes on perf's
# clock and not on the target's, so its share is allowed on top. A miss calls for another trial.
expect_measured() {
	local worked stolen
	read -r worked stolen < <(machine_ticks)
	is_between "$2" "$3" "($4) * (1 + $((stolen - stolen_before)) / $((worked - worked_before + 1)))" && return
	echo "MISS: $1 is $2, not between $3 and $4" >&2
	exit "$MISSED"
}

# expect_near WHAT VALUE EXPECTED PERCENT: likewise.
expect_near() {
	expect_measured "$1" "$2" "($3) * (1 - $4 / 100)" "($3) * (1 + $4 / 100)"
}

# folded_sum EXPERIMENT REGEX [METRIC]: the metric's sum over the folded stacks that match.
# Inlined functions are left out, as they depend on the debug files that the machine has.
folded_sum() {
	dwell export folded --inlines off -m "${3:-totalcpu}" "$1" | pattern=$2 awk '
		{ value = $NF; sub(/ [0-9]+$/, "") }
		$0 ~ ENVIRON["pattern"] { sum += value }
		END { printf "%.0f\n", sum }'
}

# inclusive EXPERIMENT FUNCTION [METRIC], and total EXPERIMENT [METRIC]: times are nanoseconds.
inclusive() {
	folded_sum "$1" "(^|;)$2(;|\$)" "${3:-totalcpu}"
}

total() {
	folded_sum "$1" . "${2:-totalcpu}"
}

# as_user COMMAND...: run it without privileges. Root's build tree may be closed to other users,
# so the command gets a copy of the programs.
as_user() {
	if ((EUID != 0)); then
		"$@"
		return
	fi
	if [[ ! -d $scratch/.programs ]]; then
		mkdir "$scratch/.programs"
		find "$DWELL_BUILD" -maxdepth 1 -type f \( -name 'dwell*' -o -name '*.so*' -o -name '*.gdb' \) \
			! -name '*.tar.gz' -exec cp -t "$scratch/.programs" {} +
		chmod 777 "$scratch"
	fi
	PATH=$scratch/.programs:$PATH setpriv --reuid=65534 --regid=65534 --clear-groups "$@"
}

# quality EXPERIMENT LABEL: a figure from the header, summed over the experiment and its descendants.
quality() {
	dwell print -header all "$1" 2>/dev/null | awk -F ': +' -v label="  $2" '
		$1 == label { sum += $2; found = 1 } END { print sum + 0; exit !found }'
}

# said FILE WORD: the number that a target printed after WORD.
said() {
	awk -v word="$2" '$1 == word { print $2; found = 1 } END { exit !found }' "$1"
}

# engines: the clock engines that this machine allows.
engines() {
	build perf_allowed
	! ./perf_allowed || echo perf
	echo ptrace
	echo signal
}
