#!/bin/bash
# Debug files come from a debuginfod server only if DEBUGINFOD_URLS says so, and are checked.
# shellcheck source=tests/names/elf_lib.sh
. "$DWELL_SOURCE/tests/names/elf_lib.sh"

require_program busybox
grep -q 'define HAVE_ELFUTILS_DEBUGINFOD_H' "$DWELL_BUILD/config.h" || skip 'libdebuginfod is missing'
unset XDG_CACHE_HOME DEBUGINFOD_CACHE_PATH
export no_proxy=127.0.0.1

id=aa$(printf '%038d' 1)
served=server/buildid/$id/debuginfo
two_functions right.debug "-Wl,--build-id=0x$id"
two_functions wrong.debug -Dhidden=wrong
strip -o lib.so right.debug
addresses right.debug hidden | probe lib.so
install -D right.debug "$served"

# Succeeds once a server of ours listens, on a port that turned out to be free.
serve() {
	if [[ ! -d /proc/${server:-none} ]]; then
		port=$((20000 + RANDOM % 10000))
		busybox httpd -f -p "127.0.0.1:$port" -h server &
		server=$!
		end_with_test $server
	fi
	local socket
	socket=$(awk -v at="$(printf '0100007F:%04X' "$port")" '$2 == at && $4 == "0A" { print $10 }' /proc/net/tcp)
	[[ $(readlink /proc/"$server"/fd/*) == *"socket:[$socket]"* ]]
}
wait_until serve

stripped="<static>@$(addresses right.debug hidden) 1"
expect_output names <<<"$stripped"
export DEBUGINFOD_URLS=http://127.0.0.1:$port
DEBUGINFOD_CACHE_PATH=$PWD/first expect_output names <<<'hidden 1'
cp wrong.debug "$served"
DEBUGINFOD_CACHE_PATH=$PWD/second expect_output names <<<"$stripped"
expect_one_warning 'another build'
rm "$served"
DEBUGINFOD_CACHE_PATH=$PWD/third expect_output names <<<"$stripped"
expect_no_text warnings .
