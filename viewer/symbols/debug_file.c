#include "config.h"

#include "viewer/symbols/debug_file.h"

#include <dlfcn.h>
#include <elfutils/libdwelf.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <zlib.h>
#ifdef HAVE_ELFUTILS_DEBUGINFOD_H
#include <elfutils/debuginfod.h>
#endif

#include "collector/base/file.h"
#include "collector/base/text.h"

#define SYSTEM_FOLDER "/usr/lib/debug"

struct wanted {
	struct debug_search *search;
	const char *build_id; /* or "" */
	const char *link;     /* the name in .gnu_debuglink, or NULL */
	GElf_Word checksum;
	struct elf_file *found;
};

void debug_search_deinit(struct debug_search *search)
{
	vector_for_each (folder, &search->archives)
		free(*folder);
	vector_deinit(&search->archives);
	error_destroy(TAKE(search->rejected));
}

static bool matches(const struct wanted *wanted, Elf *elf)
{
	size_t size;

	/* The build ID is stronger, and survives dwz and compression, which a checksum does not. */
	if (*wanted->build_id)
		return elf_has_build_id(elf, wanted->build_id);
	const char *bytes = elf_rawfile(elf, &size);
	return bytes && wanted->link && crc32_z(0, (const Bytef *)bytes, size) == wanted->checksum;
}

PRINTF_LIKE(2, 3) static void try_path(const struct wanted *wanted, const char *format, ...)
{
	char path[PATH_MAX];
	va_list arguments;

	va_start(arguments, format);
	const int length = vsnprintf(path, sizeof(path), format, arguments);
	va_end(arguments);
	if (wanted->found->elf || length >= PATH_MAX || access(path, F_OK))
		return;
	AUTO(error_destroy) struct error *err = elf_file_init(wanted->found, path, 0);
	Elf *elf = wanted->found->elf;
	if (!err && !matches(wanted, elf))
		err = error_new("%s is damaged or belongs to another build", path);
	/* A debug link may bear the name of the stripped object itself. */
	if (err || !(elf_section_named(elf, ".symtab") || elf_has_dwarf(elf) ||
		     elf_section_named(elf, ".debug_str")))
		elf_file_deinit(wanted->found);
	if (!wanted->search->rejected)
		wanted->search->rejected = TAKE(err);
}

static bool is_build_id(const char *text)
{
	return strlen(text) > 2 && !text[strspn(text, "0123456789abcdef")];
}

/* @home is the folder that the object was in, if there is a link to follow. */
static void try_debug_folders(const struct wanted *wanted, const char *home)
{
	const char *users = getenv("DWELL_DEBUG_PATH"), *id = wanted->build_id;
	AUTO_FREE char *folders = xasprintf("%s:" SYSTEM_FOLDER, users ? users : "");
	char *rest = folders;

	for (const char *folder; (folder = strtok_r(rest, ":", &rest));) {
		if (is_build_id(id)) {
			try_path(wanted, "%s/.build-id/%.2s/%s.debug", folder, id, id + 2);
			try_path(wanted, "%s/%s.debug", folder, id);
		}
		if (home) {
			try_path(wanted, "%s/%s/%s", folder, home, wanted->link);
			try_path(wanted, "%s/%s", folder, wanted->link);
		}
	}
}

#ifdef HAVE_ELFUTILS_DEBUGINFOD_H
#define LOOK_UP(library, name) ((__typeof__(name) *)dlsym(library, #name))

/* Loaded on demand: with libcurl and its thirty libraries it would slow every report's start. */
static void try_servers(const struct wanted *wanted)
{
	const char *servers = getenv("DEBUGINFOD_URLS");
	AUTO_FREE char *path = NULL;

	if (wanted->found->elf || !servers || !*servers || !is_build_id(wanted->build_id))
		return;
	void *library = dlopen("libdebuginfod.so.1", RTLD_NOW);
	if (!library) {
		if (!wanted->search->rejected)
			wanted->search->rejected = error_new("DEBUGINFOD_URLS: %s", dlerror());
		return;
	}
	debuginfod_client *client = LOOK_UP(library, debuginfod_begin)();
	if (!client)
		return;
	AUTO_CLOSE int fd = LOOK_UP(library, debuginfod_find_debuginfo)(
		client, (const unsigned char *)wanted->build_id, 0, &path);
	LOOK_UP(library, debuginfod_end)(client);
	if (fd >= 0)
		try_path(wanted, "%s", path);
}
#else
static void try_servers(const struct wanted *wanted UNUSED)
{
}
#endif

static void try_archives(const struct wanted *wanted, const char *stem)
{
	if (*stem && !strchr(stem, '/'))
		vector_for_each (folder, &wanted->search->archives)
			try_path(wanted, "%s/%s.debug", *folder, stem);
}

void debug_file_of_object(struct debug_search *search, const struct load_object *object, Elf *elf,
			  struct elf_file *ret)
{
	struct wanted wanted = { .search = search, .build_id = object->build_id, .found = ret };

	wanted.link = dwelf_elf_gnu_debuglink(elf, &wanted.checksum);
	AUTO_FREE char *home = wanted.link ? path_directory(object->path) : NULL;
	try_archives(&wanted, *object->build_id ? object->build_id : object->archive);
	try_debug_folders(&wanted, home);
	if (home) {
		try_path(&wanted, "%s/.debug/%s", home, wanted.link);
		if (!text_equal(wanted.link, path_base(object->path)))
			try_path(&wanted, "%s/%s", home, wanted.link);
	}
	try_servers(&wanted);
}

void debug_file_by_build_id(struct debug_search *search, const char *build_id, struct elf_file *ret)
{
	const struct wanted wanted = { .search = search, .build_id = build_id, .found = ret };

	try_archives(&wanted, build_id);
	try_debug_folders(&wanted, NULL);
	try_servers(&wanted);
}
