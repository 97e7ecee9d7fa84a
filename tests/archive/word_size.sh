#!/bin/bash
# A 32-bit program is refused on every engine, before it runs and at an attach.
# shellcheck source=tests/lib.sh
. "$DWELL_SOURCE/tests/lib.sh"

# It spins and exits if it has no argument, and otherwise waits for a signal.
cat >small.s <<'END'
	.globl _start
_start:	mov $200000000, %ecx
0:	dec %ecx
	jnz 0b
	mov $1, %eax
	xor %ebx, %ebx
	cmpl $1, (%esp)
	je 1f
	mov $29, %eax
1:	int $0x80
END
as --32 -o small.o small.s
ld -m elf_i386 -o small small.o
./small || skip 'this kernel runs no 32-bit programs'
./small wait &
pid=$!
end_with_test $pid
wait_until test /proc/$pid/exe -ef small

for engine in auto $(engines); do
	expect_error 'is a 32-bit program' dwell collect --engine "$engine" ./small
	expect_error 'is a 32-bit program' dwell collect --engine "$engine" -t 1 -P $pid
done
! compgen -G '*.er' || fail 'a refusal left an experiment'
for engine in $(engines | grep -v signal); do
	dwell collect --engine "$engine" sh -c './small; true' 2>messages
	expect_text messages '32-bit'
done
kill -0 $pid

require_program gdb
expect_error 'is a 32-bit program' dwell gdb -batch -ex starti -ex 'collector enable' ./small
dwell gdb -batch -ex 'collector enable' -ex run ./small >out 2>&1 </dev/null || true
expect_text out '32-bit'
