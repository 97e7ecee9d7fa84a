#include "config.h"

#include "viewer/symbols/demangle.h"

#include <inttypes.h>
#include <setjmp.h>
#include <string.h>

#define HAVE_DECL_BASENAME 1 /* or libiberty declares its own */
#ifdef HAVE_LIBIBERTY_DEMANGLE_H
#include <libiberty/demangle.h>
#else
#include <demangle.h>
#endif
#undef ARRAY_SIZE /* libiberty has one too */

#include "collector/base/buffer.h"
#include "collector/base/cleanup.h"
#include "collector/base/map.h"
#include "collector/base/text.h"

enum {
	MAX_NAME_LENGTH = 4096,
	OPTIONS = DMGL_PARAMS | DMGL_ANSI,
};

struct output {
	char text[MAX_NAME_LENGTH];
	size_t length;
	jmp_buf full;
};

/* A short symbol can stand for gigabytes, and leaving is the only way to stop the demangler. */
static void append(const char *text, size_t length, void *context)
{
	struct output *out = context;
	const size_t taken = MIN(length, MAX_NAME_LENGTH - out->length);

	memcpy(out->text + out->length, text, taken);
	out->length += taken;
	if (taken < length)
		longjmp(out->full, 1);
}

/* False if the name did not fit. */
static bool demangle_into(const char *symbol, struct output *out)
{
	if (setjmp(out->full))
		return false;
	/* Rust first: its older names are valid C++ names too. */
	if (rust_demangle_callback(symbol, OPTIONS, append, out))
		return true;
	out->length = 0;
	if (text_starts_with(symbol, "_Z") &&
	    cplus_demangle_v3_callback(symbol, OPTIONS, append, out))
		return true;
	out->length = 0;
	append(symbol, strlen(symbol), out);
	return true;
}

/* libiberty declares its own xstrdup and the like, so the text is built in buffers. */
char *demangle_symbol(const char *symbol)
{
	AUTO_DEINIT(buffer_deinit) struct buffer plain = { 0 };
	struct buffer name = { 0 };
	struct output out;

	buffer_append(&plain, symbol, strcspn(symbol, "@"));
	out.length = 0;
	const bool whole = demangle_into(buffer_string(&plain), &out);
	buffer_append(&name, out.text, out.length);
	if (!whole)
		buffer_printf(&name, "...#%08" PRIx32,
			      (uint32_t)hash_bytes(plain.data, plain.size));
	return buffer_take_string(&name);
}
