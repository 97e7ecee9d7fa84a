#include "config.h"

#include "viewer/symbols/demangle.h"

#include <ctype.h>
#include <inttypes.h>
#include <setjmp.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>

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
	/* Beyond this libiberty refuses a C++ symbol, for fear of overflowing the stack. */
	MAX_SAFE_SYMBOL = DEMANGLE_RECURSION_LIMIT / 2,
	MAX_CHILD_SECONDS = 1,
	MAX_CODE_POINT = 0x10ffff,
};

struct output {
	char text[MAX_NAME_LENGTH + 1];
	size_t length;
	bool is_cut;
	jmp_buf full;
};

/* A short symbol can stand for gigabytes, and leaving is the only way to stop the demangler. */
static void append(const char *text, size_t length, void *context)
{
	struct output *out = context;
	const size_t taken = MIN(length, MAX_NAME_LENGTH - out->length);

	memcpy(out->text + out->length, text, taken);
	out->length += taken;
	if ((out->is_cut = taken < length))
		longjmp(out->full, 1);
}

/* Returns the length of the escape at @text, or 0 if there is none. */
static size_t read_rust_escape(const char *text, uint32_t *ret)
{
	static const char *const escapes[] = { "$SP$@", "$BP$*", "$RF$&", "$LT$<",
					       "$GT$>", "$LP$(", "$RP$)", "$C$," };
	char *end;

	for (size_t i = 0; i < ARRAY_SIZE(escapes); i++) {
		const size_t length = strlen(escapes[i]) - 1;

		*ret = (uint8_t)escapes[i][length];
		if (strncmp(text, escapes[i], length) == 0)
			return length;
	}
	if (!text_starts_with(text, "$u") || !isxdigit((unsigned char)text[2]))
		return 0;
	const unsigned long letter = strtoul(text + 2, &end, 16);
	*ret = letter;
	return *end == '$' && letter && letter <= MAX_CODE_POINT ? end + 1 - text : 0;
}

static size_t write_utf8(char *to, uint32_t letter)
{
	static const uint8_t marks[] = { 0, 0xc0, 0xe0, 0xf0 };
	const size_t more = (letter >= 0x80) + (letter >= 0x800) + (letter >= 0x10000);

	for (size_t i = more; i; i--, letter >>= 6)
		to[i] = (char)(0x80 | (letter & 0x3f));
	*to = (char)(marks[more] | letter);
	return more + 1;
}

/* In Rust's older mangling libiberty gives up on a word at its first letter beyond ASCII. */
static void finish_rust_escapes(struct output *out)
{
	size_t kept = 0;
	uint32_t letter;

	out->text[out->length] = '\0';
	if (!strstr(out->text, "$u"))
		return;
	for (const char *next = out->text; *next;) {
		const size_t length = read_rust_escape(next, &letter);

		if (length) {
			kept += write_utf8(out->text + kept, letter);
			next += length;
		} else if (text_starts_with(next, "..")) {
			out->text[kept++] = ':';
			out->text[kept++] = ':';
			next += strlen("..");
		} else {
			out->text[kept++] = *next++;
		}
	}
	out->length = kept;
}

/* Leaves @out empty for a symbol of neither language. */
static void run_demanglers(const char *symbol, int options, struct output *out)
{
	if (setjmp(out->full))
		return;
	/* Rust first: its older names are valid C++ names too. */
	if (rust_demangle_callback(symbol, options & ~DMGL_NO_RECURSE_LIMIT, append, out)) {
		finish_rust_escapes(out);
		return;
	}
	out->length = 0;
	if (!text_starts_with(symbol, "_Z") ||
	    !cplus_demangle_v3_callback(symbol, options, append, out))
		out->length = 0;
}

/* Without libiberty's limit, a process of its own is what bounds the stack and the time. */
static void run_in_child(const char *symbol, int options, struct output *out)
{
	struct output *shared = mmap(NULL, sizeof(*shared), PROT_READ | PROT_WRITE,
				     MAP_SHARED | MAP_ANONYMOUS, -1, 0);

	if (shared == MAP_FAILED)
		return;
	const pid_t child = fork();
	if (child == 0) {
		close(STDERR_FILENO);
		prctl(PR_SET_DUMPABLE, 0);
		signal(SIGSEGV, SIG_DFL);
		setrlimit(RLIMIT_CPU, &(struct rlimit){ MAX_CHILD_SECONDS, MAX_CHILD_SECONDS });
		run_demanglers(symbol, options | DMGL_NO_RECURSE_LIMIT, out);
		*shared = *out;
		_exit(0);
	}
	while (child > 0 && waitpid(child, NULL, 0) < 0 && errno == EINTR)
		continue;
	*out = *shared;
	munmap(shared, sizeof(*shared));
}

