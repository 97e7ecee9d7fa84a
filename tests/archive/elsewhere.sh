#!/bin/bash
# An experiment reads the same when moved, with the build and all debug files gone.
# shellcheck source=tests/lib.sh
. "$DWELL_SOURCE/tests/lib.sh"
require_program objcopy
unshare -rm true || skip 'this machine denies mount namespaces'

# shellcheck disable=SC2016
isolated() {
	unshare -rm sh -c '[ ! -d /usr/lib/debug ] || mount -t tmpfs none /usr/lib/debug; exec "$@"' - "$@"
}

strip_shares() {
	objcopy --only-keep-debug shares shares.debug
	objcopy --strip-all --add-gnu-debuglink=shares.debug shares
}

for kind in build_id no_build_id split dwz; do
	echo "== $kind"
	mkdir work
	cd work
	case $kind in
	build_id) build shares -Wl,--build-id ;;
	no_build_id) build shares -Wl,--build-id=none ;;
	split) build shares -gsplit-dwarf ;;
	dwz)
		build shares
		cp shares twin
		! command -v dwz || dwz -m common.debug shares twin
		;;
	esac
	strip_shares
	dwell collect -o ../$kind.er sh -c './shares 150; true' >/dev/null
	for file in *.debug *.dwo; do
		[[ ! -e $file ]] || sha1sum ../$kind.er/archives/* | grep "$(sha1sum <"$file" | cut -c-40)" ||
			fail "$file is not archived"
	done
	cd ..
	dwell export folded $kind.er >before
	expect_text before 'main;work;fifty'
	descendant=$(cd $kind.er && echo _*_x1.er)
	dwell export folded "$kind.er/$descendant" >before.alone

	rm -r work
	cp -r $kind.er moved.er
	rm -r $kind.er
	isolated dwell export folded moved.er 2>warnings | diff before -
	expect_no_text warnings 'shares|libc'
	isolated dwell export folded "moved.er/$descendant" | diff before.alone -
	isolated dwell archive -F moved.er
	isolated dwell export folded moved.er | diff before -
	rm -r moved.er
done
