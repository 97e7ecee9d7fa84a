#!/bin/bash
# Rust names of both manglings read as in the source, without a hash.
# shellcheck source=tests/names/elf_lib.sh
. "$DWELL_SOURCE/tests/names/elf_lib.sh"

# Symbols as rustc makes them: a stable release offers only one of the manglings by default.
run_cc -shared -fPIC -x c - -o lib.so <<'END'
#define FUNCTION(name, symbol) void name(void) __asm__("\"" symbol "\""); void name(void) {}
FUNCTION(a, "_ZN4demo5solve17h0123456789abcdefE.llvm.42")
FUNCTION(b, "_ZN4core3ptr30drop_in_place$LT$demo..Job$GT$17h89abcdef01234567E")
FUNCTION(c, "_ZN45_$LT$demo..Job$u20$as$u20$core..ops..Drop$GT$4drop17h0fedcba987654321E")
FUNCTION(d, "_RNvCs1234_4demo5plain")
FUNCTION(e, "_RINvCs1234_4demo5twicelEB2_")
END
addresses lib.so '_[ZR].*' | probe lib.so
expect_output labels <<'END'
<demo::Job as core::ops::Drop>::drop
core::ptr::drop_in_place<demo::Job>
demo::plain
demo::solve
demo::twice::<i32>
END
expect_output labels -name short <<'END'
<demo::Job as core::ops::Drop>::drop
core::ptr::drop_in_place
demo::plain
demo::solve
demo::twice
END
