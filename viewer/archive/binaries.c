/* Archives a load object and the files that hold its DWARF. */
#include "config.h"

#include "collector/base/file.h"
#include "collector/base/text.h"
#include "viewer/archive/job.h"
#include "viewer/symbols/elf_file.h"
#include "viewer/symbols/image.h"
#include "viewer/symbols/split_search.h"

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

/* Stores the unit's .dwo file, or notes its package in @package. False if it is in neither. */
static bool store_split_unit(struct job *job, const struct shelf *shelf,
			     struct split_search *search, Dwarf_Die *skeleton,
			     const struct split_file **package)
{
	AUTO_DEINIT(found_split_deinit) struct found_split found = { 0 };
	AUTO(error_destroy) struct error *err = split_search_find(search, skeleton, &found);
	AUTO_FREE char *name = split_unit_archive_name(found.id);

	if (found.package)
		*package = found.package;
	else if (!err)
		store_elf(job, shelf, ROLE_DEBUG, name, found.own.source.elf,
			  found.own.source.path);
	return !err;
}

static void store_split_units(struct job *job, const struct shelf *shelf,
			      const struct load_object *object, Dwarf *dwarf)
{
	AUTO_DEINIT(split_search_deinit) struct split_search originals = { 0 }, copies = { 0 };
	const struct split_file *original = NULL, *copy = NULL;
	size_t missing = 0;
	Dwarf_Die unit;

	split_search_add_originals(&originals, object);
	split_search_add_archives(&copies, object, shelf->path);
	for (Dwarf_CU *cu = NULL; !dwarf_get_units(dwarf, cu, &cu, NULL, NULL, &unit, NULL);)
		missing += split_is_skeleton(&unit) &&
			   !store_split_unit(job, shelf, &originals, &unit, &original) &&
			   !store_split_unit(job, shelf, &copies, &unit, &copy);

	/* A later build's package has the units that did not change. It must not oust the copy. */
	const struct split_file *package = copy ? copy : original;
	AUTO_FREE char *name = split_package_archive_name(object);
	if (package)
		store_elf(job, shelf, ROLE_DEBUG, name, package->source.elf, package->source.path);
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
