#!/bin/bash
# Rust names of both manglings read as in the source, without a hash.
# shellcheck source=tests/names/elf_lib.sh
. "$DWELL_SOURCE/tests/names/elf_lib.sh"

# library SYMBOL...
library() {
	local symbol count=0
	for symbol; do
		count=$((count + 1))
		printf 'void f%d(void) __asm__("\\"%s\\""); void f%d(void) {}\n' $count "$symbol" $count
	done | run_cc -shared -fPIC -x c - -o lib.so
	addresses lib.so '_[ZR].*' | probe lib.so
	printf '%s\n' "${@%.llvm.*}" | sort | expect_output labels -name mangled
}

# From a program that rustc 1.95 built, by default and with -C symbol-mangling-version=v0.
# shellcheck disable=SC2016
library '_ZN4demo12Job$LT$T$GT$4make17h13baf73591c9b3ffE' \
	'_ZN4demo13gr$uf6$$udf$e17h386b39315f8a636aE' \
	'_ZN4demo4main28_$u7b$$u7b$closure$u7d$$u7d$17h641cf68a0546967eE' \
	_RINvCs2ndz2m94zur_4demou9gre_6ka8iKj3_EB2_ \
	_RNSNvYNCNvCs2ndz2m94zur_4demo4mains_0INtNtNtCsgEmfK2I1SDS_4core3ops8function6FnOnceThEE9call_once6vtableB8_ \
	_RNvXCs2ndz2m94zur_4demoINtB2_3JobmENtB2_3Run3runB2_
sort <<'END' | expect_output labels
<demo::Job<u32> as demo::Run>::run
<demo::main::{closure#1} as core::ops::function::FnOnce<(u8,)>>::call_once::{shim:vtable#0}
demo::Job<T>::make
demo::größe
demo::größe::<3>
demo::main::{{closure}}
END
labels -name short >listed
expect_text listed '^<demo::Job as demo::Run>::run$'
expect_text listed '^demo::Job::make$'

# shellcheck disable=SC2016
library _ZN4demo5solve17h0123456789abcdefE.llvm.42 \
	'_ZN4core3ptr30drop_in_place$LT$demo..Job$GT$17h89abcdef01234567E' \
	'_ZN45_$LT$demo..Job$u20$as$u20$core..ops..Drop$GT$4drop17h0fedcba987654321E' \
	_RNvCs1234_4demo5plain _RINvCs1234_4demo5twicelEB2_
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
