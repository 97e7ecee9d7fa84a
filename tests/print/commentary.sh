#!/bin/bash
# The remarks that GCC and Clang save appear above their lines, by class.
# shellcheck source=tests/lib.sh
. "$DWELL_SOURCE/tests/lib.sh"
# shellcheck source=tests/print/lib.sh
. "$DWELL_SOURCE/tests/print/lib.sh"
# shellcheck source=tests/print/listings_lib.sh
. "$DWELL_SOURCE/tests/print/listings_lib.sh"

require_program gcc
cat >loop.c <<'END'
static int square(int x) { return x * x; }
void opaque(void);
void add(int *restrict a, int *restrict b, int n)
{
	for (int i = 0; i < n; i++)
		a[i] += square(b[i]);
	opaque();
}
END

# check COMPILER FLAG
check() {
	rm -rf out
	mkdir out
	"$@" -O3 -g -fPIC -c -o out/loop.o loop.c
	"$1" -shared -o out/libloop.so out/loop.o
	dwell src out/libloop.so >got
	expect_no_text got Warning
	expect_text got '^6\. {17}a'
	sed -n '/^4\./,/^5\./p' got >above
	expect_text above 'Optimized: .*vectorized'
	sed -n '/^5\./,/^6\./p' got >above
	expect_text above 'Optimized: .*[Ii]nlin.*add'
	expect_text got 'Missed: .*opaque'

	dwell src -scc inline -source add 1 out/libloop.so >got
	expect_text got 'square.* into'
	expect_no_text got 'vectorized'
	dwell src -cc basic -disasm add 1 out/libloop.so >got
	expect_text got 'vectorized'
	expect_no_text got 'Missed'
	dwell src -cc none out/libloop.so >got
	expect_no_text got 'Optimized|Missed'
}

check gcc -fopt-info-optimized-missed=out/loop.optinfo
check gcc -fsave-optimization-record

mkdir elsewhere
mv out/*.json.gz elsewhere
generate a.er <<-END
	elf $PWD/out/libloop.so $(readelf -n out/libloop.so | awk '/Build ID/ { print $3 }') -
	user 10 0x$(nm out/libloop.so | awk '$3 == "add" { print $1 }')
END
listing -source add a.er
expect_no_text got Optimized
listing -addpath elsewhere -scc loop:version -source add a.er
expect_text got '^Compiler: GNU C'
expect_text got '^Optimized: loop vectorized'
expect_no_text got Inlining
touch -d tomorrow elsewhere/*
listing -addpath elsewhere -source add a.er
expect_text got '^Warning: .*may be from another build'
truncate -s 200 elsewhere/*
listing -addpath elsewhere -source add a.er
expect_text got '^Warning: commentary is missing from .*cut short'

require_program clang
check clang -fsave-optimization-record
echo '{ ]' >>out/loop.opt.yaml
dwell src out/libloop.so >got
expect_text got '^Warning: commentary is missing from .*loop.opt.yaml: line [0-9]+'
