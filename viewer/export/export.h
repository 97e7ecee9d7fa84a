/* Other tools' formats. A new one is a file and a row in the table of export.c. */
#pragma once

#include <stdio.h>

#include "viewer/analysis/profile.h"

struct export_format {
	const char *name, *summary;
	void (*write)(FILE *out, struct profile *profile, size_t metric);
};

extern const struct export_format folded_format;

/* `dwell export`; argv[0] is its name. */
MUST_CHECK struct error *export_main(const char *program, int argc, char **argv);
