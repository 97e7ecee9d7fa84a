#!/bin/bash
# Aliases get the name a reader knows, clones join their function, and namesakes stay apart.
# shellcheck source=tests/names/elf_lib.sh
. "$DWELL_SOURCE/tests/names/elf_lib.sh"

# assemble FILE < LINES of `BINDING NAME...`: each line is one function with those names.
assemble() {
	{
		echo ".file \"$1.c\"; .section .note.GNU-stack; .text"
		while read -r binding names; do
			for name in $names; do
				echo ".$binding $name; .type $name, @function; .size $name, 16; $name:"
			done
			echo '.fill 16, 1, 0x90'
		done
	} | run_cc -c -x assembler - -o "$1.o"
}

assemble a <<'END'
local split.cold
local helper
local helper.cold
local split.part.0
globl split
local gone.constprop.0.isra.0
local gone.constprop.1
local taken.isra.0
local twin.lto_priv.0
local twin.lto_priv.1
local twin.lto_priv.1.cold
local promoted.llvm.123456
local outlined._omp_fn.0
globl __GI___libc_malloc __libc_malloc malloc malloc.localalias
globl __libc_start_main_impl __libc_start_main
END
assemble b <<'END'
local helper
local helper.cold
globl taken
END

for linker in $(linkers); do
	echo "== $linker"
	run_cc -fuse-ld="$linker" -shared -nostdlib a.o b.o -o lib.so
	addresses lib.so '[^_e].*|__libc_start_main' | uniq | probe lib.so
	expect_output labels <<-END
		__libc_start_main
		gone
		helper (a.c in lib.so)
		helper (b.c in lib.so)
		malloc
		outlined._omp_fn.0
		promoted
		split
		taken (a.c in lib.so)
		taken (lib.so)
		twin (a.c in lib.so at $(addresses lib.so twin.lto_priv.0))
		twin (a.c in lib.so at $(addresses lib.so twin.lto_priv.1))
	END
done

# A function that calls its own part is not recursive, unless the part calls it back.
whole=$(addresses lib.so split) part=$(addresses lib.so split.part.0)
printf '0x%x,0x%x\n' $((whole + 4)) "$part" | probe lib.so
expect_output names <<<'split 1'
printf '0x%x,0x%x,0x%x,0x%x\n' $((whole + 4)) $((part + 4)) $((whole + 4)) "$part" | probe lib.so
expect_output names <<<'split;split 1'

# An obsolete version loses even to a longer name.
echo 'void release(void) {} __asm__(".symver release, old@V1");' >versions.c
echo 'V1 {}; V2 { release; };' >versions.map
run_cc -shared -fPIC versions.c -Wl,--version-script=versions.map -o full.so
strip -o lib.so full.so
for file in full.so lib.so; do
	addresses full.so release | probe $file
	expect_output names <<<'release 1'
done
