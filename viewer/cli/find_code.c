#include "config.h"

#include "viewer/cli/find_code.h"

#include <elfutils/libdwelf.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/resource.h>

#include "collector/base/clock.h"
#include "collector/base/text.h"
#include "collector/format/found_code.h"
#include "viewer/print/nearest.h"
#include "viewer/symbols/clones.h"
#include "viewer/symbols/debug_info.h"
#include "viewer/symbols/demangle.h"
#include "viewer/symbols/elf_file.h"

#define INPUT "/proc/self/fd/0"

enum {
	BACKGROUND_NICE = 5
};

struct search {
	struct nearest nearest; /* has the wanted name */
	char *suggestion;
	struct map verdicts; /* by the hash of a symbol: 1, or 2 if it matches */
	code_ranges ranges;
};

/* Whether @wanted ends the first @length bytes of @name, after a scope or a return type. */
static bool ends_name(const char *name, size_t length, const char *wanted)
{
	for (size_t left = strlen(wanted); left; left--) {
		if (wanted[left - 1] == ' ')
			continue;
		while (length && name[length - 1] == ' ')
			length--;
		if (!length || name[--length] != wanted[left - 1])
			return false;
	}
	return !length || name[length - 1] == ':' || name[length - 1] == ' ';
}

/* Where the parameters start, given their closing parenthesis. */
static size_t parameters_at(const char *name, const char *end)
{
	for (int depth = 0; end > name; end--)
		if (!(depth += (*end == ')') - (*end == '(')))
			break;
	return (size_t)(end - name);
}

static bool is_long_name(const char *name, const char *wanted)
{
	const char *end = strrchr(name, ')');

	return ends_name(name, strlen(name), wanted) ||
	       (end && (ends_name(name, (size_t)(end - name) + 1, wanted) ||
			ends_name(name, parameters_at(name, end), wanted)));
}

static void offer(struct search *search, const char *name)
{
	nearest_offer(&search->nearest, name);
	if (search->nearest.name != name)
		return;
	string_replace(&search->suggestion, name);
	search->nearest.name = search->suggestion;
}

static bool compare_names(struct search *search, const char *symbol)
{
	const char *wanted = search->nearest.wanted;
	size_t length;
	const char *start = clone_source_name(symbol, &length);
	AUTO_FREE char *original = xstrndup(start, length);
	AUTO_FREE char *full = demangle_name(original, NAME_LONG);
	AUTO_FREE char *brief = demangle_name(original, NAME_SHORT);
	const char *scope_end = strrchr(brief, ':');

	offer(search, strchr(wanted, '(') ? full : brief);
	if (scope_end)
		offer(search, scope_end + 1);
	return text_equal(original, wanted) || is_with_underscore(original, wanted) ||
	       is_long_name(full, wanted) || ends_name(brief, strlen(brief), wanted);
}

static bool is_wanted(void *context, const char *symbol)
{
	struct search *search = context;
	struct map_entry *verdict =
		map_insert(&search->verdicts, hash_bytes(symbol, strlen(symbol)));

	if (!verdict->value)
		verdict->value = 1 + compare_names(search, symbol);
	return verdict->value > 1;
}

static void search_symbols(struct search *search, struct image *image)
{
	code_ranges pieces = image_pieces(image);
	text_list symbols = { 0 };

	vector_for_each (piece, &pieces) {
		symbols.count = 0;
		image_linker_names(image, piece->start, &symbols);
		image_aliases(image, image_function_at(image, piece->start).start, &symbols);
		vector_for_each (symbol, &symbols)
			if (is_wanted(search, *symbol))
				code_ranges_add(&search->ranges, piece->start,
						piece->end - piece->start, NULL);
	}
	vector_deinit(&symbols);
	vector_deinit(&pieces);
}

static void search_dwarf(struct search *search, struct image *image, const char *path)
{
	text_list warnings = { 0 };
	struct debug_info *info = debug_info_create(image, path, &warnings);

	debug_info_find_copies(info, is_wanted, search, &search->ranges);
	debug_info_destroy(info);
	vector_for_each (warning, &warnings)
		free((char *)*warning);
	vector_deinit(&warnings);
}

