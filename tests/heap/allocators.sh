#!/bin/bash
# jemalloc and tcmalloc, linked or preloaded, give the counts that glibc does.
# shellcheck source=tests/lib.sh
. "$DWELL_SOURCE/tests/lib.sh"
# shellcheck source=tests/heap/lib.sh
. "$DWELL_SOURCE/tests/heap/lib.sh"

build heap_calls
build_cxx heap_operators
for name in libjemalloc.so.2 libtcmalloc_minimal.so.4; do
	library=$(library_path $name)
	LD_PRELOAD=$library dwell collect -H on -p off -o $name.c.er ./heap_calls >out
	expect_c_calls $name.c.er
	LD_PRELOAD=$library dwell collect -H on -p off -o $name.cxx.er ./heap_operators >out
	expect_cxx_calls $name.cxx.er
done
for name in libjemalloc.so.2 libtcmalloc_minimal.so.4; do
	build heap_calls -Wl,--no-as-needed -l:$name
	dwell collect -H on -o $name.linked.er ./heap_calls >out
	expect_c_calls $name.linked.er
done
