#!/bin/bash
# Names come from the build that ran, or not at all; stripped code has a row per function.
# shellcheck source=tests/lib.sh
. "$DWELL_SOURCE/tests/lib.sh"
# shellcheck source=tests/print/lib.sh
. "$DWELL_SOURCE/tests/print/lib.sh"

require_program nm
require_program strip
cat >program.c <<'END'
volatile int sink;
static void hidden(void) { sink = sink * 3 + 1; }
static void other(void) { sink = sink * 5 + 2; }
void shown(void) { hidden(); other(); }
int main(void) { shown(); return 0; }
END

compile() {
	# shellcheck disable=SC2086 # CC may carry options
	${CC:-cc} -O0 -rdynamic -o program program.c "-Wl,--build-id=$1"
}

# address FUNCTION OFFSET
address() {
	printf '0x%x' $((0x$(nm program | awk -v name="$1" '$3 == name { print $1 }') + $2))
}

# record NAME.er BUILD-ID ARCHIVE
record() {
	generate "$1" <<-END
		elf $PWD/program $2 $3
		user 1 $in_shown,$hidden
		user 2 $in_shown,$in_hidden
		user 4 $in_shown,$other
	END
	mkdir "$1/archives"
}

expect_names() {
	expect_output dwell export folded "$1" <<<$'shown;hidden 3000000\nshown;other 4000000'
}

expect_offsets() {
	dwell export folded "$1" >stacks 2>warnings
	expect_text stacks "^program\+$in_shown;program\+$other 4000000$"
	expect_text warnings "no function names for program.*$2"
	[[ $(wc -l <warnings) == 1 ]] || fail "not one warning: $(cat warnings)"
}

compile 0xaabbccdd
in_shown=$(address shown 4) hidden=$(address hidden 0) in_hidden=$(address hidden 9)
other=$(address other 0)
record plain.er aabbccdd -
record archived.er aabbccdd copy
record archived.er/_f1.er aabbccdd copy
rmdir archived.er/_f1.er/archives
record escaping.er aabbccdd ../../outside
record by_time.er - -
cp program archived.er/archives/copy
cp program outside
expect_names plain.er
expect_names by_time.er
[[ $(rows plain.er archived.er | grep -c hidden) == 1 ]] || fail "one build has two sets of rows"

touch -d '1 hour ago' program
expect_names plain.er
expect_offsets by_time.er 'not the build that was recorded'

strip program
expect_output rows plain.er <<END
0.007 100.00 0.007 100.00 <Total>
0.004 57.14 0.004 57.14 <static>@$other (program)
0.003 42.86 0.003 42.86 <static>@$hidden (program)
0. 0. 0.007 100.00 shown
END

compile 0x11223344
expect_offsets plain.er 'not the build that was recorded'
expect_names archived.er/_f1.er
rm -r program archived.er/_f1.er
expect_names archived.er
expect_offsets escaping.er 'No such file'
truncate -s 2000 archived.er/archives/copy
expect_offsets archived.er 'archives/copy'
