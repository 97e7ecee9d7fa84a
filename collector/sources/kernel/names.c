#include "config.h"

#include "collector/sources/kernel/names.h"

#include <stdio.h>

#include "collector/base/clock.h"
#include "collector/base/text.h"
#include "collector/format/records.h"
#include "collector/sources/kernel/loaded.h"
#include "collector/sources/kernel/rights.h"

/* While samples land outside the kernel proper: how often to ask whether code came or went. */
#define LOOK_PERIOD (100 * NS_PER_MS)
/* Reading the symbols again is dear. A few readings may come at once, and then one each period. */
#define READ_PERIOD (30 * NS_PER_SECOND)
#define READ_BURST (4 * READ_PERIOD)
#define NO_CODE UINT32_MAX

enum {
	CORE_IMAGE = 0,
	UNSIZED_CODE = 4096, /* trampolines get a page, and most BPF programs are shorter */
};

struct symbol {
	uint64_t address;
	uint32_t name;	/* an offset in `text` */
	uint32_t image; /* or NO_CODE: it only ends the function before it */
};

struct kernel_names {
	char *root;
	VECTOR(struct symbol) symbols;
	struct buffer text;
	kernel_images images; /* the kernel, the modules, and then generated code */
	size_t first_generated;
	kernel_images heard; /* these go before the symbols */
	char *heard_name;    /* of the last place found there */
	uint64_t module_stamp, program_stamp;
	bool are_modules_stale, are_programs_stale;
	uint64_t next_look, read_at, reads_paid_until;
};

static const char *name_of(const struct kernel_names *names, const struct symbol *symbol)
{
	return (const char *)names->text.data + symbol->name;
}

static uint32_t add_generated(struct kernel_names *names, uint64_t address, const char *name,
			      const struct map *sizes)
{
	const struct map_entry *size = map_find(sizes, address);

	vector_push(&names->images,
		    (struct kernel_image){ .path = xasprintf("[%s]", name),
					   .start = address,
					   .size = size ? size->value : UNSIZED_CODE });
	return (uint32_t)names->images.count - 1;
}

static uint32_t module_called(const struct kernel_names *names, const char *path)
{
	for (uint32_t i = CORE_IMAGE + 1; i < names->first_generated; i++)
		if (text_equal(names->images.items[i].path, path))
			return i;
	return NO_CODE;
}

/* "ADDRESS TYPE NAME", and then a tab and "[OWNER]" unless it is of the kernel proper. */
static void add_line(struct kernel_names *names, char *line, const struct map *program_sizes)
{
	char *rest;
	struct symbol symbol = { strtoull(line, &rest, 16), (uint32_t)names->text.size, NO_CODE };

	if (!symbol.address || strlen(rest) < sizeof(" T x") - 1)
		return;

	const bool is_code = strchr("tTwW", rest[1]);
	rest += sizeof(" T ") - 1;
	const char *name = strsep(&rest, "\t\n"), *owner = rest ? strsep(&rest, "\n") : "";
	struct kernel_image *core = &names->images.items[CORE_IMAGE];
	if (!*owner && text_equal(name, "_stext"))
		core->start = symbol.address;
	/* The code that booted the machine is gone, but still the caller of its first idle task. */
	const bool is_end =
		!*owner && (text_equal(name, "_etext") || text_equal(name, "_einittext"));
	if (is_end)
		core->size = MAX(core->size, symbol.address - core->start);

	/* The padding in front of a function has a symbol, and never runs. */
	if (!is_code || is_end || text_starts_with(name, "__pfx_"))
		symbol.image = NO_CODE;
	else if (text_equal(owner, "[bpf]") || text_starts_with(owner, "[__builtin__"))
		symbol.image = add_generated(names, symbol.address, name, program_sizes);
	else
		symbol.image = *owner ? module_called(names, owner) : CORE_IMAGE;
	if (symbol.image != NO_CODE)
		buffer_append(&names->text, name, strlen(name) + 1);
	vector_push(&names->symbols, symbol);
}

static int compare_symbols(const void *left, const void *right)
{
	const struct symbol *a = left, *b = right;

	return a->address != b->address ? COMPARE(a->address, b->address)
					: COMPARE(a->name, b->name);
}

/* Among the names of one address, the lowest wins: a function's, rather than a section's. */
static size_t obscurity(const struct kernel_names *names, const struct symbol *symbol)
{
	if (symbol->image == NO_CODE)
		return SIZE_MAX;

	const char *name = name_of(names, symbol);
	const bool is_marker = text_ends_with(name, "text") || text_ends_with(name, "text_start") ||
			       text_ends_with(name, "text_end");
	return (is_marker && name[0] == '_' ? 100 : 0) +
	       (text_starts_with(name, "__ia32_") ? 10 : 0) + strspn(name, "_");
}

static void sort_symbols(struct kernel_names *names)
{
	struct symbol *items = names->symbols.items;
	size_t kept = 0;

	vector_sort(&names->symbols, compare_symbols);
	vector_for_each (symbol, &names->symbols) {
		if (!kept || items[kept - 1].address != symbol->address)
			items[kept++] = *symbol;
		else if (obscurity(names, symbol) < obscurity(names, &items[kept - 1]))
			items[kept - 1] = *symbol;
	}
	names->symbols.count = kept;
}

static char *without_brackets(const char *path)
{
	return xstrndup(path + 1, strlen(path) - 2);
}

static void identify(const struct kernel_names *names, struct kernel_image *image,
		     bool has_build_id)
{
	AUTO_FREE char *module = without_brackets(image->path);

	if (has_build_id)
		kernel_loaded_build_id(names->root,
				       image == &names->images.items[CORE_IMAGE] ? NULL : module,
				       image);

	const uint64_t parts[] = { hash_bytes(module, strlen(module)), image->size,
				   hash_bytes(image->build_id, image->build_id_size) };
	image->identity = hash_bytes(parts, sizeof(parts));
}

