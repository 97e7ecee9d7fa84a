#include "config.h"

#include "viewer/symbols/image.h"

#include <fcntl.h>
#include <gelf.h>
#include <sys/stat.h>

#include "collector/base/clock.h"
#include "collector/base/file.h"
#include "collector/base/text.h"
#include "viewer/symbols/debug_file.h"
#include "viewer/symbols/functions.h"
#include "viewer/symbols/mini_debug.h"
#include "viewer/symbols/split_search.h"

struct image {
	const struct load_object *object;
	struct elf_file file, debug;
	VECTOR(struct elf_file) shared;
	struct debug_search search;
	bool has_searched;
	struct mini_debug mini;
	struct function_table *functions;
	struct error *damage;
};

static bool is_same_build(Elf *elf, const struct stat *status, const struct load_object *object,
			  bool is_copy)
{
	const uint64_t mtime = status->st_mtim.tv_sec * NS_PER_SECOND + status->st_mtim.tv_nsec;
	const bool same_size = (uint64_t)status->st_size == object->size;

	/* A copy's time changes whenever the experiment is copied, but its size must not. */
	if (is_copy && object->size && !same_size)
		return false;
	if (*object->build_id)
		return elf_has_build_id(elf, object->build_id);
	return is_copy || (same_size && mtime == object->mtime);
}

static Elf *separate_debug_file(struct image *image)
{
	if (!image->has_searched)
		debug_file_of_object(&image->search, image->object, image->file.elf, &image->debug);
	image->has_searched = true;
	return image->debug.elf;
}

/* The symbols that were stripped off, from wherever they are. */
static Elf *stripped_symbols(struct image *image)
{
	if (elf_section_named(image->file.elf, ".symtab"))
		return NULL;
	if (elf_section_named(separate_debug_file(image), ".symtab"))
		return image->debug.elf;
	image->damage = mini_debug_init(&image->mini, image->file.elf);
	return image->mini.elf;
}

static struct function_table *functions_of(struct image *image)
{
	bool is_damaged = false;

	if (!image->functions)
		image->functions = function_table_create(image->file.elf, stripped_symbols(image),
							 &is_damaged);
	if (is_damaged && !image->damage)
		image->damage = error_new("its sections or symbol tables are damaged");
	return image->functions;
}

void image_hand_over(struct image *image, const struct load_object *object)
{
	image->object = object;
}

void image_add_archives(struct image *image, const char *folder)
{
	vector_for_each (known, &image->search.archives)
		if (text_equal(*known, folder))
			return;
	vector_push(&image->search.archives, xstrdup(folder));
}

void image_add_split_places(const struct image *image, struct split_search *search)
{
	vector_for_each (folder, &image->search.archives)
		split_search_add_archives(search, image->object, *folder);
	split_search_add_originals(search, image->object);
}

Elf *image_elf(const struct image *image)
{
	return image->file.elf;
}

const char *image_path(const struct image *image)
{
	return image->file.path;
}

Elf *image_debug_elf(struct image *image)
{
	if (elf_has_dwarf(image->file.elf))
		return image->file.elf;
	return elf_has_dwarf(separate_debug_file(image)) ? image->debug.elf : NULL;
}

const char *image_debug_path(struct image *image)
{
	const Elf *elf = image_debug_elf(image);

	if (!elf)
		return NULL;
	return elf == image->file.elf ? image->file.path : image->debug.path;
}

Elf *image_find_by_build_id(struct image *image, const char *build_id, const char **ret_path)
{
	struct elf_file file = { 0 };

	debug_file_by_build_id(&image->search, build_id, &file);
	if (file.elf)
		vector_push(&image->shared, file);
	if (ret_path)
		*ret_path = file.path;
	return file.elf;
}

struct error *image_open(const char *path, const struct load_object *object, bool is_copy,
			 struct image **ret)
{
	AUTO(image_destroy) struct image *image = NEW(struct image);
	AUTO_FREE char *folder = path_directory(path);
	struct error *err = elf_file_init(&image->file, path, is_copy ? O_NOFOLLOW : 0);

	if (err)
		return err;
	if (!is_same_build(image->file.elf, &image->file.status, object, is_copy))
		return error_new("%s is not the build that was recorded", path);
	image->object = object;
	if (is_copy)
		image_add_archives(image, folder);
	*ret = TAKE(image);
	return NULL;
}

void image_destroy(struct image *image)
{
	if (!image)
		return;
	elf_file_deinit(&image->file);
	elf_file_deinit(&image->debug);
	vector_for_each (file, &image->shared)
		elf_file_deinit(file);
	vector_deinit(&image->shared);
	debug_search_deinit(&image->search);
	mini_debug_deinit(&image->mini);
	function_table_destroy(image->functions);
	error_destroy(image->damage);
	free(image);
}

struct code_range image_function_at(struct image *image, uint64_t address)
{
	return function_table_find(functions_of(image), address);
}

uint64_t image_linker_names(struct image *image, uint64_t address, text_list *symbols)
{
	return function_table_linker_names(functions_of(image), address, symbols);
}

code_ranges image_pieces(struct image *image)
{
	return function_table_pieces(functions_of(image));
}

const char *image_slot_name(struct image *image, uint64_t address)
{
	return function_table_slot_name(functions_of(image), address);
}

void image_aliases(struct image *image, uint64_t start, text_list *symbols)
{
	function_table_aliases(functions_of(image), start, symbols);
}

char *image_warning(struct image *image)
{
	const char *name = path_base(image->object->path);

	functions_of(image);
	if (image->damage)
		return xasprintf("some function names are missing for %s: %s", name,
				 image->damage->message);
	if (image->search.rejected && image->has_searched && !image->debug.elf)
		return xasprintf("no debug file for %s: %s", name, image->search.rejected->message);
	return NULL;
}
