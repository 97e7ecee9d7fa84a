/* What the reports of stalls share: their data, their notes and their words for an instruction. */
#pragma once

#include "viewer/analysis/stalls.h"
#include "viewer/views/view.h"

typedef VECTOR(struct study) study_list;

/* Whether the user asked to compare, and has named more than one timed experiment. */
bool studies_are_compared(const struct model *model);
/* One of everything, or one for each side. Call studies_deinit() also after an error. */
MUST_CHECK struct error *studies_open(struct model *model, bool by_side, study_list *ret);
void studies_deinit(study_list *studies);

/* The signs that the runs differ, then where the cycles come from, and perhaps the blame. */
void studies_add_notes(const study_list *studies, bool has_blame, struct table *table);

const char *study_label(const struct model *model, function_id function);
/* As in a disassembly. */
const char *timed_text(const struct timed_function *function, uint32_t index, struct table *table);
/* In the innermost inlined function, or with @is_outermost in the function itself. */
struct source_line timed_line(const struct timed_function *function, uint32_t index,
			      bool is_outermost);
/* For a row's `frame`, which leads to the listings. */
const struct row_frame *timed_frame(const struct timed_function *function, uint32_t index,
				    struct table *table);
/* Such as "dcache", with "?" after it where no simulation backs a miss. */
const char *timed_cause(const struct timed_instruction *instruction, struct table *table);
/* "?" if it has none. */
const char *timed_cpi_text(const struct timed_sum *sum, const struct join *join,
			   struct table *table);

static inline uint64_t timed_address(const struct timed_function *function, uint32_t index)
{
	return function->graph.instructions.items[index].operation.address;
}

void stall_column(struct table *table, const char *key, const char *heading, const char *unit);
struct cell cell_of_cycles(double cycles);
struct cell cell_of_share(double part, double whole);
/* Blank if @count is 0. */
struct cell cell_of_each(double cycles, uint64_t count);
/* Blank where timed_sum_cpi() has none. */
struct cell cell_of_cpi(const struct timed_sum *sum, const struct join *join);
struct cell cell_of_address(uint64_t address, struct table *table);
