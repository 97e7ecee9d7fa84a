/* What the fuzz targets share. Each works in a folder that tests/fuzz/run.sh has made for it. */
#pragma once

#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#include "collector/base/error.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static inline void fuzz_insist(struct error *err)
{
	if (error_report("fuzz", err))
		abort();
}

static inline void fuzz_write(const char *path, const void *data, size_t size)
{
	FILE *file = fopen(path, "w");

	if (!file || (size && fwrite(data, size, 1, file) != 1) || fclose(file))
		abort();
}
