#!/bin/bash
# Flat profiles by image, procedure and address, in `dwell print` and under the DCPI names.
# shellcheck source=tests/lib.sh
. "$DWELL_SOURCE/tests/lib.sh"
# shellcheck source=tests/print/lib.sh
. "$DWELL_SOURCE/tests/print/lib.sh"
require_program nm
build entropy
mkdir db bin
for tool in dcpiprof dcpilist dcpicat; do
	ln -s "$DWELL_BUILD/dwell" bin/$tool
done
PATH=$PWD/bin:$PATH

address_of() {
	printf '0x%x' "0x$(nm entropy | awk -v name="$1" '$3 == name { print $1 }')"
}
draw=$(address_of draw) first=$(address_of first)
id=$(readelf -n entropy | awk '/Build ID/ { print $3 }')
generate db/202603011200.er <<END
elf $PWD/entropy $id -
user 100 run,$draw
END
generate db/202603011300.er <<END
elf $PWD/entropy $id -
user 100 run,$draw
repeat 4
user 100 run,$first
user 100 run,jitted
repeat 2
user 100 run
sleep 900 run
END

squeezed() {
	"$@" | awk '{ $1 = $1; print }'
}

expect_error 'no database: give -db DIR, or set DCPIDB' env -u DCPIDB dcpiprof
export DCPIDB=db
expect_output squeezed dcpiprof -no_header <<'END'
5 0.500 50.00 50.00 entropy draw
3 0.300 30.00 80.00 demo jitted
1 0.100 10.00 90.00 entropy first
1 0.100 10.00 100.00 demo run
END
expect_output squeezed dcpiprof -no_header -i -epoch all <<END
7 0.700 63.64 63.64 $PWD/entropy
4 0.400 36.36 100.00 demo
END
expect_output squeezed dcpiprof -no_header -keep 80 -s cycles ./entropy <<<'5 0.500 50.00 50.00 entropy draw'
expect_output squeezed dcpiprof -no_header -s sleep <<'END'
1 0.900 100.00 100.00 0.100 10.00 demo run
0 0. 0. 100.00 0.500 50.00 entropy draw
0 0. 0. 100.00 0.100 10.00 entropy first
0 0. 0. 100.00 0.300 30.00 demo jitted
END
expect_output squeezed dcpiprof -no_header -epoch latest-1 -epoch latest draw \
	<<<'0.100 100.00 +0.400 50.00 entropy draw'
expect_output squeezed dcpicat -no_header "entropy:$first-$first" <<<"1 0.100 10.00 entropy $first first + 0x0"
dcpicat entropy >report
expect_text report 'Epoch: +202603011300$'
expect_text report "Image: +$PWD/entropy, build ID $id"

expect_output rows -within entropy:first,jitted -procedures -within all -keep 50 -images db@latest <<END
10 1.000 100.00 <Total>
3 0.300 30.00 30.00 demo jitted
1 0.100 10.00 40.00 entropy first
10 1.000 100.00 <Total>
6 0.600 60.00 60.00 $PWD/entropy
END
dwell print -printmode csv -within draw -rawcounts db >report 2>/dev/null
expect_text report "^6,0.6[0-9]*,54.5[0-9]*,.entropy.,.$draw.,.draw \+ 0x0"

dcpilist draw entropy >report
expect_text report '^## +0\.500 .* [0-9]+\. \{'
dcpilist -asm draw entropy >report
expect_text report "^## +0\.500 .* ${draw#0x}: "
expect_no_text report urandom
dcpilist -both draw >report
expect_text report '[0-9]+\..*urandom'
dcpilist "$draw" entropy >report
expect_between 'instructions in the range' "$(grep -Ec '\] +[0-9a-f]+: ' report)" 1 1
dwell print -listing jitted db >report
expect_text report '^ *3 .* jitted \+ 0x0$'

expect_error "no image or function 'nothing' was recorded" dcpiprof nothing
expect_error "no function 'jitted' was recorded in entropy" dcpilist jitted entropy
expect_error "no image 'nothing' was recorded" dcpilist draw nothing
expect_error "'0x9-0x1' is not a range" dcpicat entropy:0x9-0x1
expect_error 'has no function from 0x1 to 0x2' dcpilist 0x1-0x2 entropy
expect_error 'is not a percentage' dcpiprof -keep 0
expect_error "no metric 'imiss'" dcpiprof -s imiss
expect_error 'unknown option -x' dcpiprof -x
expect_error '-epoch needs a value' dcpiprof -epoch
expect_error 'cannot open the database nowhere' dcpiprof -db nowhere -epoch all
expect_error 'usage: dcpilist' dcpilist
