/* The heap's reports that are lists. */
#include "config.h"

#include "viewer/tui/pages.h"
#include "viewer/tui/pages/trace_report.h"
#include "viewer/views/heap.h"

static const struct trace_report leaks_by_count = {
	&leaks_by_count_view,
	.columns = { { "instances", "Blocks" }, { "bytes", "Leaked" } },
};

const struct page_ops leaks_page = {
	.name = "leaks",
	.title = "Heap",
	.summary = "the stacks whose blocks were never freed",
	.keys = report_keys_sorting,
	REPORT_PAGE(&leaks_view, .resorted = &leaks_by_count,
		    .columns = { { "bytes", "Leaked" }, { "instances", "Blocks" } }),
};

static const struct trace_report allocs_by_count = {
	&allocs_by_count_view,
	.columns = { { "instances", "Blocks" }, { "bytes", "Allocated" } },
};

const struct page_ops allocs_page = {
	.name = "allocs",
	.title = "Allocations",
	.summary = "the stacks that allocated",
	.has_no_tab = true,
	.keys = report_keys_sorting,
	REPORT_PAGE(&allocs_view, .resorted = &allocs_by_count,
		    .columns = { { "bytes", "Allocated" }, { "instances", "Blocks" } }),
};

const struct page_ops heappeak_page = {
	.name = "heappeak",
	.title = "Heap peak",
	.summary = "who held the heap at its highest",
	.has_no_tab = true,
	.keys = report_keys_folding,
	REPORT_PAGE(
		&heappeak_view,
		.columns = { { "bytes", "Held" }, { "percent", "%" }, { "instances", "Blocks" } }),
};

const struct page_ops heapshort_page = {
	.name = "heapshort",
	.title = "Brief blocks",
	.summary = "the stacks whose blocks were soon freed",
	.has_no_tab = true,
	.keys = report_keys_folding,
	REPORT_PAGE(&heapshort_view, .columns = { { "instances", "Blocks" },
						  { "bytes", "Bytes" },
						  { "lifetime_ns", "Mean life" },
						  { "temporary", "Temporary" },
						  { "allocations", "Of all" } }),
};

const struct page_ops heaperrors_page = {
	.name = "heaperrors",
	.title = "Heap errors",
	.summary = "double frees, bad frees and failed allocations",
	.has_no_tab = true,
	.keys = report_keys_folding,
	REPORT_PAGE(&heaperrors_view,
		    .columns = { { "instances", "Times" }, { "bytes", "Bytes" } }),
};

const struct page_ops heapstat_page = {
	.name = "heapstat",
	.title = "Heap statistics",
	.summary = "the peak, and the sizes and lifetimes of blocks",
	.has_no_tab = true,
	.keys = report_keys,
	REPORT_PAGE(.view = &heapstat_view),
};

const struct page_ops heapruntime_page = {
	.name = "heapruntime",
	.title = "Runtime's blocks",
	.summary = "what the C and C++ libraries keep for themselves",
	.has_no_tab = true,
	.keys = report_keys_folding,
	REPORT_PAGE(&heapruntime_view,
		    .columns = { { "bytes", "Bytes" }, { "instances", "Blocks" } }),
};

const struct page_ops heapunknown_page = {
	.name = "heapunknown",
	.title = "Possible leaks",
	.summary = "blocks that were live at a gap in the events",
	.has_no_tab = true,
	.keys = report_keys_folding,
	REPORT_PAGE(&heapunknown_view,
		    .columns = { { "bytes", "Bytes" }, { "instances", "Blocks" } }),
};

const struct page_ops mmaps_page = {
	.name = "mmaps",
	.title = "Mappings",
	.summary = "the stacks that mapped memory",
	.has_no_tab = true,
	.keys = report_keys_folding,
	REPORT_PAGE(&mmaps_view, .columns = { { "bytes", "Mapped" },
					      { "instances", "Times" },
					      { "left_bytes", "Left" } }),
};
