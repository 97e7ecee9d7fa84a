# Sourced by a test that needs a machine of its own, after tests/lib.sh. The machine is emulated,
# has no disk or network, and runs the kernel in DWELL_TEST_KERNEL, which `bootstrap` unpacks.
# shellcheck shell=bash

kernel=${DWELL_TEST_KERNEL:-}
[[ $(uname -m) == x86_64 ]] || skip 'the guest is an x86-64 machine'
[[ -r $kernel ]] || skip "DWELL_TEST_KERNEL does not name Debian's vmlinuz"
for program in qemu-system-x86_64 busybox cpio; do
	require_program $program
done
mkdir -p root/{bin,dev,etc,proc,sys,tmp,home,opt}

# guest_add FOLDER FILE...: copy these into the guest, and their libraries to where they are here.
guest_add() {
	local folder=root$1
	shift
	mkdir -p "$folder"
	cp -L "$@" "$folder"
	{ ldd "$@" 2>/dev/null || true; } | awk '/^\t/ && $(NF - 1) ~ /^\// { print $(NF - 1) }' | sort -u |
		xargs -r cp -L --parents -t root
}

guest_add /bin "$(command -v busybox)"
mapfile -t programs < <(find "$DWELL_BUILD" -maxdepth 1 -type f \
	\( -name 'dwell*' -o -name '*.so*' -o -name '*.gdb' \) ! -name '*.tar.gz')
guest_add /opt "${programs[@]}"
printf '%s\n' root:x:0:0::/:/bin/sh user:x:1000:1000::/home:/bin/sh >root/etc/passwd
printf '%s\n' root:x:0: user:x:1000: >root/etc/group

# guest_run <SCRIPT: boot, and run it as root in /home, which then comes back as ./home.
# In it, `user NAME COMMANDS` runs shell commands as an ordinary user, and leaves their output in
# NAME.out and their status in NAME.status.
guest_run() {
	cat >root/script
	cat >root/init <<'END'
#!/bin/busybox sh
/bin/busybox --install -s /bin
mount -t proc proc /proc
mount -t sysfs sys /sys
mount -t devtmpfs dev /dev
export PATH=/opt:/bin HOME=/home SHELL=/bin/sh
# In a sanitizer build, the leak check would need ptrace itself.
export ASAN_OPTIONS=detect_leaks=0
chmod 1777 /tmp /home
cd /home
user() {
	echo "guest: $1, at $(cut -d ' ' -f 1 /proc/uptime) s"
	su user -c "PATH=$PATH; $2" >"$1.out" 2>&1 </dev/null
	echo $? >"$1.status"
}
. /script
# The line is slow, and the host has the libraries.
find . -path '*/archives/*' -size +200k | xargs rm -f
stty -F /dev/ttyS1 raw
tar -c -C / home | gzip -1 >/dev/ttyS1
stty -F /dev/ttyS1 raw # waits until all is sent
poweroff -f
END
	chmod -R a+rX root
	chmod +x root/init
	(cd root && find . | cpio --quiet -o -H newc -R 0:0) >initramfs
	timeout 400 qemu-system-x86_64 -accel tcg -cpu qemu64 -smp 2 -m 1G -nodefaults -display none -no-reboot \
		-serial file:console -serial file:home.tar.gz -kernel "$kernel" -initrd initramfs \
		-append 'console=ttyS0 quiet panic=-1 mitigations=off' </dev/null ||
		fail "the guest did not finish:"$'\n'"$(tail -n 40 console)"
	cat console
	tar -xzmf home.tar.gz --no-same-owner || fail 'the guest sent no results'
}

# expect_status NAME STATUS
expect_status() {
	[[ $(cat "$1.status") == "$2" ]] || fail "$1 ended with status $(cat "$1.status"):"$'\n'"$(cat "$1.out")"
}
