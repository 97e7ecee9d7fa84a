# Asks the viewer what it calls chosen addresses of an ELF file.
# shellcheck shell=bash
# shellcheck source=tests/lib.sh
. "$DWELL_SOURCE/tests/lib.sh"
# shellcheck source=tests/print/lib.sh
. "$DWELL_SOURCE/tests/print/lib.sh"

for program in nm objcopy objdump readelf strip; do
	require_program "$program"
done
unset DWELL_DEBUG_PATH

run_cc() {
	# shellcheck disable=SC2086 # CC may carry options
	${CC:-cc} "$@"
}

# The linkers that work here.
linkers() {
	local linker
	for linker in bfd gold lld mold; do
		! run_cc -fuse-ld=$linker -x c - -o /dev/null <<<'int main(void) {}' 2>/dev/null || echo $linker
	done
}

build_id() {
	readelf -n "$1" 2>/dev/null | awk '/Build ID/ { id = $3 } END { print id ? id : "-" }'
}

# addresses FILE REGEX: the start of each code symbol that matches as a whole.
addresses() {
	nm -n "$1" | pattern="^($2)\$" awk '
		$2 ~ /[tTWi]/ && $3 ~ ENVIRON["pattern"] { sub(/^0+/, ""); print "0x" $1; found = 1 }
		END { exit !found }' || fail "no symbol $2 in $1"
}

# probe FILE < STACKS: probe.er gets 1 ms on each line, which is addresses joined by commas.
probe() {
	rm -rf probe.er
	{
		echo "elf $PWD/$1 $(build_id "$1") -"
		sed 's/^/user 1 /'
	} | generate probe.er
}

# names [OPTION...]: the stacks of probe.er, with milliseconds. Warnings go to ./warnings.
names() {
	dwell export folded "$@" probe.er 2>warnings | sed 's/000000$//'
}

# labels [COMMAND...]: the functions of probe.er as a report lists them.
labels() {
	rows "$@" -functions probe.er | cut -d ' ' -f 5- | grep -v '<Total>' | sort
}

expect_one_warning() {
	expect_text warnings "$1"
	[[ $(wc -l <warnings) == 1 ]] || fail "not one warning: $(cat warnings)"
}

# two_functions FILE [FLAG...]: a library with `shown`, and the statics `hidden` and `other`.
two_functions() {
	run_cc -shared -fPIC -O0 -x c - -o "$@" <<-'END'
		int puts(const char *);
		static void hidden(void) { puts("a"); }
		static void other(void) { puts("b"); }
		void shown(void) { hidden(); other(); }
	END
}
