#!/bin/bash
# Libraries that come and go are traced from their constructors on, each under its own name.
# shellcheck source=tests/lib.sh
. "$DWELL_SOURCE/tests/lib.sh"
# shellcheck source=tests/trace/lib.sh
. "$DWELL_SOURCE/tests/trace/lib.sh"

build_plugins
for flags in '-pie' '-no-pie -fno-pie'; do
	rm -rf reload.er
	# shellcheck disable=SC2086 # several flags
	build traced_hazards $flags
	trace reload -p off ./traced_hazards reload ./first.so ./second.so
	expect_exact reload
	expect_calls reload 50 '^_start;.*;load_and_unwind;.*;on_load;in_first;malloc$'
	expect_calls reload 50 '^_start;.*;load_and_unwind;.*;on_load;in_second;malloc$'
done

# Eight threads in the loader, the unwinder and the allocator at once.
trace loader ./traced_hazards loader ./first.so ./second.so
expect_exact loader
expect_calls loader 0 '<Truncated-stack>|<Unknown>'
