#include "config.h"

#include "collector/format/kind_data.h"

static const char *const status_names[] = {
	[ACCESS_EXACT] = "exact",
	[ACCESS_OVERWRITTEN] = "overwritten",
	[ACCESS_BRANCH_TARGET] = "branchtarget",
	[ACCESS_THREAD_LOCAL] = "threadlocal",
	[ACCESS_SCATTERED] = "scattered",
	[ACCESS_NO_CODE] = "nocode",
	NULL,
};

static const struct field_spec access_fields[ACCESS_FIELD_END] = {
	[ACCESS_FIELD_STATUS] = { "DSTATUS", "Whether the address is known", UNIT_NUMBER,
				  FIELD_CLASS, status_names },
	[ACCESS_FIELD_TIME] = { "DTIME", "CPU time of the sample", UNIT_NANOSECONDS, FIELD_SUMMED,
				NULL },
	[ACCESS_FIELD_ADDRESS] = { "VADDR", "Address, or 0", UNIT_ADDRESS, FIELD_DELTA, NULL },
	[ACCESS_FIELD_MODE] = { "DMODE", "1 read, 2 write, 3 both, 0 unknown", UNIT_NUMBER, 0,
				NULL },
	[ACCESS_FIELD_BASE] = { "DBASE", "DWARF number of the base register plus 1, or 0",
				UNIT_NUMBER, 0, NULL },
	[ACCESS_FIELD_OFFSET] = { "DOFFSET", "Distance from the base register", UNIT_NUMBER,
				  FIELD_DELTA, NULL },
};

static const struct metric_spec access_metric = { "memtime", "Memory Access Time",
						  ACCESS_FIELD_TIME,
						  METRIC_SHOW_EXCLUSIVE | METRIC_SHOW_PERCENT, 0 };

const struct kind_spec access_kind = {
	.name = "access",
	.title = "Data-space profiling",
	.fields = access_fields,
	.field_count = ACCESS_FIELD_END,
	.metrics = &access_metric,
	.metric_count = 1,
};

static const struct field_spec region_fields[REGION_FIELD_END] = {
	[REGION_FIELD_TYPE] = { "REGTYPE", "Region: 0 unknown, 1 load object, 2 stack, 3 segment",
				UNIT_NUMBER, 0, NULL },
	[REGION_FIELD_START] = { "SEGSTART", "First address", UNIT_ADDRESS, FIELD_DELTA, NULL },
	[REGION_FIELD_SIZE] = { "SEGSIZE", "Size", UNIT_BYTES, 0, NULL },
	[REGION_FIELD_OBJECT] = { "REGOBJECT", "A region's load object, or 0", UNIT_NUMBER, 0,
				  NULL },
	[REGION_FIELD_BIAS] = { "REGBIAS", "Where that is loaded", UNIT_ADDRESS, FIELD_DELTA,
				NULL },
	[REGION_FIELD_NAME] = { "SEGMENT", "Segment, or 0", UNIT_NUMBER, FIELD_DELTA, NULL },
};

const struct kind_spec region_kind = {
	.name = "region",
	.title = "Data regions",
	.fields = region_fields,
	.field_count = REGION_FIELD_END,
};
