#include "config.h"

#include "collector/format/kind_counter.h"

#include <stdio.h>
#include <string.h>

#define PREFIX_LENGTH (sizeof(COUNTER_KIND_PREFIX) - 1)

static const char *const type_names[] = {
	[COUNTER_OVERFLOW] = "overflow",
	[COUNTER_PRECISE] = "precise",
	[COUNTER_UNSAMPLED] = "unsampled",
	NULL,
};

static const struct field_spec fields[COUNTER_ADDRESS_FIELDS] = {
	[COUNTER_FIELD_TYPE] = { "HWCTYPE", "Kind of counter event", UNIT_NUMBER, FIELD_CLASS,
				 type_names },
	[COUNTER_FIELD_COUNT] = { "HWCOUNT", "Count", UNIT_NUMBER, FIELD_SUMMED, NULL },
	[COUNTER_FIELD_VIRTUAL] = { "VADDR", "Address, or 0", UNIT_ADDRESS, FIELD_DELTA, NULL },
	[COUNTER_FIELD_PHYSICAL] = { "PADDR", "Physical address, or 0", UNIT_ADDRESS, FIELD_DELTA,
				     NULL },
};

void counter_kind_init(struct counter_kind *kind, const char *name, const char *title,
		       enum unit unit, bool has_addresses)
{
	snprintf(kind->name, sizeof(kind->name), COUNTER_KIND_PREFIX "%s", name);
	snprintf(kind->title, sizeof(kind->title), "%s", title);
	memcpy(kind->fields, fields, sizeof(fields));
	kind->fields[COUNTER_FIELD_COUNT].unit = unit;
	kind->metric = (struct metric_spec){
		.name = kind->name + PREFIX_LENGTH,
		.title = kind->title,
		.field = COUNTER_FIELD_COUNT,
		.flags = METRIC_SHOW_EXCLUSIVE | METRIC_SHOW_PERCENT,
	};
	kind->spec = (struct kind_spec){
		.name = kind->name,
		.title = kind->title,
		.fields = kind->fields,
		.field_count = has_addresses ? COUNTER_ADDRESS_FIELDS : COUNTER_PLAIN_FIELDS,
		.metrics = &kind->metric,
		.metric_count = 1,
	};
}

const char *counter_kind_name(const char *kind_name, size_t field_count)
{
	if (field_count < COUNTER_PLAIN_FIELDS ||
	    strncmp(kind_name, COUNTER_KIND_PREFIX, PREFIX_LENGTH) != 0)
		return NULL;
	return kind_name + PREFIX_LENGTH;
}
