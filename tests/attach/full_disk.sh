#!/bin/bash
# A full disk ends the recording with a message, keeps what was written, and spares the target.
# shellcheck source=tests/lib.sh
. "$DWELL_SOURCE/tests/lib.sh"
# shellcheck source=tests/attach/lib.sh
. "$DWELL_SOURCE/tests/attach/lib.sh"
require_attach
build crowd
mkdir disk
private=(unshare --mount)
((EUID == 0)) || private+=(--map-current-user --keep-caps)
"${private[@]}" mount -t tmpfs none disk 2>/dev/null || skip 'no private mount namespace is allowed here'

# The disk is seen from outside through the root of a process in its namespace.
start_target "${private[@]}" sh -c 'mount -t tmpfs -o size=256k none disk && touch ready && exec sleep 600'
disk=/proc/$target/root$PWD/disk
holder=$target
inside=(nsenter -t "$holder" --mount --wd)
((EUID == 0)) || inside+=(--user --preserve-credentials)

has_samples() {
	(($(inclusive "$1" busy 2>/dev/null || echo 0) > 0))
}

for engine in "${ENGINES[@]}"; do
	start_target "${inside[@]}" ./crowd 0 1 0 600000
	touch go
	start_agent "${inside[@]}" dwell collect --engine "$engine" -p 250u -A off -o disk/full.er -P "$target"
	wait_until has_samples "$disk/full.er"
	! cat /dev/zero >"$disk/filler" 2>/dev/null || fail 'the disk has no end'
	# Its last page still has room, which long labels use up.
	until has_ended "$agent"; do
		"${inside[@]}" dwell ctl "$target" sample record "$(head -c 150 /dev/urandom | base64 -w0)" >/dev/null 2>&1 || true
	done
	! wait "$agent" || fail "$engine: the status hides the failure"
	expect_text agent.log 'recording ended early.*keeps what was written.*No space left on device'
	is_free "$target" || fail "$engine holds on"
	has_samples "$disk/full.er" || fail 'nothing was kept'

	expect_error 'No space left on device' "${inside[@]}" dwell collect --engine "$engine" -d disk -P "$target" -t 1
	is_free "$target" || fail "$engine holds on"
	kill -KILL "$target"
	rm -r "${disk:?}"/*
done
