#pragma once

#include <stdio.h>

#include "collector/base/error.h"

/* Have Graphviz draw the DOT that was written to the file @graph, on standard output. */
MUST_CHECK struct error *postscript_from_dot(FILE *graph);
