/* Page faults and floating-point exceptions. */
#include "config.h"

#include "viewer/tui/pages.h"
#include "viewer/tui/pages/trace_report.h"
#include "viewer/views/memory.h"

/* Segments of one name differ in their protection, which is the last column but one. */
static const char *segment_filter(struct table *table, size_t row)
{
	const struct cell *cell = table_cells(table, row) + table->columns.count - 2;

	if (cell->type != CELL_TEXT)
		return NULL;
	const unsigned access = (strchr(cell->text, 'r') ? SEGMENT_READABLE : 0) |
				(strchr(cell->text, 'w') ? SEGMENT_WRITABLE : 0) |
				(strchr(cell->text, 'x') ? SEGMENT_EXECUTABLE : 0) |
				(strchr(cell->text, 's') ? SEGMENT_SHARED : 0);
	return table_text(table, "%s && SEGPROT == %u",
			  report_text_filter(table, "SEGMENT", table->rows.items[row].name),
			  access);
}

const struct page_ops faults_page = {
	.name = "faults",
	.title = "Faults",
	.summary = "page faults by segment",
	.keys = report_keys_leading,
	REPORT_PAGE(&fault_segments_view, .filter_of = segment_filter,
		    .leads_to = &fault_callers_page, .narrows = true,
		    .columns = { { "faults", "Faults" },
				 { "percent", "%" },
				 { "majfaults", "Major" },
				 { "protection", "Prot" } }),
};

const struct page_ops fault_callers_page = {
	.name = "faultcallers",
	.title = "Fault callers",
	.summary = "page faults by the line that caused them",
	.has_no_tab = true,
	.keys = report_keys_leading,
	REPORT_PAGE(&fault_callers_view, .columns = { { "faults", "Faults" },
						      { "percent", "%" },
						      { "majfaults", "Major" } }),
};

const struct page_ops fpe_page = {
	.name = "fpe",
	.title = "FPE",
	.summary = "floating-point exceptions, the earliest first",
	.keys = report_keys_folding,
	REPORT_PAGE(&fpe_view, .columns = { { "count", "Count" }, { "first", "First at" } }),
};
