#include "config.h"

#include "viewer/tui/pages.h"

#include <strings.h>

const struct page_ops *const all_pages[] = {
	/* The profile by function */
	&overview_page,
	&functions_page,
	&objects_page,
	&callers_page,
	&callgraph_page,
	&calltree_page,
	&bottom_up_page,
	/* Flame graphs and comparison */
	&flame_page,

	/* Source and code */
	&source_page,
	&disasm_page,
	&source_disasm_page,
	&lines_page,
	&pcs_page,
	&topstalls_page,
	&whatcg_page,
	&blocks_page,
	&ifreq_page,
	&workingset_page,

	/* Time, threads and samples */
	&timeline_page,
	&samples_page,
	&usage_page,
	&statistics_page,
	&threads_page,
	&cpus_page,
	&processes_page,
	&seconds_page,
	&ranks_page,
	&openmp_regions_page,
	&openmp_tasks_page,
	&index_objects_page,

	/* Tracing */
	&leaks_page,
	&allocs_page,
	&heappeak_page,
	&heapshort_page,
	&heaperrors_page,
	&heapsize_page,
	&heapmap_page,
	&heapstat_page,
	&heapruntime_page,
	&heapunknown_page,
	&mmaps_page,
	&locks_page,
	&lock_stacks_page,
	&mpi_functions_page,
	&mpi_ranks_page,
	&mpi_matrix_page,
	&mpi_pairs_page,
	&races_page,
	&dual_source_page,
	&deadlocks_page,
	&io_files_page,
	&io_descriptors_page,
	&io_stacks_page,
	&io_statistics_page,
	&syscalls_page,
	&faults_page,
	&fault_callers_page,
	&addrspace_page,
	&pagemap_page,
	&data_objects_page,
	&data_layout_page,
	&memory_objects_page,
	&fpe_page,
	&datasize_page,
	&duration_page,

	/* Several experiments */
	&compare_page,
	&flame_diff_page,
	&experiments_page,
	&epochs_page,
	&images_page,
	&procedures_page,
	/* The recording itself */
	&header_page,
	NULL,
};

const struct page_ops *page_named(const char *name)
{
	const struct page_ops *const *ops = all_pages;

	while (*ops && strcasecmp((*ops)->name, name) != 0)
		ops++;
	return *ops;
}

bool page_is_offered(const struct page_ops *ops, const struct model *model)
{
	return !ops->is_offered || ops->is_offered(ops, model);
}
