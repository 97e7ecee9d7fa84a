/* A function's basic blocks as Graphviz DOT. */
#pragma once

#include <stdio.h>

#include "viewer/views/blocks.h"

void block_graph_print(FILE *out, const struct model *model, const study_list *studies,
		       const struct timed_function *function, double cutoff);
