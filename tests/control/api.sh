#!/bin/bash
# API calls have taken effect when they return, however the program is linked and started.
# shellcheck source=tests/lib.sh
. "$DWELL_SOURCE/tests/lib.sh"
# shellcheck source=tests/control/lib.sh
. "$DWELL_SOURCE/tests/control/lib.sh"
require_perf_events

record() {
	rm -rf run.er
	dwell collect -o run.er "$@" >out 2>messages || fail "$(cat messages)"
	expect_no_text messages 'warning.*API'
}

./steered phases thread 1000 >out

for engine in perf ptrace signal; do
	record --engine $engine ./steered phases
	expect_kept run.er kept_first kept_second
	(($(points run.er 'half way; \$\(x\)'))) || fail 'the label is missing'
	record --engine $engine ./steered thread
	expect_kept run.er kept_first kept_second
done

record sh -c 'env -i ./steered phases; exit'
expect_kept run.er kept_first kept_second
record -F off sh -c './steered phases; exit'
dwell print -header run.er >header
expect_no_text header disabled

record -S off ./steered labels 1000
expect_between 'labelled samples' "$(points run.er 'Label.* busy$')" 1000 1000

record ./steered generated
expect_near jit_one "$(inclusive run.er jit_one)" 80e6 30
expect_near jit_two "$(inclusive run.er jit_two)" 160e6 30
expect_near jit_inherited "$(inclusive run.er jit_inherited)" 80e6 30

build steered -L"$DWELL_BUILD" -lcollectorAPI -Wl,-rpath,"$DWELL_BUILD"
readelf -d steered >out
expect_text out 'libcollectorAPI\.so\.1'
record ./steered phases
expect_kept run.er kept_first kept_second

build steered -static -Wl,--gc-sections -s -L"$DWELL_BUILD" -lfcollector
start dwell collect -o first.er ./steered
order phases
dwell ctl $job store experiment second.er
dwell ctl $job enable >out
order phases
finish
expect_near 'a second experiment of a static program' "$(total second.er)" 160e6 20
