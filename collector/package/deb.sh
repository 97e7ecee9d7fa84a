#!/bin/bash
# deb.sh TARBALL VERSION: build the release for /usr, and leave its Debian package in this folder.
set -euo pipefail
tarball=$(realpath "$1") version=$2 destination=$PWD
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
root=$work/debian/dwell
umask 022

cd "$work"
tar -x --strip-components=1 -f "$tarball"
./configure --quiet --prefix=/usr --sysconfdir=/etc --localstatedir=/var
make -s -j "$(nproc)"
make -s install DESTDIR="$root"
# The libraries that go into targets keep their symbols, which GDB calls and reports show.
strip "$root/usr/bin/dwell" "$root/usr/lib/dwell/dwell-viewer"
[[ ! -d $root/usr/share/man ]] || gzip -9nr "$root/usr/share/man"
chmod a-x "$root"/usr/lib/*.so.* "$root"/usr/lib/dwell/*.so
mv "$root"/usr/share/zsh/{site-functions,vendor-completions}
cat >"$root/usr/share/doc/dwell/copyright" <<-'END'
	Copyright the Dwell authors.
	Dwell is under the GNU General Public License, version 3 or later:
	see /usr/share/common-licenses/GPL-3. For the API, see LICENSE.collectorAPI.
END

mkdir "$root/DEBIAN"
echo 'activate-noawait ldconfig' >"$root/DEBIAN/triggers"
echo 'Source: dwell' >debian/control
# What loads into an MPI program uses that program's MPI, so the package needs none.
libraries=$(dpkg-shlibdeps -O "$root/usr/bin/dwell" "$root/usr/lib/dwell/dwell-viewer")
cat >"$root/DEBIAN/control" <<-END
	Package: dwell
	Version: $version
	Architecture: $(dpkg --print-architecture)
	Maintainer: ${DEBFULLNAME:-$(id -un)} <${DEBEMAIL:-$(id -un)@localhost}>
	Installed-Size: $(du -sk "$root" | cut -f 1)
	Depends: ${libraries#shlibs:Depends=}
	Recommends: gdb | gdb-minimal
	Suggests: valgrind, graphviz
	Section: devel
	Priority: optional
	Description: profiler that lives in the debugger
	 Records where a program's time, memory and waits go, from a GDB breakpoint,
	 from its start or while it runs, and shows it as text or in a curses analyzer.
END
dpkg-deb --root-owner-group --build "$root" "$destination"
