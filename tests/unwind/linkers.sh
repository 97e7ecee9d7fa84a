#!/bin/bash
# Stacks are the same whatever the linker and the layout of the segments.
# shellcheck source=tests/unwind/lib.sh
. "$DWELL_SOURCE/tests/unwind/lib.sh"

echo 'int main(void) { return 0; }' >empty.c
links() {
	# shellcheck disable=SC2086 # CC may carry options
	${CC:-cc} empty.c "$@" 2>/dev/null
}

for flags in '-no-pie -Wl,--section-start=other_text=0x800000,-z,now' -static -static-pie \
	'-fuse-ld=gold -Wl,-z,now' '-fuse-ld=lld -Wl,-z,lazy' '-fuse-ld=lld -no-pie -Wl,-z,now' \
	'-fuse-ld=lld -Wl,--section-start=other_text=0x800000,-z,now' '-fuse-ld=mold -Wl,-z,lazy'; do
	read -ra words <<<"$flags"
	if links "${words[@]}"; then
		step_shapes "${words[@]}"
	else
		echo "this machine cannot link with $flags"
	fi
done
[[ -f counts ]] || skip "no linker works"
