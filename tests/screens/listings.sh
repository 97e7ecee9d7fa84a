#!/bin/bash
# Listings open at the right row, follow calls, link their cursors, and survive a missing source.
# shellcheck source=tests/lib.sh
. "$DWELL_SOURCE/tests/lib.sh"
# shellcheck source=tests/screens/lib.sh
. "$DWELL_SOURCE/tests/screens/lib.sh"
# shellcheck source=tests/print/listings_lib.sh
. "$DWELL_SOURCE/tests/print/listings_lib.sh"

require_program gcc
write_program
compile gcc -O0
record a.er
hot=$(at imul)
cat >editor <<-'END'
	printf '%s\n' "$@" >edited
	exit 3
END
export VISUAL='sh editor'

open_view source:lines:pcs a.er
see '^>## +75\.00 +75\.00 +7 +sink \*= 1234567;'
see '^ work\.c:7 .* 3\.000 sec\.'
keys '}' Enter
see '^>.* 22\.50 +3 +sink \^= 77;'
keys BSpace
see '^>.* 8 +step\(\); +-> inlined step'
keys '}' d
see '^>.* 100\.00 .* callq .*<spin>'
keys Enter
see '^-- spin in program'
keys '*'
see "^>## +75\\.00 +75\\.00 +${hot#0x} .* imull"
keys / jne Enter Enter
see '^>.* ,\|> movl'

keys 3 g Down Enter
see "^>## .* ${hot#0x} .*imull"
keys 2 Enter
see '^>## .* 7 +sink'
resize 200 50
keys x
see "${hot#0x}\\*.*imull"
keys Down Space
see '\|>.* 22\.50 .*xorl .* inlined step'
resize 80 24

# The path reaches the editor as it is.
# shellcheck disable=SC2016
odd='a $(touch ran) b'
mv src "$odd"
open_view source a.er
see 'No source, so this is the disassembly'
see "^>## .* ${hot#0x} .*imull"
keys : "addpath $odd" Enter
see '^>## .* 7 +sink'
keys e
see 'sh editor ended with status 3'
[[ $(<edited) == "+7"$'\n'*"$odd/work.c" && ! -e ran ]] || fail "the editor got: $(<edited)"

record b.er
keys : 'add_exp b.er' Enter : 'compare ratio' Enter
see '^>## +3\.000 +x +1\.000 .* 7 +sink'
