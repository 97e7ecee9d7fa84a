/* The cycles of timed experiments and the counts of counted ones, by instruction. */
#pragma once

#include "viewer/analysis/pairing.h"

/* Shares of samples are passed between instructions, so neither is whole. */
struct spent {
	double cycles, samples;
};

static inline void spent_add(struct spent *sum, struct spent part, double share)
{
	sum->cycles += part.cycles * share;
	sum->samples += part.samples * share;
}

enum miss {
	MISS_READ, /* in the first level of the data cache */
	MISS_READ_LAST,
	MISS_WRITE,
	MISS_WRITE_LAST,
	MISS_FETCH,
	MISS_FETCH_LAST,
	MISS_BRANCH, /* conditional or indirect */
	MISS_COUNT,
};

struct joined_pc {
	struct spent late;    /* samples that an interrupt took before this instruction ran */
	struct spent precise; /* samples of this very instruction */
	uint64_t executions, misses[MISS_COUNT];
};

struct joined_function {
	struct spent spent;
	struct spent uncounted; /* the part at instructions that the counted run never reached */
	uint64_t instructions;
};

enum rate_source {
	RATE_COUNTER, /* cycles were counted, so there is none */
	RATE_RECORDED,
	RATE_ASSUMED,
	RATE_GIVEN,
};

struct join {
	const struct session *session;
	struct pairing pairing;
	enum rate_source rate_source; /* the last in that order that any experiment has */
	double rate;		      /* in Hz */
	bool has_cache_misses, has_branch_misses;

	struct spent total; /* with `system` */
	struct spent system;
	VECTOR(struct joined_function) functions; /* by id; later functions have nothing */
	VECTOR(char *) warnings;		  /* signs that the runs differ, a sentence each */

	struct map modules; /* each a map from an address to an index in `pcs` */
	VECTOR(struct joined_pc) pcs;
};

/* @rate is in Hz, or 0 for what was recorded. It fails if the runs are of different builds. */
MUST_CHECK struct error *join_read(const struct session *session, const struct pairing *pairing,
				   double rate, struct join *ret);
void join_deinit(struct join *join);

/* Never NULL: all zeroes where nothing was seen. */
const struct joined_pc *join_at(const struct join *join, const struct module *module,
				uint64_t address);

static inline struct joined_function join_function(const struct join *join, function_id id)
{
	return id < join->functions.count ? join->functions.items[id]
					  : (struct joined_function){ 0 };
}
