#!/bin/bash
# Annotated source has each number on its line, and says when the file is not the one built.
# shellcheck source=tests/lib.sh
. "$DWELL_SOURCE/tests/lib.sh"
# shellcheck source=tests/print/lib.sh
. "$DWELL_SOURCE/tests/print/lib.sh"
# shellcheck source=tests/print/listings_lib.sh
. "$DWELL_SOURCE/tests/print/listings_lib.sh"

require_program gcc
write_program
compile gcc -O0
record a.er

listing -source spin a.er
expect_text got "^Source file: $PWD/src/work.c$"
expect_text got "^Load Object: $PWD/program$"
expect_no_text got Warning
sed -n '/^3\. /,/ 12\. /p' got | diff -u - <(
	cat <<-'END'
		3. void spin(int n)
		<Function: spin>
		0. 0. 4. {
		5. /* no code */
		0. 0. 6. while (n--)
		## 3.000 3.000 7. sink *= 1234567;
		0. 0.900 8. step();
		0. 0. 9. }
		10. int main(void)
		<Function: main>
		0. 0. 11. {
		## 0.100 4.000 12. spin(3);
	END
) || fail "wrong listing"
mv got by_function
for name in work.c src/work.c unused; do
	listing -src $name 1 a.er
	diff -u by_function got || fail "$name gives another listing"
done

listing -sthresh 20 -source work.c a.er
expect_text got '^## 0\. 0\.900 8\.'
listing -fsource main a.er
expect_text got ' 12\. spin'
expect_no_text got 'sink'
for name in step step.h 'spin"step.h"'; do
	listing -source "$name" a.er
	expect_text got '^## 0\.900 0\.900 3\. sink \^= 77;'
	expect_text got '^<Function: spin, instructions from source file step.h>'
done
dwell print -printmode csv -metrics e.totalcpu -source spin a.er >got 2>got.err
expect_text got "##.*,3[.0-9]*,\"?source\"?,\"?$PWD/src/work.c\"?,7,"

expect_error "did you mean 'spin'" dwell print -source spim a.er
expect_error 'has no code of its own' dwell print -source '<Total>' a.er
expect_error "no code from a file 'x.h'" dwell print -source 'spin"x.h"' a.er
expect_error 'from 0 to 100' dwell print -sthresh 101 a.er

# A file that has moved loses its text but none of its numbers, until it is found again.
mv src moved
listing -source spin a.er
expect_text got '^Warning: cannot open .*addpath'
expect_text got '^## 3\.000 3\.000 7\.$'
for way in '-addpath moved' '-setpath none:moved' "-pathmap $PWD/src moved"; do
	# shellcheck disable=SC2086 # several words
	listing $way -source spin a.er
	expect_text got '^Read from: moved/work.c'
	expect_text got '7\. sink \*= 1234567'
done
mv moved src

printf '\033[2J\r\n' >src/work.c
touch -d tomorrow src/work.c
listing -source spin a.er
expect_text got '^Warning: .*may have changed'
expect_text got '^1\. \\x1[bB]\[2J$'
expect_text got '^## 3\.000 3\.000 7\.$'
dwell print -printmode csv -source spin a.er >got 2>got.err
expect_text got.err '^Warning: .*may have changed'

# A checksum outweighs the time, and picks the right file among namesakes.
require_program clang
write_program
compile clang -O0 -gdwarf-5
printf 'elf %s abcdef01 -\nuser 1000 %s\n' "$PWD/program" "$(at imul)" | generate b.er
touch -d tomorrow src/work.c
listing -source spin b.er
expect_no_text got Warning
cp -r src right
echo '/* edited */' >>src/work.c
touch -d yesterday src/work.c
cp -r src wrong
listing -source spin b.er
expect_text got '^Warning: .*work.c has changed .* checksum differs'
for way in '-setpath wrong:right' "-pathmap $PWD/src wrong -pathmap $PWD/src right"; do
	# shellcheck disable=SC2086 # several words
	listing $way -source spin b.er
	expect_text got '^Read from: right/work.c'
	expect_no_text got 'Warning|edited'
done
listing -pathmap "$PWD/sr" right -source spin b.er
expect_text got '^Warning: .*checksum differs'
