#!/bin/bash
# Linking with a mapfile puts the functions that ran on fewer pages, with lld and with gold.
# shellcheck source=tests/lib.sh
. "$DWELL_SOURCE/tests/lib.sh"
# shellcheck source=tests/print/lib.sh
. "$DWELL_SOURCE/tests/print/lib.sh"
read -ra cc <<<"${CC:-cc}"

# Each hot function is a page from the next. One has the name of a compiler's clone.
{
	echo 'int busy3(void) __asm__("busy3.isra.0");'
	for i in {0..15}; do
		echo "int busy$i(void) { return $i; }"
		echo "void idle$i(void) { __asm__(\".skip 4096\"); }"
	done
	echo 'int main(void) { return busy0(); }'
} >program.c
"${cc[@]}" -ffunction-sections -c program.c
"${cc[@]}" -o program program.o

# hot_pages PROGRAM
hot_pages() {
	nm "$1" | awk '$3 ~ /^busy/ { print substr($1, 1, length($1) - 3) }' | sort -u | wc -l
}

{
	echo "elf $PWD/program - -"
	nm program | awk '$3 == "main" { main = $1 } $3 ~ /^busy/ { at[substr($3, 5) + 1] = $1 }
		END { for (i in at) print "user", i, "0x" main ",0x" at[i] }'
} | generate a.er
dwell print -mapfile program order a.er >said
expect_text said 'mapfile: 17$'
[[ $(grep -v '^[#.]' order | sed -n '1p; 13p; $p' | xargs) == 'busy15 busy3.isra.0 main' ]] ||
	fail "wrong order: $(cat order)"
dwell print -mapfile ./program order a.er >said
dwell print -mapfile "$PWD/program" - a.er | cmp - order

expect_error "no load object 'other'; there are: program" dwell print -mapfile other order a.er
expect_error 'program exists and is not a mapfile' dwell print -mapfile program program a.er
expect_error 'cannot write /dev/full' dwell print -mapfile program /dev/full a.er

# relink LINKER OPTION
relink() {
	require_program "ld.$1"
	"${cc[@]}" -fuse-ld="$1" -o plain program.o
	"${cc[@]}" -fuse-ld="$1" -o ordered program.o "-Wl,--fatal-warnings,$2"
	./ordered
	expect_between "hot pages from $1" "$(hot_pages plain)" 16 16
	expect_between "hot pages from $1 with the mapfile" "$(hot_pages ordered)" 1 2
}

relink lld --symbol-ordering-file=order,--no-warn-symbol-ordering
relink gold --section-ordering-file=order
