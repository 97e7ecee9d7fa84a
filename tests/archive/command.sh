#!/bin/bash
# `dwell archive` fills and shares archives, takes no other build, and writes nowhere else.
# shellcheck source=tests/lib.sh
. "$DWELL_SOURCE/tests/lib.sh"
build shares
for name in late shared stale linked; do
	dwell collect -A off -o $name.er ./shares 60 >/dev/null
done
dwell collect -A off -o family.er sh -c './shares 60; true' >/dev/null

dwell archive -V >out
expect_text out '^Dwell [0-9]'
expect_error 'needs -s' dwell archive -m x late.er
expect_error 'invalid pattern' dwell archive -s all -m '(' late.er
expect_error 'invalid choice' dwell archive -s some late.er
expect_error 'unknown option -z' dwell archive -z late.er
expect_error 'cannot open experiment' dwell archive none.er

dwell archive late.er
cmp shares late.er/archives/shares_*
dwell archive late.er >out
expect_text out '0 load objects, 0 debug files'
truncate -s 100 late.er/archives/shares_*
dwell archive -q late.er >out
[[ ! -s out ]] || fail '-q printed something'
cmp shares late.er/archives/shares_*

dwell archive -d pool late.er shared.er
[[ $(stat -c %h pool/shares_*) == 3 ]] || fail 'the copies are not shared'

dwell archive -n family.er
! compgen -G 'family.er/archives/shares_*' || fail '-n archived a descendant'
mkdir taken
cp -r family.er/_*_x1.er taken/_f1_x1.er
dwell archive taken/_f1_x1.er
cmp shares taken/_f1_x1.er/archives/shares_*
[[ ! -e taken/archives ]] || fail 'wrote beside the experiment'
dwell archive family.er/_*_x1.er
cmp shares family.er/archives/shares_*

mkdir outside
rm -rf linked.er/archives
ln -s ../outside linked.er/archives
expect_error 'will not write through the link' dwell archive linked.er
rm linked.er/archives
mkdir linked.er/archives
ln -s ../../outside/file "linked.er/archives/$(basename pool/shares_*)"
dwell archive linked.er
cmp shares linked.er/archives/shares_*
rmdir outside

build shares -O1
expect_error 'shares is not the build that was recorded' dwell archive stale.er
! compgen -G 'stale.er/archives/shares_*' || fail 'archived another build'
dwell archive -F late.er
cmp pool/shares_* late.er/archives/shares_*

mkdir -p server/bin
cp "$DWELL_BUILD/dwell" server/bin
if ! server/bin/dwell archive -V; then
	server/bin/dwell collect -A src true 2>messages
	expect_text messages 'sources are not archived: dwell-viewer is not installed'
fi