static bool brings_code(const char *symbol)
{
	static const char *const prefixes[] = { "dlopen",      "dlmopen", "execl",  "execv",
						"posix_spawn", "popen",	  "fexecve" };

	for (size_t i = 0; i < ARRAY_SIZE(prefixes); i++)
		if (text_starts_with(symbol, prefixes[i]))
			return true;
	return text_equal(symbol, "system");
}

static void print_imports(struct search *search, Elf *elf)
{
	Elf_Scn *section = elf_section_named(elf, ".dynsym");
	Elf_Data *data = section ? elf_getdata(section, NULL) : NULL;
	GElf_Shdr header;
	GElf_Sym symbol;

	if (!data || !gelf_getshdr(section, &header))
		return;
	for (int i = 1; gelf_getsym(data, i, &symbol); i++) {
		const char *name = elf_strptr(elf, header.sh_link, symbol.st_name);

		if (!name || symbol.st_shndx != SHN_UNDEF)
			continue;
		if (is_wanted(search, name))
			printf("%c\n", FOUND_IMPORT);
		if (brings_code(name))
			printf("%c\n", FOUND_LOADER);
	}
}

static int by_start(const void *left, const void *right)
{
	return COMPARE(((const struct code_range *)left)->start,
		       ((const struct code_range *)right)->start);
}

static void print_findings(struct search *search)
{
	code_ranges *ranges = &search->ranges;

	vector_sort(ranges, by_start);
	for (size_t i = 0; i < ranges->count;) {
		const uint64_t start = ranges->items[i].start;
		uint64_t end = start;

		for (; i < ranges->count && ranges->items[i].start <= end; i++)
			end = MAX(end, ranges->items[i].end);
		printf("%c %" PRIx64 " %" PRIx64 "\n", FOUND_RANGE, start, end);
	}
	if (search->suggestion) {
		AUTO_FREE char *name = text_printable(search->suggestion);

		printf("%c %zu %s\n", FOUND_NEAREST, search->nearest.distance, name);
		if (search->nearest.distance <= 2)
			printf("%c\n", FOUND_TYPO);
	}
	printf("%c\n", FOUND_END);
}

static struct error *describe_input(struct load_object *object, struct buffer *build_id)
{
	struct elf_file file = { 0 };
	struct error *err = elf_file_init(&file, INPUT, 0);
	const void *bytes = NULL;
	const ssize_t size = err ? 0 : dwelf_elf_gnu_build_id(file.elf, &bytes);

	for (ssize_t i = 0; i < size; i++)
		buffer_printf(build_id, "%02x", ((const uint8_t *)bytes)[i]);
	object->build_id = buffer_string(build_id);
	object->size = (uint64_t)file.status.st_size;
	object->mtime = file.status.st_mtim.tv_sec * NS_PER_SECOND + file.status.st_mtim.tv_nsec;
	elf_file_deinit(&file);
	return err;
}

struct error *find_code_main(const char *program UNUSED, int argc, char **argv)
{
	AUTO_DEINIT(buffer_deinit) struct buffer build_id = { 0 };
	AUTO(image_destroy) struct image *image = NULL;

	if (argc != 4)
		return error_new("only Dwell's recorder runs this");
	/* Events are kept waiting meanwhile, and the target needs the CPU more. */
	unsetenv("DEBUGINFOD_URLS");
	if (getpriority(PRIO_PROCESS, 0) < BACKGROUND_NICE)
		setpriority(PRIO_PROCESS, 0, BACKGROUND_NICE);

	struct load_object object = { .type = STORED_ELF, .path = argv[3], .archive = "" };
	struct error *err = describe_input(&object, &build_id);
	if (err || (err = image_open(INPUT, &object, false, &image)))
		return err;

	struct search search = { .nearest.wanted = argv[2] };
	search_symbols(&search, image);
	if (!search.ranges.count || text_equal(argv[1], "all"))
		search_dwarf(&search, image, object.path);
	print_imports(&search, image_elf(image));
	print_findings(&search);
	free(search.suggestion);
	map_deinit(&search.verdicts);
	vector_deinit(&search.ranges);
	return NULL;
}
