/* Archives the source files of one load object. */
#include "config.h"

#include "collector/base/text.h"
#include "viewer/archive/job.h"
#include "viewer/symbols/source_file.h"

static int compare_offsets(const void *a, const void *b)
{
	return COMPARE(*(const uint64_t *)a, *(const uint64_t *)b);
}

static int compare_sources(const void *a, const void *b)
{
	const struct listed_source *first = a, *second = b;
	const int order = strcmp(first->path, second->path);

	return order ? order : second->has_md5 - first->has_md5;
}

/* @end counts, as a return address may lie just past its function. */
static bool has_offset_within(const struct build *build, uint64_t start, uint64_t end)
{
	const size_t first = BISECT(i, 0, build->offsets.count, build->offsets.items[i] < start);

	return first < build->offsets.count && build->offsets.items[first] <= end;
}

static bool is_used(const struct build *build, Dwarf_Die *unit)
{
	Dwarf_Addr base, start, end;

	for (ptrdiff_t next = 0; (next = dwarf_ranges(unit, next, &base, &start, &end)) > 0;)
		if (has_offset_within(build, start, end))
			return true;
	return false;
}

static void list_sources(const struct job *job, struct build *build, Dwarf *dwarf,
			 source_list *list)
{
	Dwarf_Die unit;

	vector_sort(&build->offsets, compare_offsets);
	for (Dwarf_CU *cu = NULL; !dwarf_get_units(dwarf, cu, &cu, NULL, NULL, &unit, NULL);)
		if (unit.cu && (job->sources == SOURCES_ALL || is_used(build, &unit)))
			source_list_add_unit(list, &unit, job->sources == SOURCES_USED);
	vector_sort(list, compare_sources);
}

/* A file is stored in place of a copy only if that is no step back. False if there is neither. */
static bool store_source(struct job *job, const struct shelf *shelf,
			 const struct source_query *query)
{
	AUTO_DEINIT(source_file_deinit) struct source_file best = { 0 }, original = { 0 };
	AUTO(error_destroy) struct error *err = source_file_open(query, NULL, &best);
	const struct source_file *file = &best;

	if (err)
		return false;
	if (job->rewrites && best.is_archived) {
		error_destroy(source_file_open_original(query, &original));
		if (original.found_at && original.state <= best.state)
			file = &original;
	}
	if (file->warning)
		job_warn(job, "%s%s", file->state == SOURCE_DIFFERENT ? "not archived: " : "",
			 file->warning);
	AUTO_FREE char *name = source_archive_name(query, file->state);
	const struct shelf_item item = { name, file->text.data, file->text.size, file->is_public };
	if (file->state != SOURCE_DIFFERENT)
		job_store(job, shelf, ROLE_SOURCE, &item);
	return true;
}

void archive_sources(struct job *job, const struct shelf *shelf, struct build *build, Dwarf *dwarf)
{
	AUTO_DEINIT(source_list_deinit) source_list list = { 0 };
	struct experiment experiment = *build->experiment;
	const char *first_missing = NULL;
	size_t missing = 0;

	experiment.archives = shelf->path;
	list_sources(job, build, dwarf, &list);
	vector_for_each (source, &list) {
		const struct source_query query = { &experiment, build->object, source->path,
						    source->has_md5 ? source->md5 : NULL };

		if ((source > list.items && text_equal(source->path, source[-1].path)) ||
		    (job->source_filter && regexec(job->source_filter, source->path, 0, NULL, 0)))
			continue;
		/* Relative paths are a distribution's, whose sources nobody expects to be there. */
		if (!store_source(job, shelf, &query) && *source->path == '/' && !missing++)
			first_missing = source->path;
	}
	if (missing)
		job_warn(job, "cannot read %zu of the sources of %s, such as %s", missing,
			 build->object->path, first_missing);
}
