#!/bin/bash
# Static counts run nothing and agree with objdump; what cannot be counted is refused.
# shellcheck source=tests/lib.sh
. "$DWELL_SOURCE/tests/lib.sh"

require_program gdb
build modelled -nostdlib -static
build counted -shared -fPIC
chmod -x counted
DWELL_VALGRIND=./absent dwell collect -c static -C 'a note' -o static.er ./modelled 2>err
for known in unused:4 issue:14 forked:9; do
	got=$(inclusive static.er "${known%:*}" instructions)
	expect_between "instructions of ${known%:*}" "$got" "${known#*:}" "${known#*:}"
done
dwell print -header -workingset static.er >report
expect_text report 'a note'
expect_text report 'nothing ran'
expect_text report '^ *3 +1 +3 .* modelled$'

as_user dwell collect -c static -o library.er ./counted >out 2>err
[[ ! -s out ]] || fail 'the program ran'
wanted=$(objdump --disassemble=main --no-show-raw-insn counted | grep -cE '^ +[0-9a-f]+:')
expect_between 'instructions of main' "$(inclusive library.er main instructions)" "$wanted" "$wanted"

echo 'echo ran' >script
expect_error script dwell collect -c static -o bad.er ./script
expect_error 'No such file' dwell collect -c static -o bad.er ./absent
[[ ! -e bad.er ]] || fail 'a refusal left an experiment'
expect_error 'runs nothing' dwell collect -c static -H on ./modelled
expect_error 'runs nothing' dwell collect -c static -P $$
expect_error 'need -c on' dwell collect -c static -N libc ./modelled
expect_error 'on, static or off' dwell collect -c maybe ./modelled

! dwell gdb -batch -ex 'collector task ideal' ./modelled >out 2>&1 || fail 'GDB accepted counting'
expect_text out 'cannot begin here.*dwell collect -c on'
