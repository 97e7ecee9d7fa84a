/* How stacks from other tools are held: a kind with one value, and functions that are only names.
 */
#pragma once

#include "collector/format/kinds.h"

/* The setting that marks such an experiment. Its value says what the numbers are. */
#define IMPORT_SETTING "import"
#define IMPORT_OBJECT_PATH "<imported>"

enum {
	/* Inlined calls are frames of their own there, so this is well above STACK_MAX_DEPTH. */
	IMPORT_MAX_DEPTH = 65536
};

struct import_unit {
	const char *name;
	uint64_t scale; /* to the unit of the kind's field */
	const struct kind_spec *kind;
	const char *meaning;
};

/* The first is the default, and one without a name ends them. */
extern const struct import_unit import_units[];

/* The artificial function of that name, or ARTIFICIAL_COUNT. */
enum artificial_function import_artificial(const char *name);
