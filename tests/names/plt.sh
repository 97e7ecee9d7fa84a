#!/bin/bash
# Every instruction of a PLT stub is named after its target, with any linker and binding.
# shellcheck source=tests/names/elf_lib.sh
. "$DWELL_SOURCE/tests/names/elf_lib.sh"

cat >program.c <<'END'
#include <stdio.h>
#include <stdlib.h>
static int plain(void) { return 0; }
static int (*choose(void))(void) { return plain; }
__attribute__((ifunc("choose"))) int pick(void);
void *volatile taken;
int main(int argc, char **argv) { taken = puts; return puts(argv[0]) + pick() + !getenv("A"); }
END

# The start of the stub that main calls in the given position, and the start of its jump.
stub() {
	local start
	start=0x$(objdump -d --disassemble=main program | awk -v wanted="$1" '/\tcall/ && ++n == wanted { print $(NF - 1) }')
	echo "$start"
	objdump -D --start-address="$start" --stop-address=$((start + 16)) program |
		awk '/jmp/ && !n++ { sub(":", ""); print "0x" $1 }'
}

for linker in $(linkers); do
	for flags in -Wl,-z,lazy -Wl,-z,now '-no-pie -fno-pie' '-fcf-protection -Wl,-z,ibtplt'; do
		[[ $flags != *ibtplt || $linker == bfd ]] || flags='-fcf-protection -Wl,-z,force-ibt'
		# shellcheck disable=SC2086 # several flags
		run_cc -O0 -fuse-ld="$linker" $flags program.c -o program 2>/dev/null || continue
		echo "== $linker $flags"
		{ stub 1 && stub 2 && stub 3; } | probe program
		expect_output names <<<$'getenv@plt 2\npick@plt 2\nputs@plt 2'
	done
done
[[ -d probe.er ]] || skip 'no linker works'

if run_cc -O0 -static program.c -o program 2>/dev/null; then
	stub 2 | probe program
	expect_output names <<<'pick@plt 2'
fi
