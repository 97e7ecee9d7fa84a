#!/bin/bash
# A set-user-ID program keeps its privileges under the ptrace engine.
# shellcheck source=tests/lib.sh
. "$DWELL_SOURCE/tests/lib.sh"
((EUID == 0)) || skip 'only root can make a set-user-ID program for another user'
install -m 4755 "$(command -v id)" privileged-id
[[ $(as_user ./privileged-id -u) == 0 ]] || skip 'set-user-ID has no effect here'

as_user dwell collect --engine ptrace sh -c './privileged-id -u; ./privileged-id -ru' >out 2>messages
[[ $(xargs <out) == '0 65534' ]] || fail "it ran as: $(<out)"
expect_text messages 'privileged-id, which needs privileges'
