#!/bin/bash
# A program that gains rights is refused, reported or recorded by root: never a silent zero.
# shellcheck source=tests/lib.sh
. "$DWELL_SOURCE/tests/lib.sh"
# shellcheck source=tests/attach/lib.sh
. "$DWELL_SOURCE/tests/attach/lib.sh"
require_perf_events
((EUID == 0)) || skip 'only root can make a program that is setuid to another user'
build crowd
build shares
cp "$(command -v id)" id
chown 65533 crowd shares id
chmod u+s crowd shares id
[[ $(./id -u) == 65533 ]] || skip 'setuid has no effect here'

expect_error 'cannot record ./shares: it is setuid.*as root' as_user dwell collect ./shares 10
start_target "${AS_USER[@]}" ./crowd 0 0 0 0
expect_error 'it runs setuid, with the rights of .*65533' as_user dwell collect -P "$target"
end_target

rm ready stop
touch go
start_agent "${AS_USER[@]}" dwell collect -o script.er sh -c './crowd 0 0 0 0; true' >out
wait_until grep -q 'warning: process [0-9]* (crowd) executed a setuid' agent.log
touch stop
end_agent
expect_header script.er 'executed a setuid'

dwell collect -o root.er ./shares 100 >out 2>log
expect_text log 'Using the ptrace engine, as ./shares is setuid'
expect_near 'the work' "$(inclusive root.er work)" 100e6 25
[[ $(dwell collect ./id -u 2>log) == 65533 ]] || fail 'the program lost its rights'