/* Whether a `<` after the @length bytes of @name opens arguments, not an operator or a Rust type.
 */
static bool opens_arguments(const char *name, size_t length)
{
	static const char keyword[] = "operator";
	const size_t size = strlen(keyword);

	if (length >= size && memcmp(name + length - size, keyword, size) == 0)
		return false;
	if (length > 1 && name[length - 1] == ' ')
		return name[length - 2] == '<';
	return length && name[length - 1] != '<';
}

static void drop_template_arguments(struct output *out)
{
	size_t kept = 0, depth = 0, parentheses = 0;

	for (size_t i = 0; i < out->length; i++) {
		const char letter = out->text[i];

		if (depth) {
			/* Comparisons are in parentheses, and `->` is Rust's return type. */
			parentheses += (letter == '(') - (letter == ')' && parentheses);
			if (!parentheses)
				depth += (letter == '<') -
					 (letter == '>' && out->text[i - 1] != '-');
		} else if (letter == '<' && opens_arguments(out->text, kept) &&
			   !text_starts_with(out->text + i, "<impl ")) {
			depth = 1;
			while (kept && strchr(": ", out->text[kept - 1]))
				kept--;
		} else {
			out->text[kept++] = letter;
		}
	}
	out->length = kept;
}

/* gfortran's module procedures are `__module_MOD_name`, and its main program is `MAIN__`. */
static bool demangle_fortran(const char *symbol, enum name_form form, struct buffer *name)
{
	static const char separator[] = "_MOD_";
	const char *middle = strstr(symbol, separator);

	if (text_equal(symbol, "MAIN__")) {
		buffer_append_string(name, "MAIN");
		return true;
	}
	if (!middle || !text_starts_with(symbol, "__") || !islower((unsigned char)symbol[2]))
		return false;
	if (form == NAME_LONG)
		buffer_printf(name, "%.*s::", (int)(middle - symbol - 2), symbol + 2);
	buffer_append_string(name, middle + strlen(separator));
	return true;
}

bool is_with_underscore(const char *symbol, const char *name)
{
	return text_starts_with(symbol, name) && text_equal(symbol + strlen(name), "_");
}

/* Returns whether the name was cut short. */
static bool demangle_into(const char *symbol, enum name_form form, struct buffer *name)
{
	const int options = form == NAME_LONG ? DMGL_PARAMS | DMGL_ANSI : DMGL_ANSI;
	struct output out = { 0 };

	if (demangle_fortran(symbol, form, name))
		return false;
	if (strlen(symbol) > MAX_SAFE_SYMBOL && text_starts_with(symbol, "_Z"))
		run_in_child(symbol, options, &out);
	else
		run_demanglers(symbol, options, &out);
	if (form == NAME_SHORT)
		drop_template_arguments(&out);
	buffer_append(name, out.text, out.length);
	return out.is_cut;
}

/* libiberty declares its own xstrdup and the like, so the text is built in buffers. */
char *demangle_name(const char *symbol, enum name_form form)
{
	AUTO_DEINIT(buffer_deinit) struct buffer plain = { 0 };
	struct buffer name = { 0 };

	buffer_append(&plain, symbol, strcspn(symbol, "@"));
	const bool is_cut =
		form != NAME_MANGLED && demangle_into(buffer_string(&plain), form, &name);
	if (!name.size)
		buffer_append(&name, plain.data, plain.size);
	if (is_cut || name.size > MAX_NAME_LENGTH) {
		name.size = MIN(name.size, MAX_NAME_LENGTH);
		buffer_printf(&name, "...#%08" PRIx32,
			      (uint32_t)hash_bytes(plain.data, plain.size));
	}
	if (text_ends_with(symbol, "@plt"))
		buffer_append_string(&name, "@plt");
	return buffer_take_string(&name);
}

char *demangle_symbol(const char *symbol)
{
	return demangle_name(symbol, NAME_LONG);
}
