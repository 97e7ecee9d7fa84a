/* The reports of heap tracing, and what they share. doc/heap.md describes them. */
#pragma once

#include "viewer/analysis/heap_places.h"
#include "viewer/views/stack_rows.h"

extern const struct view_ops allocs_view, leaks_view, heap_view, heapshort_view;
extern const struct view_ops allocs_by_count_view, leaks_by_count_view;
extern const struct view_ops heapruntime_view, heapunknown_view, mmaps_view;
extern const struct view_ops heapstat_view, heaperrors_view;
/* These are about one process: the request's experiment, or else that with the highest peak. */
extern const struct view_ops heappeak_view, heapsize_view;

enum heap_map_moment {
	MAP_AT_PEAK,
	MAP_AT_END,
	MAP_AT_TIME,
};

/* The same goes for this. @time counts from the start of the experiment. */
MUST_CHECK struct error *heap_map_build(struct model *model, const struct view_request *request,
					enum heap_map_moment moment, uint64_t time,
					struct table *table);
/* For the experiment at @index, once the heaps are loaded. */
struct heap_moment heap_moment_of(const struct model *model, size_t index,
				  enum heap_map_moment moment, uint64_t time);
/* The caller frees it. */
char *heap_moment_name(enum heap_map_moment moment, uint64_t time);
/* The slices from @first up to @end as one. There must be some. */
struct heap_slice heap_slices_join(const struct heap_summary *heap, size_t first, size_t end);
/* The block at @address in each process that ever had one there. */
MUST_CHECK struct error *heap_holder_build(struct model *model, uint64_t address,
					   struct table *table);

bool heap_has_data(const struct session *session);
/* Fill `model->heaps`. It does nothing the second time. */
MUST_CHECK struct error *heap_load(struct model *model);
/* The same, and give the index of the experiment that a report on one process is about. */
MUST_CHECK struct error *heap_load_process(struct model *model, const struct view_request *request,
					   struct table *table, size_t *ret);
/* For TABLE_FIELDS: a section with the peak, if there is heap data. */
MUST_CHECK struct error *heap_add_overview(struct model *model, struct table *table);
/* Say what is missing from the events, and with @shows_leaks what the leaks are worth. */
void heap_add_notes(const struct model *model, bool shows_leaks, struct table *table);

static inline uint64_t heap_elapsed(const struct experiment *experiment, uint64_t time)
{
	return time - MIN(time, experiment->run.start_time);
}

/* A bar of @width characters, filled by @part of @whole; any part above 0 shows. */
const char *heap_bar(struct table *table, uint64_t part, uint64_t whole, unsigned width);
