#!/bin/bash
# Each byte is counted once, whichever call moves it, and every report shows it.
# shellcheck source=tests/lib.sh
. "$DWELL_SOURCE/tests/lib.sh"
# shellcheck source=tests/io/lib.sh
. "$DWELL_SOURCE/tests/io/lib.sh"
for flags in -U_FORTIFY_SOURCE '-D_FORTIFY_SOURCE=2 -D_FILE_OFFSET_BITS=64'; do
	# shellcheck disable=SC2086
	build io_calls -U_FORTIFY_SOURCE $flags
	rm -rf forms.er
	dwell collect -i on -o forms.er ./io_calls forms 2>messages
	expect_text messages ' I/O calls \(20076 bytes read, 20070 written\)'
	expect_io forms.er '/plain$' '70 8 50 5 0'
	expect_io forms.er '/copy$' '0 0 14 2 0'
	expect_io forms.er '^pipe:\[[0-9]+\]$' '6 1 6 1 0'
	expect_io forms.er '/stdio$' '20000 * 20000 * 0'
	expect_io forms.er '/missing$' '0 0 0 0 1'
	expect_io forms.er '^<Not open>$' '0 0 0 0 2'

	rm -f door
	rm -rf sockets.er
	dwell collect -i on -o sockets.er ./io_calls sockets >said
	port=$(said said port)
	expect_io sockets.er "^tcp:127.0.0.1:[0-9]+->127.0.0.1:$port\$" '0 0 30 3 0'
	expect_io sockets.er "^tcp:127.0.0.1:$port->" '30 3 0 0 0'
	expect_io sockets.er '^unix:\[[0-9]+\]->door$' '0 0 30 3 0'
	expect_io sockets.er '^unix:\[[0-9]+\]door$' '30 3 0 0 0'
done

expect_between 'bytes through stdio' "$(inclusive forms.er use_stdio iowritebytes)" 20000 20000
expect_between 'errors' "$(total forms.er ioerrorcnt)" 3 3
dwell print -iostat -iodetail -iocallstack forms.er >report
expect_text report '^  Total: +20076 bytes$'
expect_text report '^  No such file or directory: +1$'
expect_text report ' 14 .* [0-9]+ +[0-9]+ +/.*/copy$'
expect_text report '^Stack #[0-9]+, Write Time = .*, Write Bytes = 10, Write Count = 1$'
expect_text report '^  use_stdio, line [0-9]+ in "io_calls.c"'
dwell print -filters "IOFILE == TEXTID(\"$(pwd -P)/plain\") && IOTYPE == read && IONBYTE < 10" -iostat forms.er >report
expect_text report '^  Total: +20 bytes$'
expect_error 'no file has that name' dwell print -filters 'IOFILE == TEXTID("none")' -iostat forms.er
dwell print -locks forms.er >report
expect_text report 'has no synchronization tracing data'
