#!/bin/bash
# cp, mv and rm overwrite nothing, and remove nothing that is not an experiment.
# shellcheck source=tests/lib.sh
. "$DWELL_SOURCE/tests/lib.sh"
# shellcheck source=tests/print/lib.sh
. "$DWELL_SOURCE/tests/print/lib.sh"

generate a.er <<<'user 1 main,work'
generate a.er/_f1.er <<<'user 2 main,child'
mkdir -p a.er/archives shelf precious fake.er
echo binary >a.er/archives/program_01
echo keep | tee precious/data >fake.er/data
ln -s ../precious a.er/inner-link

dwell cp a.er b.er
diff -r --no-dereference a.er b.er
dwell cp a.er/ b.er shelf
dwell mv b.er c.er
[[ ! -e b.er && $(total c.er) == 3000000 && $(total shelf/b.er) == 3000000 ]] || fail 'a copy differs'
dwell cp a.er/_f1.er alone.er
cmp a.er/archives/program_01 alone.er/archives/program_01

for verb in cp mv; do
	expect_error 'c.er already exists' dwell $verb a.er c.er
	expect_error 'shelf/a.er already exists' dwell $verb a.er shelf
	expect_error 'inside itself' dwell $verb a.er a.er/archives
	expect_error 'ends in .er' dwell $verb a.er name.txt
	expect_error 'not a directory' dwell $verb a.er c.er nowhere
	expect_error 'not a Dwell experiment' dwell $verb fake.er d.er
	expect_error 'still being recorded' flock a.er/data dwell $verb a.er d.er
done
[[ ! -e d.er && $(total a.er) == 3000000 ]] || fail 'a refusal changed something'

if elsewhere=$(mktemp -d /dev/shm/dwell-test.XXXXXX); then
	dwell mv c.er "$elsewhere" && dwell mv "$elsewhere/c.er" . && rmdir "$elsewhere"
	diff -r --no-dereference a.er c.er
fi

ln -s a.er link.er
for name in fake.er precious link.er link.er/ link.er/. a.er/archives missing.er; do
	expect_error "${name%/}" dwell rm "$name"
	dwell rm -f "$name" 2>silence
	[[ ! -s silence ]] || fail "-f said: $(<silence)"
done
for stranger in precious fake.er link.er ..; do
	printf '#analyzer experiment group\nc.er\n%s\n' $stranger >bad.erg
	expect_error 'bad.erg, line 3' dwell rm bad.erg
done
[[ -e bad.erg && -e c.er/data && -e a.er/data ]] || fail 'a refused group lost something'

printf '\xef\xbb\xbf#analyzer experiment group\r\nc.er\r\ngone.er\r\nshelf/a.er' >good.erg
expect_error fake.er dwell rm good.erg fake.er a.er
[[ ! -e good.erg && ! -e c.er && ! -e shelf/a.er && ! -e a.er ]] || fail 'something was left'
[[ $(cat precious/data fake.er/data | xargs) == 'keep keep' ]] || fail 'something else was removed'

ln -s "$(command -v dwell)" er_rm
./er_rm alone.er
[[ ! -e alone.er ]] || fail 'er_rm did nothing'
