#!/bin/bash
# Only its owner controls a collection; neither a mute client nor a bad folder harms it.
# shellcheck source=tests/lib.sh
. "$DWELL_SOURCE/tests/lib.sh"
# shellcheck source=tests/control/lib.sh
. "$DWELL_SOURCE/tests/control/lib.sh"
require_perf_events
build mute_client

start dwell collect -o run.er ./steered
folder=/tmp/dwell-$EUID
[[ $(stat -c %a:%u "$folder") == "700:$EUID" ]] || fail "$folder is not private"
./mute_client "$folder/$target.$job" 300 dwell ctl "$target" status >out
expect_text out 'is recording'
if ((EUID == 0)); then
	expect_error 'belongs to another user' as_user dwell ctl "$target" pause
	expect_error 'belongs to another user' as_user dwell ctl run.er pause
	expect_error 'Permission denied' as_user ls "$folder"
	is_in_state "$target" recording
fi
finish

# The rest needs a /tmp of its own. Our files stay in reach through the working directory.
unshare -m true 2>/dev/null || exit 0
as_user true
for trouble in 'mkdir -m 777 @/dwell-0:open to other users' 'ln -s . @/dwell-0:a symbolic link' \
	'install -d -m 700 -o 65534 @/dwell-0:belongs to user 65534'; do
	setup=${trouble%:*}
	unshare -m sh -c "mount -t tmpfs none /tmp && ${setup/@//tmp} &&
		mkdir -p '$PWD' && mount -c --bind . '$PWD' && cd '$PWD' &&
		.programs/dwell collect -o bad.er ./steered phases" 2>messages
	expect_text messages "warning: dwell ctl cannot reach.*${trouble#*:}"
	expect_kept bad.er kept_first kept_second
	rm -r bad.er
done
