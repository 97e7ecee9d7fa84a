/* A table as flat records for other programs: what its layout shows becomes fields. */
#pragma once

#include "collector/base/buffer.h"
#include "viewer/views/table.h"

/* A list with the same rows. It must not outlive @table. doc/printing.md describes the fields. */
struct table records_of(const struct table *table);
/* What a number in the cell counts: "s", "bytes", "%" or "". */
const char *records_unit(const struct cell *cell);
/* Append a number in full: times as seconds to the nanosecond. */
void records_format(const struct cell *cell, struct buffer *out);
