#!/bin/bash
# A 32-bit program is refused on every engine: before it runs, at an attach and as a descendant.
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
for engine in $(engines); do
	for command in './small && ./small' 'env PATH=/absent:. small'; do
		dwell collect --engine "$engine" sh -c "$command" 2>messages
		(($(grep -c 'cannot sample small: it is a 32-bit program' messages) == 1)) ||
			fail "not one warning from $engine: $(cat messages)"
	done
done
kill -0 $pid

# A 32-bit loader would complain of the signal engine's library.
if [[ -x /lib/ld-linux.so.2 ]]; then
	ld -m elf_i386 -pie --dynamic-linker /lib/ld-linux.so.2 -o loaded small.o
	dwell collect --engine signal sh -c './loaded 2>complaints'
	diff /dev/null complaints
fi

require_program gdb
expect_error 'is a 32-bit program' dwell gdb -batch -ex starti -ex 'collector enable' ./small
rm -r ./*.er
expect_error 'is a 32-bit program' dwell gdb -batch -ex 'collector enable' -ex run ./small </dev/null
! compgen -G '*.er' || fail 'a refused run left an experiment'
dwell gdb -batch -ex 'collector enable' -ex run -ex 'collector disable' -ex run ./small >out </dev/null
expect_text out 'exited normally'
