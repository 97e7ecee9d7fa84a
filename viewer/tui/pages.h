/* Every page. */
#pragma once

#include "viewer/tui/page.h"

/* The profile by function */
extern const struct page_ops ranks_page, mpi_functions_page, mpi_ranks_page, mpi_matrix_page,
	mpi_pairs_page;
extern const struct page_ops races_page, dual_source_page, deadlocks_page;
extern const struct page_ops overview_page, functions_page, objects_page, callers_page;
extern const struct page_ops callgraph_page, calltree_page, bottom_up_page;
extern const struct page_ops images_page, procedures_page, epochs_page;

/* Flame graphs and comparison */
extern const struct page_ops flame_page, flame_diff_page, compare_page, experiments_page;

/* Source and code */
extern const struct page_ops source_page, disasm_page, source_disasm_page, lines_page, pcs_page;
extern const struct page_ops topstalls_page, whatcg_page, blocks_page;

/* Time, threads and samples */
extern const struct page_ops timeline_page, samples_page, usage_page, statistics_page;
extern const struct page_ops threads_page, cpus_page, processes_page, seconds_page,
	openmp_regions_page, openmp_tasks_page, index_objects_page;

/* Tracing */
extern const struct page_ops leaks_page, allocs_page, heappeak_page, heapshort_page,
	heaperrors_page, heapsize_page, heapmap_page, heapstat_page, heapruntime_page,
	heapunknown_page, mmaps_page, locks_page, lock_stacks_page, io_files_page,
	io_descriptors_page, io_stacks_page, io_statistics_page, syscalls_page, faults_page,
	fault_callers_page, addrspace_page, pagemap_page, fpe_page, datasize_page, duration_page;

/* Exact counts */
extern const struct page_ops ifreq_page, workingset_page;

/* The recording itself */
extern const struct page_ops header_page;

extern const struct page_ops data_objects_page, data_layout_page, memory_objects_page;
