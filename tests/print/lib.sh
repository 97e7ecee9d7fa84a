# Experiments with known numbers, for the tests of reports and screens.
# shellcheck shell=bash

# generate NAME.er < SCRIPT: tests/print/generate.c describes the script.
generate() {
	"$DWELL_BUILD/tests/print/generate" "$1"
}

generate_example() {
	generate "$1" <<-'END'
		user 1000 main,solve,kernel
		repeat 2
		flush
		user 500 main,solve
		system 500 main,load
	END
}

# expect_output COMMAND... < TEXT: the command succeeds and prints exactly that.
expect_output() {
	"$@" >output.got </dev/null
	diff -u - output.got || fail "wrong output from: $*"
}

# rows ARGUMENT...: only the rows of a report, with single blanks.
rows() {
	dwell print "$@" | awk '$1 ~ /^[0-9]/ { $1 = $1; print }'
}
