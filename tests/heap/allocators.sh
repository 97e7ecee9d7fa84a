#!/bin/bash
# jemalloc and tcmalloc, linked or preloaded, give the counts that glibc does.
# shellcheck source=tests/lib.sh
. "$DWELL_SOURCE/tests/lib.sh"
# shellcheck source=tests/heap/lib.sh
. "$DWELL_SOURCE/tests/heap/lib.sh"

# preloaded LIBRARY EXPERIMENT PROGRAM: the library goes into the program, and not into dwell.
preloaded() {
	# shellcheck disable=SC2016 # for the inner shell
	dwell collect -H on -p off -o "$2" sh -c 'LD_PRELOAD=$LD_PRELOAD:$0 exec "$1"' "$1" "$3" >out
}

build heap_calls
build_cxx heap_operators
for name in libjemalloc.so.2 libtcmalloc_minimal.so.4; do
	library=$(library_path $name)
	preloaded "$library" $name.c.er ./heap_calls
	expect_c_calls $name.c.er/_x1.er
	preloaded "$library" $name.cxx.er ./heap_operators
	expect_cxx_calls $name.cxx.er/_x1.er
done
for name in libjemalloc.so.2 libtcmalloc_minimal.so.4; do
	build heap_calls -Wl,--no-as-needed -l:$name
	dwell collect -H on -o $name.linked.er ./heap_calls >out
	expect_c_calls $name.linked.er
done
