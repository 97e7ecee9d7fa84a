#!/bin/bash
# What a call of the collector API costs the caller, outside an experiment and inside one.
# shellcheck source=tests/bench/lib.sh
. "$DWELL_SOURCE/tests/bench/lib.sh"
build steered -L"$DWELL_BUILD" -lcollectorAPI -Wl,-rpath,"$DWELL_BUILD"

for ((round = 0; round < ROUNDS; round++)); do
	rm -rf run.er
	./steered 50000000 | said - nanoseconds >>outside.times
	dwell collect -o run.er ./steered 2000 2>messages | said - nanoseconds >>inside.times
done
heading 'A call of collector_pause or collector_resume' ' '
row 'outside an experiment' '' "$(calc %.1f "$(median outside 1)") ns" '5 ns'
row 'inside one' '' "$(calc %.0f "$(median inside 1) / 1000") us"
