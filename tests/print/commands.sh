#!/bin/bash
# Commands run left to right and may be shortened; mistakes get clear errors.
# shellcheck source=tests/lib.sh
. "$DWELL_SOURCE/tests/lib.sh"
# shellcheck source=tests/print/lib.sh
. "$DWELL_SOURCE/tests/print/lib.sh"

expect_error '^dwell print: no experiment .* in the current directory' dwell print
generate old.er <<<'user 1 stale'
touch -d '1 hour ago' old.er/data
generate_example new.er

expect_output rows -limit 1 -FUNC -lim 2 -f -limit 0 new.er <<'END'
4.000 100.00 4.000 100.00 <Total>
4.000 100.00 4.000 100.00 <Total>
3.000 75.00 3.000 75.00 kernel
END
[[ $(rows) == "$(rows -functions new.er/)" ]] || fail "the default is not the newest experiment"
[[ $(rows -limit 2 | wc -l) == 2 ]] || fail "a limit alone does not limit the function list"

generate many.er <<<'random 1000 200'
dwell print many.er >top
expect_text top '^\.\.\. and [0-9]+ more'
[[ $(rows many.er | wc -l) == 21 ]] || fail "the default report is not the top 20"

expect_error 'unknown command -bogus' dwell print -functions -bogus new.er
[[ ! -s error.out ]] || fail "a report was printed before the mistake was seen"
expect_error 'ambiguous.*-callers-callees or -calltree' dwell print -call new.er
expect_error "'ten' is not a number" dwell print -limit ten -functions new.er
expect_error "'-1' is not a number" dwell print -limit -1 -functions new.er
expect_error 'no experiment 2' dwell print -header 2 new.er
expect_error 'missing.er: No such file' dwell print -functions missing.er
expect_error 'did you mean -functions' dwell print functions new.er
expect_error 'top is not an experiment' dwell print -functions top
mkdir empty.er
expect_error 'empty.er is not a Dwell experiment' dwell print empty.er
mkfifo empty.er/data
expect_error 'not a regular file' dwell print empty.er
expect_error 'cannot write to standard output' sh -c 'dwell print new.er >/dev/full'

for command in print view export; do
	dwell "$command" --help >usage
	expect_text usage "^  dwell $command"
done
