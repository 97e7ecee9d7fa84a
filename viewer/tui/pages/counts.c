/* The instructions of exact counts: what they were, and where they lay. */
#include "config.h"

#include "viewer/tui/pages.h"
#include "viewer/tui/pages/trace_report.h"
#include "viewer/views/counts.h"

const struct page_ops ifreq_page = {
	.name = "ifreq",
	.title = "Counts",
	.summary = "how often each class of instruction ran",
	.keys = report_keys_folding,
	REPORT_PAGE(&ifreq_view, .columns = { { "executed", "Executed" },
					      { "executed_percent", "%" },
					      { "ideal_cycles", "Ideal cycles" },
					      { "ideal_percent", "%" } }),
};

const struct page_ops workingset_page = {
	.name = "workingset",
	.title = "Working set",
	.summary = "pages of code touched, against the bytes that ran",
	.has_no_tab = true,
	.keys = report_keys,
	REPORT_PAGE(&workingset_view, .columns = { { "pages", "Pages" },
						   { "packed_pages", "Packed" },
						   { "text_pages", "Of" },
						   { "bytes", "Bytes run" },
						   { "page_use_percent", "Page use" },
						   { "line_use_percent", "Line use" } }),
};
