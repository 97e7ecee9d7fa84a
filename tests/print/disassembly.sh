#!/bin/bash
# Disassembly has every instruction with its numbers, also in cold parts and stripped code.
# shellcheck source=tests/lib.sh
. "$DWELL_SOURCE/tests/lib.sh"
# shellcheck source=tests/print/lib.sh
. "$DWELL_SOURCE/tests/print/lib.sh"
# shellcheck source=tests/print/listings_lib.sh
. "$DWELL_SOURCE/tests/print/listings_lib.sh"

require_program gcc
require_program strip
write_program
compile gcc -O0
record a.er
hot=$(at imul)
spin=$(objdump -t program | awk '$NF == "spin" { sub(/^0+/, "", $1); print $1 }')

listing -disasm spin a.er
expect_text got "^## 3\.000 3\.000 \[ 7\] ${hot#0x}: imull"
expect_text got "^## 0\.100 4\.000 \[12\] [0-9a-f]+: callq 0x$spin <spin>$"
expect_text got '^7\. sink \*= 1234567;'
expect_text got '^\[ 7\] [0-9a-f]+\* <branch target>$'
expect_text got '^<Function: spin, instructions from source file step.h>'
expect_text got '^<Function: unused>'

listing -dcc hex:nosrc -dthresh 10 -fdisasm spin a.er
expect_text got '^## 0\.900 0\.900 \[3\] [0-9a-f]+: 83 f0 4d xorl'
expect_no_text got 'sink|main'
diff <(grep -Eo '\] [0-9a-f]+:' got | cut -c3-) \
	<(objdump --disassemble=spin --no-show-raw-insn program | awk '/^ / { print $1 }') ||
	fail "objdump finds other instructions"
listing -dcc asrc -dis work.c a.er
expect_text got '^## 3\.000 3\.000 7\. sink'
expect_error "'hax' is none of" dwell print -dcc hax a.er

# Without an experiment.
dwell src program >got
expect_text got '^ 7\. sink \*= 1234567;'
dwell src -func -outfile got program
expect_text got "^0x0+$spin +[0-9]+  spin$"
dwell src -disasm all -1 program >got
expect_text got '<Function: _start>'
expect_text got 'callq +\*.*<__libc_start_main'
expect_error "no function or source file 'nothing'" dwell src -source nothing 1 program
expect_error 'would overwrite' dwell src -outfile program program
expect_error 'src/work.c' dwell src src/work.c

strip program
listing -disasm "<static>@0x$spin" a.er
expect_text got "^## 3\.000 3\.000 \[\?\] ${hot#0x}: imull"
expect_error 'build it with -g' dwell print -source "<static>@0x$spin" a.er

cat >cold.c <<'END'
#include <stdlib.h>
int main(int count, char **words)
{
	if (count > 5)
		abort();
	__asm__("vpternlogd $0xfe, 64(%rax), %ymm17, %ymm18; kmovd %k1, %eax; cpuid");
	return !words;
}
END
gcc -O2 -o cold cold.c
dwell src -disasm main 1 cold >got
expect_text got '<Function: main \[cold\]>'
expect_text got 'callq .*<abort@plt>'
expect_text got ': +cpuid$'
