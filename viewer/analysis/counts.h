/* How often each instruction ran and each jump was taken, whatever the stack and the filter. */
#pragma once

#include "collector/format/kind_count.h"
#include "viewer/analysis/session.h"
#include "viewer/symbols/ranges.h"

struct counted_arc {
	uint64_t from, to; /* `to` is 0 in another module */
	uint64_t taken;
};

/* One stretch of a function, which may have clones and cold parts. */
struct function_part {
	uint64_t function, start, end;
};

struct module_counts {
	struct module *module;
	struct map executions;		 /* by address */
	VECTOR(struct counted_arc) arcs; /* sorted; a pair of addresses may come more than once */
	VECTOR(struct function_part) parts; /* sorted by function; use counts_parts() */
	struct function_part
		lone; /* the last one asked for that is not among them, as a PLT stub */
};

/* All zeroes is empty. */
struct counts {
	VECTOR(struct module_counts *) modules; /* in the order of the experiments' objects */
	uint64_t placeless;			/* instructions in no module */
};

bool experiment_has_counts(const struct experiment *experiment);
/* Whether all of the @metric comes from counting. */
bool counts_own_metric(const struct session *session, size_t metric);
/* Add those of the experiment at @index, if it has any. */
MUST_CHECK struct error *counts_add(struct counts *counts, const struct session *session,
				    size_t index);
void counts_deinit(struct counts *counts);

/* An empty one is added for a module that did not run. */
NEVER_NULL struct module_counts *counts_of(struct counts *counts, struct module *module);
uint64_t counts_at(const struct module_counts *counts, uint64_t address);
/* Whether the module's file is at hand, and is 64-bit code. */
bool counts_have_code(const struct module_counts *counts, struct symbols *symbols);
/* The arcs that leave @address. */
const struct counted_arc *counts_arcs(const struct module_counts *counts, uint64_t address,
				      size_t *ret_count);
/* The parts of the function that holds @address, by address; none if there is no code to read.
 * Valid until the next call. */
const struct function_part *counts_parts(struct module_counts *counts, struct symbols *symbols,
					 uint64_t address, size_t *ret_count);
