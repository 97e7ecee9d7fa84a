/* Archives a load object and the files that hold its DWARF. */
#include "config.h"

#include <dwarf.h>
#include <inttypes.h>

#include "collector/base/file.h"
#include "collector/base/text.h"
#include "viewer/archive/job.h"
#include "viewer/symbols/elf_file.h"
#include "viewer/symbols/image.h"

DEFINE_AUTO(Dwarf, dwarf_end)

/* From memory, so that the bytes which were checked are the bytes that are stored. */
static void store_elf(struct job *job, const struct shelf *shelf, enum file_role role,
		      const char *name, Elf *elf, const char *path)
{
	struct stat status;
	struct shelf_item item = {
		.name = name,
		.is_public = !stat(path, &status) && (status.st_mode & S_IROTH),
	};

	item.data = elf_rawfile(elf, &item.size);
	if (item.data)
		job_store(job, shelf, role, &item);
}

static void store_debug_file(struct job *job, const struct shelf *shelf, const char *stem, Elf *elf,
			     const char *path)
{
	AUTO_FREE char *name = xasprintf("%s.debug", stem);

	store_elf(job, shelf, ROLE_DEBUG, name, elf, path);
}

/* Readers take a copy only if it has the recorded size, which stripping would have changed. */
static struct error *open_original(const struct load_object *object, struct image **ret)
{
	AUTO(image_destroy) struct image *image = NULL;
	struct error *err = image_open(object->path, object, false, &image);
	size_t size = 0;

	if (err)
		return err;
	elf_rawfile(image_elf(image), &size);
	if (object->size && size != object->size)
		return error_new("%s has changed in size since it was recorded", object->path);
	*ret = TAKE(image);
	return NULL;
}

static struct image *store_object(struct job *job, const struct shelf *shelf,
				  const struct load_object *object)
{
	AUTO_FREE char *copy = path_join(shelf->path, object->archive);
	struct image *image = NULL;

	if (!job->rewrites)
		error_destroy(image_open(copy, object, true, &image));
	const bool is_stored = image;
	AUTO(error_destroy) struct error *err = image ? NULL : open_original(object, &image);
	if (err && job->rewrites)
		error_destroy(image_open(copy, object, true, &image));
	if (!image) {
		job_warn(job, "not archived: %s", err ? err->message : object->path);
		/* The vDSO never was a file, so no run of ours could do better. */
		job->missing_objects += *object->path != '[';
	} else if (!is_stored || job->shared_fd >= 0) {
		store_elf(job, shelf, ROLE_OBJECT, object->archive, image_elf(image),
			  image_path(image));
	}
	return image;
}

/* dwz moves what several objects have in common to one file, and leaves its name and build ID. */
static Elf *store_common_file(struct job *job, const struct shelf *shelf, struct image *image,
			      struct elf_file *named)
{
	Elf_Scn *section = elf_section_named(image_debug_elf(image), ".gnu_debugaltlink");
	const Elf_Data *link = section ? elf_getdata(section, NULL) : NULL;
	const uint8_t *end = link && link->d_buf ? memchr(link->d_buf, 0, link->d_size) : NULL;
	AUTO_DEINIT(buffer_deinit) struct buffer hex = { 0 };
	const char *path;

	if (!end)
		return NULL;
	while (++end < (const uint8_t *)link->d_buf + link->d_size)
		buffer_printf(&hex, "%02x", *end);
	const char *build_id = buffer_string(&hex);
	Elf *elf = image_find_by_build_id(image, build_id, &path);

	/* A relative name starts from the real debug file, not from a link to it or a copy of it.
	 */
	AUTO_FREE char *real = realpath(image_debug_path(image), NULL);
	const char *const neighbours[] = { real, named->path };
	AUTO_FREE char *object_path = TAKE(named->path);
	for (size_t i = 0; !elf && i < ARRAY_SIZE(neighbours); i++) {
		AUTO_FREE char *folder = neighbours[i] ? path_directory(neighbours[i]) : NULL;
		AUTO_FREE char *candidate = path_join(folder, link->d_buf);

		elf_file_deinit(named);
		error_destroy(elf_file_init(named, candidate, 0));
		if (named->elf && *build_id && elf_has_build_id(named->elf, build_id)) {
			elf = named->elf;
			path = named->path;
		}
	}
	if (elf)
		store_debug_file(job, shelf, build_id, elf, path);
	else
		job_warn(job, "not archived: %s, which %s needs, is missing or from another build",
			 (const char *)link->d_buf, object_path);
	return elf;
}

