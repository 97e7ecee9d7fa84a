# Sourced by the tests of I/O tracing, after tests/lib.sh.
# shellcheck shell=bash

# io_of EXPERIMENT REGEX: bytes read, reads, bytes written, writes and errors of the matching files.
io_of() {
	dwell print -ioactivity "$1" | pattern=$2 awk '
		$1 ~ /^[0-9]/ { name = $0; for (i = 0; i < 10; i++) sub(/^ *[^ ]+ +/, "", name) }
		$1 ~ /^[0-9]/ && name ~ ENVIRON["pattern"] { a += $2; b += $3; c += $5; d += $6; e += $10 }
		END { printf "%.0f %.0f %.0f %.0f %.0f\n", a, b, c, d, e }'
}

# expect_io EXPERIMENT REGEX FIGURES: those, as a pattern of the shell.
expect_io() {
	local got
	got=$(io_of "$1" "$2")
	# shellcheck disable=SC2053
	[[ $got == $3 ]] || fail "I/O of $2 is '$got', not '$3':"$'\n'"$(dwell print -ioactivity "$1")"
}
