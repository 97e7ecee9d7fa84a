#!/bin/bash
# In a container, the map has another process id and lies in another /tmp.
# shellcheck source=tests/lib.sh
. "$DWELL_SOURCE/tests/lib.sh"
# shellcheck source=tests/jit/lib.sh
. "$DWELL_SOURCE/tests/jit/lib.sh"
build toy_jit
contain=(unshare --user --map-root-user --mount --pid --fork)
"${contain[@]}" mount -t tmpfs none /tmp || skip "this machine denies user namespaces"

for engine in $(engines); do
	# The runtime's samples do not come out of another PID namespace.
	[[ $engine != signal ]] || continue
	dwell collect --engine="$engine" -o "$engine.er" "${contain[@]}" \
		sh -c 'mount -t tmpfs none /tmp && exec ./toy_jit map' >out
	expect_text out '^pid 1$'
	expect_map_phases "$engine.er"
done