static bool has_unit(Elf *elf, uint64_t wanted)
{
	AUTO(dwarf_end) Dwarf *dwarf = dwarf_begin_elf(elf, DWARF_C_READ, NULL);
	uint64_t id;
	uint8_t type;

	for (Dwarf_CU *cu = NULL;
	     dwarf && !dwarf_get_units(dwarf, cu, &cu, NULL, &type, NULL, NULL);)
		if (type == DW_UT_split_compile &&
		    !dwarf_cu_info(cu, NULL, NULL, NULL, NULL, &id, NULL, NULL) && id == wanted)
			return true;
	return false;
}

static const char *text_attribute(Dwarf_Die *die, unsigned name)
{
	Dwarf_Attribute attribute;

	return dwarf_formstring(dwarf_attr(die, name, &attribute));
}

static bool store_split_unit(struct job *job, const struct shelf *shelf,
			     const struct load_object *object, Dwarf_Die *skeleton, uint64_t id)
{
	const char *file = text_attribute(skeleton, DW_AT_dwo_name);

	if (!file && !(file = text_attribute(skeleton, DW_AT_GNU_dwo_name)))
		return true;
	AUTO_FREE char *name = xasprintf("%016" PRIx64 ".dwo", id);
	AUTO_FREE char *home = path_directory(object->path);
	AUTO_FREE char *built = path_join(text_attribute(skeleton, DW_AT_comp_dir), file);
	AUTO_FREE char *beside = path_join(home, path_base(file));
	AUTO_FREE char *copy = path_join(shelf->path, name);
	const char *const paths[] = { built, beside, copy };

	for (size_t i = 0; i < ARRAY_SIZE(paths); i++) {
		AUTO_DEINIT(elf_file_deinit) struct elf_file split = { 0 };

		error_destroy(elf_file_init(&split, paths[i], 0));
		if (split.elf && has_unit(split.elf, id)) {
			store_elf(job, shelf, ROLE_DEBUG, name, split.elf, split.path);
			return true;
		}
	}
	return false;
}

static void store_split_units(struct job *job, const struct shelf *shelf,
			      const struct load_object *object, Dwarf *dwarf)
{
	size_t missing = 0;
	Dwarf_Die unit;
	uint64_t id;
	uint8_t type;

	for (Dwarf_CU *cu = NULL; !dwarf_get_units(dwarf, cu, &cu, NULL, &type, &unit, NULL);)
		if (type == DW_UT_skeleton &&
		    !dwarf_cu_info(cu, NULL, NULL, NULL, NULL, &id, NULL, NULL))
			missing += !store_split_unit(job, shelf, object, &unit, id);
	if (missing)
		job_warn(job,
			 "not archived: %zu of the .dwo files of %s, missing or from another build",
			 missing, object->path);
}

static void store_dwarf(struct job *job, const struct shelf *shelf, struct build *build,
			struct image *image)
{
	const struct load_object *object = build->object;
	Elf *debug = image_debug_elf(image);
	AUTO_DEINIT(elf_file_deinit) struct elf_file named = { .path = xstrdup(object->path) };
	Elf *common = store_common_file(job, shelf, image, &named);

	/* Opening DWARF decompresses all of it. Split DWARF always has this section. */
	if (job->sources == SOURCES_NONE && !elf_section_named(debug, ".debug_addr"))
		return;
	AUTO(dwarf_end) Dwarf *shared = common ? dwarf_begin_elf(common, DWARF_C_READ, NULL) : NULL;
	AUTO(dwarf_end) Dwarf *dwarf = dwarf_begin_elf(debug, DWARF_C_READ, NULL);
	if (!dwarf) {
		job_warn(job, "cannot read the DWARF of %s: %s", object->path, dwarf_errmsg(-1));
		return;
	}
	if (shared)
		dwarf_setalt(dwarf, shared);
	store_split_units(job, shelf, object, dwarf);
	if (job->sources != SOURCES_NONE)
		archive_sources(job, shelf, build, dwarf);
}

void archive_build(struct job *job, const struct shelf *shelf, struct build *build)
{
	const struct load_object *object = build->object;

	if (!shelf_name_is_valid(object->archive)) {
		job_warn(job, "not archived: the experiment has no valid name for a copy of %s",
			 object->path);
		job->missing_objects++;
		return;
	}
	AUTO(image_destroy) struct image *image = store_object(job, shelf, object);
	if (!image)
		return;
	if (!job->rewrites || !text_equal(image_path(image), object->path))
		image_add_archives(image, shelf->path);

	Elf *debug = image_debug_elf(image);
	if (debug && debug != image_elf(image))
		store_debug_file(job, shelf, *object->build_id ? object->build_id : object->archive,
				 debug, image_debug_path(image));
	if (debug)
		store_dwarf(job, shelf, build, image);
}
