/* A function order as a file that both lld and gold read. */
#pragma once

#include <stdio.h>

#include "viewer/analysis/link_order.h"

void mapfile_print(FILE *out, const link_order *order);
/* Replaces an earlier mapfile, but no other file that has contents. */
MUST_CHECK struct error *mapfile_write(const char *path, const link_order *order);
