#!/bin/bash
# record.sh PREFIX FOLDER: record the experiments of a new format version with the Dwell that is
# installed in PREFIX, and store the output of FOLDER's scripts. Run it as root, once for a version.
set -euo pipefail
[[ ${IS_PRIVATE:-} ]] || IS_PRIVATE=yes exec unshare --uts --mount "$0" "$@"
prefix=$(realpath "$1") folder=$(realpath "$2") here=$(realpath "$(dirname "$0")")

hostname example
mount -t tmpfs none /mnt
cd /mnt
# From a copy, so that no report can take names from the runtime's file.
cp -r "$prefix" dwell
strip --strip-debug dwell/lib/lib*.[as]*
export PATH=/mnt/dwell/bin:$PATH HOME=/mnt LC_ALL=C TZ=UTC

# Under another build ID, so that no machine has the file and the reports are the same on all.
copy_as_stranger() {
	local offset
	cp -L "$1" .
	offset=$(objdump -h "$1" | awk '$2 == ".note.gnu.build-id" { print $6 }')
	printf stranger | dd of="${1##*/}" bs=1 seek=$((16#$offset + 16)) conv=notrunc status=none
}

# build FOLDER/NAME [FLAG...]: from a source under tests.
build() {
	local name=${1##*/}
	cp "$here/../$1.c" .
	${CC:-cc} -O1 -g -pthread -I"$here/../.." -fdebug-prefix-map="$here/../..=." -o "$name" "$name.c" "${@:2}"
}

# keep NAME: store it without its copies of the system's files.
keep() {
	find "$1.er" -path '*/archives/*' -type f \( -size +64k -o -name 'vdso*' \) -delete
	cp -r "$1.er" "$folder"
}

# record NAME OPTION... PROGRAM...
record() {
	[[ -e $folder/$1.er ]] || { dwell collect -o "$1.er" "${@:2}" && keep "$1"; }
}

copy_as_stranger /lib64/ld-linux-x86-64.so.2
copy_as_stranger "$(${CC:-cc} -print-file-name=libc.so.6)"
build released/subject dwell/lib/libcollectorAPI.a -Wl,-rpath,/mnt,--dynamic-linker=/mnt/ld-linux-x86-64.so.2

# shellcheck source=/dev/null
. "$folder/recipe"

cd "$folder"
umount /mnt
for script in *.script; do
	[[ -e ${script%.script}.expected ]] || "$prefix/bin/dwell" print -script "$script" >"${script%.script}.expected"
done
