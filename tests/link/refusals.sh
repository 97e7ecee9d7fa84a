#!/bin/bash
# A target that cannot be traced gets an error, and such a descendant a warning.
# shellcheck source=tests/lib.sh
. "$DWELL_SOURCE/tests/lib.sh"
# shellcheck source=tests/link/lib.sh
. "$DWELL_SOURCE/tests/link/lib.sh"
mv linked dynamic
build linked -Wl,--dynamic-linker=/lib/ld-musl-x86_64.so.1
mv linked musl
build linked -static

expect_error 'linked is statically linked' dwell collect -H on -o static.er ./linked
expect_no_text error.out lot
[[ ! -e static.er ]] || fail 'an experiment was left'
expect_error 'musl does not use glibc' dwell collect -i on -o musl.er ./musl
if ((EUID == 0)); then
	install -m 4755 -o 65534 dynamic setuid
	expect_error 'set-user-ID|setuid' dwell collect -H on -o setuid.er ./setuid
fi

start_cued
expect_error 'statically linked' dwell collect -H on -o attached.er -P "$target" -t 0.1
dwell doctor "$target" | xargs >out
expect_text out 'heap, locks, I/O, fpe no: it is statically linked'
touch go.{1..5}
wait "$target"

# A failed command changes nothing.
clear_cues
dwell collect -o live.er ./linked cued 2>err &
end_with_test $!
wait_until test -e done.0
expect_error 'statically linked' dwell ctl live.er heaptrace on
dwell ctl live.er show >out
expect_text out 'heaptrace +off'
touch go.{1..5}
wait $!

for engine in $(engines); do
	dwell collect --engine="$engine" -H on -o "$engine.er" sh -c './linked; ./dynamic' >out 2>err
	expect_text err 'cannot trace linked \(process [0-9]+\): it is statically linked'
	expect_lots "$engine.er" one=100 three=300 two=200
done

dwell collect --engine=ptrace -H on -o unseen.er ./dynamic unseen program 2>err
expect_text err "cannot trace dynamic .*without Dwell's runtime"
