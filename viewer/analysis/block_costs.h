/*
 * Puts a function's blocks through the machine model. The counts of the edges are taken apart into
 * rounds of loops, hottest first, and each round is timed as one path. What is left runs alone.
 */
#pragma once

#include "viewer/analysis/blocks.h"

/* Set the ideal cycles of the instructions and the blocks. */
void block_costs_fill(struct block_graph *graph);
