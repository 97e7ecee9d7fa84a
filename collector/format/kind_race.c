#include "config.h"

#include "collector/format/kind_race.h"

static const char *const type_names[] = {
	[RACE_READ] = "read",
	[RACE_WRITE] = "write",
	[RACE_ATOMIC_READ] = "atomic_read",
	[RACE_ATOMIC_WRITE] = "atomic_write",
	[RACE_ALLOCATION] = "allocation",
	NULL,
};

static const char *const part_names[] = {
	[RACE_LATER] = "later",
	[RACE_EARLIER] = "earlier",
	[RACE_BLOCK] = "block",
	NULL,
};

static const struct field_spec fields[RACE_FIELD_COUNT] = {
	[RACE_FIELD_TYPE] = { "RTYPE", "Type of access", UNIT_NUMBER, FIELD_CLASS, type_names },
	[RACE_FIELD_COUNTED] = { "RCOUNT", "1 for an access", UNIT_NUMBER, FIELD_SUMMED, NULL },
	[RACE_FIELD_ID] = { "RID", "Number of the report in its experiment", UNIT_NUMBER, 0, NULL },
	[RACE_FIELD_PART] = { "RPART", "Which part of the race", UNIT_NUMBER, 0, part_names },
	[RACE_FIELD_ADDRESS] = { "RADDR", "The address raced for", UNIT_ADDRESS, 0, NULL },
	[RACE_FIELD_SIZE] = { "RSIZE", "Size of the access", UNIT_BYTES, 0, NULL },
	[RACE_FIELD_MODULE] = { "RMODULE", "Load object that holds the address, or 0", UNIT_NUMBER,
				0, NULL },
	[RACE_FIELD_OFFSET] = { "ROFFSET", "The address in that load object", UNIT_ADDRESS, 0,
				NULL },
	[RACE_FIELD_PLACE] = { "RPLACE", "What lies there, as the detector saw it", UNIT_NUMBER, 0,
			       NULL },
};

static const struct metric_spec metric = { "raccess", "Race Accesses", RACE_FIELD_COUNTED,
					   METRIC_SHOW_EXCLUSIVE | METRIC_SHOW_INCLUSIVE, 0 };

const struct kind_spec race_kind = {
	.name = "race",
	.title = "Race detection",
	.fields = fields,
	.field_count = RACE_FIELD_COUNT,
	.metrics = &metric,
	.metric_count = 1,
};
