#include "config.h"

#include "viewer/symbols/split_search.h"

#include <dwarf.h>
#include <inttypes.h>
#include <unistd.h>

#include "collector/base/file.h"
#include "collector/base/text.h"

char *split_unit_archive_name(uint64_t id)
{
	return xasprintf("%016" PRIx64 ".dwo", id);
}

char *split_package_archive_name(const struct load_object *object)
{
	return xasprintf("%s.dwp",
			 path_base(*object->build_id ? object->build_id : object->archive));
}

void split_search_add_archives(struct split_search *search, const struct load_object *object,
			       const char *folder)
{
	AUTO_FREE char *name = split_package_archive_name(object);

	vector_push(&search->archives, folder);
	vector_push(&search->packages, (struct split_package){ .path = path_join(folder, name) });
}

void split_search_add_originals(struct split_search *search, const struct load_object *object)
{
	search->home = path_directory(object->path);
	vector_push(&search->packages,
		    (struct split_package){ .path = xasprintf("%s.dwp", object->path) });
}

void split_search_deinit(struct split_search *search)
{
	vector_for_each (package, &search->packages) {
		free(package->path);
		split_file_deinit(&package->file);
	}
	vector_deinit(&search->packages);
	vector_deinit(&search->archives);
	free(TAKE(search->home));
}

static const char *text_of(Dwarf_Die *die, unsigned name)
{
	Dwarf_Attribute attribute;

	return dwarf_formstring(dwarf_attr(die, name, &attribute));
}

static const char *dwo_name(Dwarf_Die *skeleton)
{
	const char *name = text_of(skeleton, DW_AT_dwo_name);

	return name ? name : text_of(skeleton, DW_AT_GNU_dwo_name);
}

bool split_is_skeleton(Dwarf_Die *unit)
{
	return unit->cu && dwo_name(unit);
}

/* @refused keeps the first file that was there and did not serve. */
static bool try_file(const char *path, struct found_split *found, char **refused)
{
	AUTO(error_destroy) struct error *err = split_file_init(&found->own, path);

	if (!err && split_unit_init(&found->unit, &found->own, found->id))
		return true;
	split_file_deinit(&found->own);
	if (!*refused && access(path, F_OK) == 0)
		*refused = xstrdup(path);
	return false;
}

static bool try_package(struct split_package *package, struct found_split *found, char **refused)
{
	if (!package->is_tried) {
		package->is_tried = true;
		package->exists = access(package->path, F_OK) == 0;
		error_destroy(split_file_init(&package->file, package->path));
	}
	if (package->file.version && split_unit_init(&found->unit, &package->file, found->id))
		found->package = &package->file;
	else if (!*refused && package->exists)
		*refused = xstrdup(package->path);
	return found->package;
}

struct error *split_search_find(struct split_search *search, Dwarf_Die *skeleton,
				struct found_split *ret)
{
	const char *name = dwo_name(skeleton);
	AUTO_FREE char *built = path_join(text_of(skeleton, DW_AT_comp_dir), name);
	AUTO_FREE char *beside = path_join(search->home, path_base(name));
	AUTO_FREE char *refused = NULL;

	if (dwarf_cu_info(skeleton->cu, NULL, NULL, NULL, NULL, &ret->id, NULL, NULL))
		return error_new("the DWARF unit that names %s is damaged", built);
	AUTO_FREE char *archived = split_unit_archive_name(ret->id);
	vector_for_each (folder, &search->archives) {
		AUTO_FREE char *copy = path_join(*folder, archived);

		if (try_file(copy, ret, &refused))
			return NULL;
	}
	vector_for_each (package, &search->packages)
		if (try_package(package, ret, &refused))
			return NULL;
	if (search->home && (try_file(built, ret, &refused) || try_file(beside, ret, &refused)))
		return NULL;
	return refused ? error_new("%s is unreadable or from another build", refused)
		       : error_new("%s is missing", built);
}

void found_split_deinit(struct found_split *found)
{
	split_unit_deinit(&found->unit);
	split_file_deinit(&found->own);
}
