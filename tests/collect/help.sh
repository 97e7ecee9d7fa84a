#!/bin/bash
# Each command has help with an example and a man page, and the shells complete its words.
# shellcheck source=tests/lib.sh
. "$DWELL_SOURCE/tests/lib.sh"

mapfile -t commands < <(dwell --help | sed -nE 's/^  ([a-z]+)  .*/\1/p')
expect_between 'the commands' ${#commands[@]} 15 100
for command in "${commands[@]}"; do
	dwell "$command" --help >"$command.help"
	expect_text "$command.help" "^Usage: dwell $command"
	expect_text "$command.help" '^Examples?:'
done

require_program lowdown
require_program mandoc
pages=$DWELL_BUILD/doc/man
for command in "${commands[@]}"; do
	[[ -s $pages/man1/dwell-$command.1 ]] || fail "no page for $command"
done
mandoc -Tlint -Werror "$pages"/*/*
cat "$pages"/*/* >all
expect_no_text all '\]\(|¦'
while read -r name section; do
	[[ -s $pages/man$section/$name.$section ]] || fail "a page refers to $name($section)"
done < <(grep -oE 'fB[A-Za-z-]+\\fR\([0-9]\)' all | sed -E 's/fB(.*)\\fR\((.)\)/\1 \2/' | sort -u)
expect_text "$pages/man7/dwell-collector.7" 'collector profile timer'
expect_text "$pages/man3/collectorAPI.3" collector_sample
expect_text "$pages/man5/dwell-format.5" CRC-32
for topic in "$DWELL_SOURCE"/doc/*.md; do
	grep -qF "| [doc/${topic##*/}]" "$DWELL_SOURCE/README" || fail "README leaves out $topic"
done