static struct error *read_symbols(struct kernel_names *names)
{
	AUTO_FREE char *path = xasprintf("%s/proc/kallsyms", names->root);
	AUTO_DEINIT(map_deinit) struct map program_sizes = { 0 };
	AUTO_FREE char *line = NULL;
	size_t capacity = 0;
	FILE *file = fopen(path, "re");

	if (!file)
		return error_from_errno(errno, "cannot read the kernel's symbols in %s", path);
	names->symbols.count = names->text.size = 0;
	names->are_modules_stale = names->are_programs_stale = false;
	names->module_stamp = kernel_loaded_module_stamp(names->root);
	names->program_stamp = kernel_loaded_program_stamp();
	kernel_images_deinit(&names->images);
	vector_push(&names->images, (struct kernel_image){ .path = xstrdup(KERNEL_OBJECT_PATH) });
	kernel_loaded_modules(names->root, &names->images);
	names->first_generated = names->images.count;
	kernel_loaded_program_sizes(&program_sizes);
	while (getline(&line, &capacity, file) > 0)
		add_line(names, line, &program_sizes);
	fclose(file);
	sort_symbols(names);
	for (size_t i = 0; i < names->images.count; i++)
		identify(names, &names->images.items[i], i < names->first_generated);
	if (!names->symbols.count)
		return kernel_rights_hidden_symbols();
	return names->images.items[CORE_IMAGE].start
		       ? NULL
		       : error_new("%s does not say where the kernel's code starts", path);
}

struct error *kernel_names_create(const char *root, struct kernel_names **ret)
{
	AUTO(kernel_names_destroy) struct kernel_names *names = NEW(struct kernel_names);

	names->root = xstrdup(root);
	names->read_at = clock_now();

	struct error *err = read_symbols(names);
	if (!err)
		*ret = TAKE(names);
	return err;
}

void kernel_names_destroy(struct kernel_names *names)
{
	if (!names)
		return;
	vector_deinit(&names->symbols);
	buffer_deinit(&names->text);
	kernel_images_deinit(&names->images);
	kernel_images_deinit(&names->heard);
	free(names->heard_name);
	free(names->root);
	free(names);
}

static void look_for_changes(struct kernel_names *names, uint64_t now)
{
	names->next_look = now + LOOK_PERIOD;
	names->are_modules_stale |= kernel_loaded_module_stamp(names->root) != names->module_stamp;
	names->are_programs_stale |=
		names->are_modules_stale || kernel_loaded_program_stamp() != names->program_stamp;

	const bool is_due = names->are_programs_stale ||
			    (!names->program_stamp && now >= names->read_at + READ_PERIOD);
	if (!is_due || names->reads_paid_until > now + READ_BURST)
		return;
	names->read_at = now;
	names->reads_paid_until = MAX(names->reads_paid_until, now) + READ_PERIOD;
	/* Whatever cannot be read now stays without a name. */
	error_destroy(read_symbols(names));
}

static bool is_trusted(const struct kernel_names *names, uint32_t image)
{
	if (image == CORE_IMAGE || image == NO_CODE)
		return image == CORE_IMAGE;
	return image < names->first_generated ? !names->are_modules_stale
					      : !names->are_programs_stale;
}

static bool holds(const struct kernel_image *image, uint64_t address)
{
	return address - image->start < image->size;
}

/* The number of symbols at or below @address. */
static size_t count_up_to(const struct kernel_names *names, uint64_t address)
{
	return BISECT(i, 0, names->symbols.count, names->symbols.items[i].address <= address);
}

void kernel_names_hear(struct kernel_names *names, uint64_t start, uint64_t size, const char *name)
{
	for (size_t i = names->heard.count; i-- > 0;) {
		if (holds(&names->heard.items[i], start)) {
			free(names->heard.items[i].path);
			vector_swap_remove(&names->heard, i);
		}
	}
	if (!name)
		return;
	vector_push(&names->heard,
		    (struct kernel_image){ xasprintf("[%s]", name), start, .size = size });
	identify(names, &vector_last(&names->heard), false);
}

void kernel_names_forget_heard(struct kernel_names *names)
{
	kernel_images_deinit(&names->heard);
}

static bool find_heard(struct kernel_names *names, uint64_t address, struct kernel_place *ret)
{
	vector_for_each (image, &names->heard) {
		if (!holds(image, address))
			continue;
		free(names->heard_name);
		names->heard_name = without_brackets(image->path);
		*ret = (struct kernel_place){ image, names->heard_name, 0, image->size };
		return true;
	}
	return false;
}

bool kernel_names_find(struct kernel_names *names, uint64_t address, uint64_t now,
		       struct kernel_place *ret)
{
	const bool is_added = !holds(&names->images.items[CORE_IMAGE], address);

	if (is_added && find_heard(names, address, ret))
		return true;
	if (is_added && now >= names->next_look)
		look_for_changes(names, now);

	const size_t next = count_up_to(names, address);
	const struct symbol *symbol = next ? &names->symbols.items[next - 1] : NULL;
	if (!symbol || !is_trusted(names, symbol->image))
		return false;

	const struct kernel_image *image = &names->images.items[symbol->image];
	if (!holds(image, address) || !holds(image, symbol->address))
		return false;

	const uint64_t offset = symbol->address - image->start;
	const uint64_t room =
		next < names->symbols.count ? symbol[1].address - symbol->address : UINT64_MAX;
	*ret = (struct kernel_place){ image, name_of(names, symbol), offset,
				      MIN(room, image->size - offset) };
	return true;
}
