#include "config.h"

#include "collector/format/kind_heap.h"

#define OF(type) (UINT64_C(1) << (type))
#define ALLOCATIONS (OF(HEAP_MALLOC) | OF(HEAP_REALLOC))

static const char *const type_names[] = {
	[HEAP_MALLOC] = "malloc",	   [HEAP_FREE] = "free",
	[HEAP_REALLOC] = "realloc",	   [HEAP_MMAP] = "mmap",
	[HEAP_MUNMAP] = "munmap",	   [HEAP_GAP] = "gap",
	[HEAP_DOUBLE_FREE] = "doublefree", [HEAP_BAD_FREE] = "badfree",
	[HEAP_FAILED] = "failed",	   [HEAP_WAS_ALLOCATED] = "wasallocated",
	[HEAP_WAS_FREED] = "wasfreed",	   NULL,
};

static const char *const owner_names[] = {
	[HEAP_OWNER_PROGRAM] = "program",
	[HEAP_OWNER_RUNTIME] = "runtime",
	NULL,
};

static const struct field_spec fields[HEAP_FIELD_COUNT] = {
	[HEAP_FIELD_TYPE] = { "HTYPE", "Heap event", UNIT_NUMBER, FIELD_CLASS, type_names },
	[HEAP_FIELD_SIZE] = { "HSIZE", "Size", UNIT_BYTES, FIELD_SUMMED, NULL },
	[HEAP_FIELD_ADDRESS] = { "HVADDR", "Address", UNIT_ADDRESS, FIELD_DELTA, NULL },
	[HEAP_FIELD_BLOCK] = { "HBLOCK", "Block number", UNIT_NUMBER, FIELD_DELTA, NULL },
	[HEAP_FIELD_OWNER] = { "HOWNER", "Owner of the block", UNIT_NUMBER, 0, owner_names },
	[HEAP_FIELD_LEAKED] = { "HLEAKED", "Bytes leaked", UNIT_BYTES, FIELD_SUMMED | FIELD_DERIVED,
				NULL },
	[HEAP_FIELD_LEAKS] = { "HLEAKS", "Blocks leaked", UNIT_NUMBER, FIELD_SUMMED | FIELD_DERIVED,
			       NULL },
};

static const struct metric_spec metrics[] = {
	{ "heapalloccnt", "Allocations", METRIC_COUNTS_EVENTS, METRIC_SHOW_INCLUSIVE, ALLOCATIONS },
	{ "heapallocbytes", "Bytes Allocated", HEAP_FIELD_SIZE, METRIC_SHOW_INCLUSIVE,
	  ALLOCATIONS },
	{ "heapleakcnt", "Leaks", HEAP_FIELD_LEAKS, METRIC_SHOW_INCLUSIVE, ALLOCATIONS },
	{ "heapleakbytes", "Bytes Leaked", HEAP_FIELD_LEAKED, METRIC_SHOW_INCLUSIVE, ALLOCATIONS },
	{ "heapfreecnt", "Frees", METRIC_COUNTS_EVENTS, 0, OF(HEAP_FREE) },
	{ "heapmapcnt", "Mappings", METRIC_COUNTS_EVENTS, 0, OF(HEAP_MMAP) },
	{ "heapmapbytes", "Bytes Mapped", HEAP_FIELD_SIZE, 0, OF(HEAP_MMAP) },
	{ "heaperrorcnt", "Heap Errors", METRIC_COUNTS_EVENTS, 0,
	  OF(HEAP_DOUBLE_FREE) | OF(HEAP_BAD_FREE) | OF(HEAP_FAILED) },
};

const struct kind_spec heap_kind = {
	.name = "heap",
	.title = "Heap tracing",
	.fields = fields,
	.field_count = HEAP_FIELD_COUNT,
	.metrics = metrics,
	.metric_count = sizeof(metrics) / sizeof(metrics[0]),
};
