#include "config.h"

#include "viewer/print/mapfile.h"

#include <sys/stat.h>

#include "collector/base/text.h"

#define FIRST_LINE "# A function order from dwell print -mapfile.\n"
#define COLD_SUFFIX ".cold"

/* Without its version. 0 for a name that would be a comment, a pattern or several lines. */
static int usable_length(const char *symbol)
{
	const size_t length = strcspn(symbol, "@");

	for (size_t i = 0; i < length; i++)
		if ((unsigned char)symbol[i] <= ' ' || strchr("#*?[\x7f", symbol[i]))
			return 0;
	return (int)length;
}

static void print_symbol(FILE *out, const char *symbol, int length)
{
	fprintf(out, "%.*s\n", length, symbol);
}

/* The symbol does not say which prefix the compiler chose, and gold is slow with patterns. */
static void print_sections(FILE *out, const char *symbol, int length)
{
	static const char *const prefixes[] = { ".text", ".text.hot", ".text.startup" };

	if (text_ends_with(symbol, COLD_SUFFIX)) {
		fprintf(out, ".text.unlikely.%.*s\n", (int)(strlen(symbol) - strlen(COLD_SUFFIX)),
			symbol);
		return;
	}
	for (size_t i = 0; i < ARRAY_SIZE(prefixes); i++)
		fprintf(out, "%s.%.*s\n", prefixes[i], length, symbol);
}

static void print_each(FILE *out, const link_order *order,
		       void (*print)(FILE *out, const char *symbol, int length))
{
	vector_for_each (code, order)
		vector_for_each (symbol, &code->symbols)
			if (usable_length(*symbol))
				print(out, *symbol, usable_length(*symbol));
}

void mapfile_print(FILE *out, const link_order *order)
{
	fputs(FIRST_LINE "# Compile with -ffunction-sections.\n", out);
	fputs("# Symbols: -fuse-ld=lld -Wl,--symbol-ordering-file=FILE,--no-warn-symbol-ordering\n",
	      out);
	print_each(out, order, print_symbol);
	fputs("# Sections: -fuse-ld=gold -Wl,--section-ordering-file=FILE\n", out);
	print_each(out, order, print_sections);
}

/* A slip on the command line would put the program, or a group, in the place of FILE. */
static bool is_replaceable(const char *path)
{
	char line[sizeof(FIRST_LINE)];
	struct stat status;

	if (stat(path, &status) || !S_ISREG(status.st_mode) || !status.st_size)
		return true;
	FILE *file = fopen(path, "re");
	if (!file)
		return false;
	const bool is_mapfile = fgets(line, sizeof(line), file) && text_equal(line, FIRST_LINE);
	fclose(file);
	return is_mapfile;
}

struct error *mapfile_write(const char *path, const link_order *order)
{
	if (!is_replaceable(path))
		return error_new("%s exists and is not a mapfile; remove it or give another name",
				 path);
	FILE *file = fopen(path, "we");
	if (!file)
		return error_from_errno(errno, "cannot create %s", path);
	mapfile_print(file, order);
	const bool has_failed = ferror(file);
	if (fclose(file) || has_failed)
		return error_from_errno(errno, "cannot write %s", path);
	return NULL;
}
