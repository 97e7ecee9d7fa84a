#!/bin/bash
# MiniDebugInfo is merged with the dynamic symbols; a damaged or endless one costs a warning.
# shellcheck source=tests/names/elf_lib.sh
. "$DWELL_SOURCE/tests/names/elf_lib.sh"

require_program xz
two_functions full.so
objcopy --only-keep-debug full.so symbols
objcopy --strip-all --keep-symbol=hidden symbols
xz symbols

embed() {
	objcopy --strip-all --add-section ".gnu_debugdata=$1" full.so lib.so
	addresses full.so 'hidden|shown' | probe lib.so
}

embed symbols.xz
expect_output names <<<$'hidden 1\nshown 1'
expect_no_text warnings .

head -c 100 symbols.xz >cut.xz
echo text | xz >text.xz
head -c 257M /dev/zero | xz -0 >endless.xz
for case in cut:damaged 'text:no ELF' endless:limit; do
	embed "${case%:*}.xz"
	expect_output names <<<"<static>@$(addresses full.so hidden) 1"$'\nshown 1'
	expect_one_warning "gnu_debugdata.*${case#*:}"
done
