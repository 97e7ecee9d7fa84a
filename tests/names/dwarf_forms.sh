#!/bin/bash
# Lines and inlined frames are the same in every form of DWARF, from gcc and clang, also mixed.
# shellcheck source=tests/lib.sh
. "$DWELL_SOURCE/tests/lib.sh"
# shellcheck source=tests/names/dwarf_lib.sh
. "$DWELL_SOURCE/tests/names/dwarf_lib.sh"

compilers=("$cc")
! command -v clang >/dev/null || compilers+=(clang)
# Else gcc starts a list with the empty range 0 to 0, which in DWARF 4 ends it for every reader.
compile "$cc" -gdwarf-4 -ffunction-sections -c two.c
for compiler in "${compilers[@]}"; do
	for flags in -gdwarf-4 -gdwarf-5 '-gdwarf-4 -gsplit-dwarf' '-gdwarf-5 -gsplit-dwarf' \
		'-gdwarf-5 -ffunction-sections'; do
		echo "$compiler $flags"
		# shellcheck disable=SC2086
		compile "$compiler" $flags -c one.c
		link_program mixed one.o two.o
		record mixed
		expect_chains mixed
	done
done

link_program plain -g one.c two.c
for method in zlib zlib-gnu zstd; do
	objcopy "--compress-debug-sections=$method" plain "$method" || continue
	record "$method"
	expect_chains "$method"
done

record plain
read -r address <plain.addresses
locate plain <<<"about $address" >about
expect_output head -n 3 about <<<$'inner shared.h:3\nouter shared.h:7\nmain one.c:3'
byte=$(objdump -s --start-address="$address" --stop-address=$((address + 1)) -j .text plain |
	awk 'END { print $2 }')
expect_output tail -n 1 about <<<"$byte"
locate plain <<<"lines $PWD/shared.h" >lines
while read -r address; do
	expect_output awk -v at=$((address)) "\$1 <= at && at < \$2 { print \$3 }" lines <<<5
done <plain.addresses
locate plain <<<tree | sort >nodes
expect_output cat nodes <<'END'
inner shared.h:5
inner shared.h:5
main one.c:5
outer shared.h:9
two two.c:4
END
