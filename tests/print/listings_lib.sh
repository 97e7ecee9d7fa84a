# A small program with events at known instructions, for the tests of listings.
# shellcheck shell=bash

require_program objdump

write_program() {
	mkdir -p src
	cat >src/step.h <<-'END'
		static inline __attribute__((always_inline)) void step(void)
		{
			sink ^= 77;
		}
	END
	cat >src/work.c <<-'END'
		volatile int sink;
		#include "step.h"
		void spin(int n)
		{
			/* no code */
			while (n--)
				sink *= 1234567;
			step();
		}
		int main(void)
		{
			spin(3);
			return 0;
		}
		void unused(void) { sink = 9; }
	END
}

# compile COMPILER FLAG...
compile() {
	"$@" -g -o program "$PWD/src/work.c" -Wl,--build-id=0xabcdef01
}

# at REGEX [OFFSET]: the address of the instruction.
at() {
	local address
	address=$(objdump -d program | awk -F: -v want="$1" '$0 ~ want && !seen++ { print $1 }')
	printf '0x%x' $((0x${address// /} + ${2:-0}))
}

# The last event is at a call, and beneath the same call.
record() {
	generate "$1" <<-END
		elf $PWD/program abcdef01 -
		user 3000 $(at 'call.*<spin>' 4),$(at imul)
		user 900 $(at 'call.*<spin>' 4),$(at 'xor.*0x4d')
		user 100 $(at 'call.*<spin>' 4),$(at 'call.*<spin>')
	END
}

# listing ARGUMENT...: into the file `got`, with single blanks.
listing() {
	dwell print -metrics ei.totalcpu "$@" | awk '{ $1 = $1; print }' >got
}
