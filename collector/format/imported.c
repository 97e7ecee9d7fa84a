#include "config.h"

#include "collector/format/imported.h"

#include <string.h>

#define SHOWN (METRIC_SHOW_EXCLUSIVE | METRIC_SHOW_INCLUSIVE | METRIC_SHOW_PERCENT)
#define KIND(metric, title, unit) \
	{ \
		"imported_" metric, "Imported stacks", \
			&(const struct field_spec){ "VALUE", title, unit, FIELD_SUMMED, NULL }, 1, \
			&(const struct metric_spec){ metric, title, 0, SHOWN, 0 }, 1 \
	}

static const struct kind_spec counts = KIND("samples", "Samples", UNIT_NUMBER);
static const struct kind_spec times = KIND("totalcpu", "Total CPU Time", UNIT_NANOSECONDS);
static const struct kind_spec sizes = KIND("bytes", "Bytes", UNIT_BYTES);

const struct import_unit import_units[] = {
	{ "samples", 1, &counts, "values taken as counts of samples" },
	{ "ns", 1, &times, "values taken as nanoseconds of CPU time" },
	{ "us", 1000, &times, "values taken as microseconds of CPU time" },
	{ "ms", 1000000, &times, "values taken as milliseconds of CPU time" },
	{ "s", 1000000000, &times, "values taken as seconds of CPU time" },
	{ "bytes", 1, &sizes, "values taken as bytes" },
	{ 0 },
};

enum artificial_function import_artificial(const char *name)
{
	enum artificial_function function = 0;

	while (function < ARTIFICIAL_COUNT && strcmp(name, artificial_names[function]) != 0)
		function++;
	return function;
}
