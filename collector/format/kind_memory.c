#include "config.h"

#include "collector/format/kind_memory.h"

static const char *const type_names[] = { [FAULT_MINOR] = "minor", [FAULT_MAJOR] = "major", NULL };

static const struct field_spec fault_fields[FAULT_FIELD_END] = {
	[FAULT_FIELD_TYPE] = { "PFTYPE", "Kind of page fault", UNIT_NUMBER, FIELD_CLASS,
			       type_names },
	[FAULT_FIELD_COUNT] = { "PFCOUNT", "Page faults", UNIT_NUMBER, FIELD_SUMMED, NULL },
	[FAULT_FIELD_ADDRESS] = { "VADDR", "Address, or 0", UNIT_ADDRESS, FIELD_DELTA, NULL },
	[FAULT_FIELD_SEGMENT] = { "SEGMENT", "Segment, or 0", UNIT_NUMBER, FIELD_DELTA, NULL },
	[FAULT_FIELD_ACCESS] = { "SEGPROT", "Protection: 1 read, 2 write, 4 execute, 8 shared",
				 UNIT_NUMBER, 0, NULL },
};

static const struct metric_spec fault_metrics[] = {
	{ "faults", "Page Faults", FAULT_FIELD_COUNT, METRIC_SHOW_EXCLUSIVE | METRIC_SHOW_INCLUSIVE,
	  0 },
	{ "majfaults", "Major Page Faults", FAULT_FIELD_COUNT, 0, 1 << FAULT_MAJOR },
};

const struct kind_spec fault_kind = {
	.name = "fault",
	.title = "Page fault tracing",
	.fields = fault_fields,
	.field_count = FAULT_FIELD_END,
	.metrics = fault_metrics,
	.metric_count = sizeof(fault_metrics) / sizeof(fault_metrics[0]),
};

static const struct field_spec segment_fields[SEGMENT_FIELD_END] = {
	[SEGMENT_FIELD_POINT] = { "SEGPOINT", "Sample point", UNIT_NUMBER, FIELD_DELTA, NULL },
	[SEGMENT_FIELD_NAME] = { "SEGMENT", "Segment", UNIT_NUMBER, FIELD_DELTA, NULL },
	[SEGMENT_FIELD_ACCESS] = { "SEGPROT", "Protection", UNIT_NUMBER, 0, NULL },
	[SEGMENT_FIELD_START] = { "SEGSTART", "First address", UNIT_ADDRESS, FIELD_DELTA, NULL },
	[SEGMENT_FIELD_SIZE] = { "SEGSIZE", "Size", UNIT_BYTES, 0, NULL },
	[SEGMENT_FIELD_RESIDENT] = { "RESIDENT", "Resident", UNIT_BYTES, 0, NULL },
	[SEGMENT_FIELD_REFERENCED] = { "REFERENCED", "Referenced", UNIT_BYTES, 0, NULL },
	[SEGMENT_FIELD_MODIFIED] = { "MODIFIED", "Modified", UNIT_BYTES, 0, NULL },
	[SEGMENT_FIELD_SWAPPED] = { "SWAPPED", "Swapped out", UNIT_BYTES, 0, NULL },
	[SEGMENT_FIELD_SCANNED] = { "SEGSCANNED", "Covered by the page map", UNIT_BYTES, 0, NULL },
	[SEGMENT_FIELD_FLAGS] = { "SEGFLAGS", "How it was looked at", UNIT_NUMBER, 0, NULL },
};

const struct kind_spec segment_kind = {
	.name = "segment",
	.title = "Address space segments",
	.fields = segment_fields,
	.field_count = SEGMENT_FIELD_END,
};

static const struct field_spec run_fields[RUN_FIELD_END] = {
	[RUN_FIELD_START] = { "SEGSTART", "First address", UNIT_ADDRESS, FIELD_DELTA, NULL },
	[RUN_FIELD_SIZE] = { "SEGSIZE", "Size", UNIT_BYTES, 0, NULL },
	[RUN_FIELD_RESIDENT] = { "RESIDENT", "Resident", UNIT_BYTES, 0, NULL },
	[RUN_FIELD_MODIFIED] = { "MODIFIED", "Modified", UNIT_BYTES, 0, NULL },
	[RUN_FIELD_SWAPPED] = { "SWAPPED", "Swapped out", UNIT_BYTES, 0, NULL },
};

const struct kind_spec page_run_kind = {
	.name = "pages",
	.title = "Address space pages",
	.fields = run_fields,
	.field_count = RUN_FIELD_END,
};
