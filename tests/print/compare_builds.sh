#!/bin/bash
# Functions and lines are matched across builds that differ in name, addresses and line numbers.
# shellcheck source=tests/lib.sh
. "$DWELL_SOURCE/tests/lib.sh"
# shellcheck source=tests/print/lib.sh
. "$DWELL_SOURCE/tests/print/lib.sh"
read -ra cc <<<"${CC:-cc}"

cat >one.c <<'END'
static void helper(void) { __asm__("in_one: nop"); }
int main(void)
{
	__asm__("first: nop");
	__asm__("second: nop");
	helper();
}
END
cat >two.c <<'END'
static void helper(void) { __asm__("in_two: nop"); }
void other(void) { helper(); }
END

# run PROGRAM LABEL=SAMPLES...
run() {
	local item
	{
		echo "elf $PWD/$1 - -"
		for item in "${@:2}"; do
			nm "$1" | awk -v label="${item%=*}" '$3 == label { print "user 1 0x" $1 }'
			echo "repeat $((${item#*=} - 1))"
		done
	} | generate "$1.er"
}

"${cc[@]}" -g -o old one.c two.c
sed -i '2i int added(void)\n{ return 1; }' one.c
"${cc[@]}" -g -o new two.c one.c
run old first=100 second=50 in_one=20 in_two=5
run new first=10 second=51 in_two=6 in_one=21

expect_output rows -metrics e.totalcpu -compare delta -functions old.er new.er <<'END'
0.175 -0.087 * <Total>
0.150 -0.089 * main
0.020 +0.001 helper (one.c in old)
0.005 +0.001 helper (two.c in old)
END
expect_output rows -metrics e.totalcpu -compare on -limit 3 -lines old.er new.er <<'END'
0.175 0.088 * <Total>
0.100 0.010 * main, line 4 in "one.c", moved to 6
0.050 0.051 main, line 5 in "one.c", moved to 7
END

# The listing is of the later build, and the earlier one's values move to its lines.
for name in main one.c; do
	dwell print -metrics e.totalcpu -compare delta -source "$name" old.er new.er >listing
	expect_text listing '^## +0\.100 +-0\.090 \* +6\. +__asm__\("first'
	expect_text listing '^ +0\.050 +\+0\.001 +7\. +__asm__\("second'
	expect_text listing '^ +0\.020 +\+0\.001 +1\. static void helper'
	expect_text listing '^ +4\. int main'
	expect_no_text listing Warning
done

# One function has stopped running, and one is gone.
sed -i '1d; /helper/d' one.c
"${cc[@]}" -g -o last one.c two.c
run last in_two=1
dwell print -metrics e.totalcpu -compare on -source one.c new.er old.er last.er >listing
expect_text listing '^## +0\.010 +0\.100 \* +0\. +5\. +__asm__\("first'
expect_text listing '^Warning: helper in .*/old has values with no line here'
