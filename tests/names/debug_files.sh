#!/bin/bash
# Separate debug files are found by build ID and by link, and only those of the right build.
# shellcheck source=tests/names/elf_lib.sh
. "$DWELL_SOURCE/tests/names/elf_lib.sh"

# split BUILD-ID: lib.so and lib.debug, with a link. wrong.debug is of another build.
split() {
	two_functions wrong.debug -Dhidden=wrong "-Wl,--build-id=${1/0xaa/0xbb}"
	two_functions lib.so "-Wl,--build-id=$1"
	objcopy --only-keep-debug lib.so lib.debug
	objcopy --strip-all --add-gnu-debuglink=lib.debug lib.so
	mv lib.debug right.debug
	addresses right.debug hidden | probe lib.so
}

expect_stripped() {
	expect_output names <<<"<static>@$(addresses right.debug hidden) 1"
}

expect_found_at() {
	echo "== $1"
	install -D wrong.debug "$1"
	expect_stripped
	expect_one_warning 'no debug file for lib.so.*another build'
	cp right.debug "$1"
	expect_output names <<<'hidden 1'
	expect_no_text warnings .
	rm "$1"
}

export DWELL_DEBUG_PATH=$PWD/absent:$PWD/store
for id in none 0xaa112233; do
	split $id
	expect_stripped
	expect_no_text warnings .
	for place in lib.debug .debug/lib.debug store/lib.debug "store$PWD/lib.debug"; do
		expect_found_at "$place"
	done
done
expect_found_at store/.build-id/aa/112233.debug
cp wrong.debug lib.debug
install -D right.debug probe.er/archives/aa112233.debug
expect_output names <<<'hidden 1'
expect_no_text warnings .
