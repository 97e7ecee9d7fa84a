#!/bin/bash
# No seeded run of keys, clicks and resizes crashes or hangs the analyzer, on any kind of data.
# shellcheck source=tests/lib.sh
. "$DWELL_SOURCE/tests/lib.sh"
# shellcheck source=tests/print/lib.sh
. "$DWELL_SOURCE/tests/print/lib.sh"
build typist -lutil
build shares

generate_example example.er
generate empty.er </dev/null
generate wide.er <<<$'thread 1 0\nrandom 2000 300\npoint 900 5 5 half\nthread 2 1\nsleep 50 main,nap'
dwell collect -H on -s all -i on --addrspace on -S 0.01 -o traced.er ./shares 30 >/dev/null 2>&1

export TERM=xterm-256color LC_ALL=C.UTF-8 EDITOR=true VISUAL=true
seed=${DWELL_TEST_SEED:-1}
for experiments in empty.er wide.er traced.er 'example.er wide.er'; do
	# shellcheck disable=SC2086 # one or two names
	./typist random "$((seed++))" "${DWELL_TEST_KEYS:-700}" dwell view $experiments ||
		fail "status $? on $experiments with seed $((seed - 1))"
done
