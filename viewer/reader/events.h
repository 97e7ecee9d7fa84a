/* Reads an experiment's events a chunk at a time, by column. */
#pragma once

#include "viewer/reader/experiment.h"

/* Valid during the call that receives it. */
struct event_batch {
	const struct kind *kind;
	size_t rows;
	const uint64_t *stacks;	 /* indexes into the experiment's stacks */
	const uint64_t *classes; /* below FIELD_MAX_CLASSES; NULL if the kind has no class field */
	const uint64_t *counts;	 /* how many events a row stands for; NULL for one each */
	/* Where rows are totals, these are NULL, but for the summed fields. */
	const uint64_t *times, *threads, *cpus;
	const uint64_t *fields[KIND_MAX_FIELDS];
	const struct chunk *chunk; /* where the rows are stored, if they are all of its rows */
};

/* What each row adds to @metric if its class counts; NULL for 1 each. */
static inline const uint64_t *event_batch_values(const struct event_batch *batch,
						 const struct stored_metric *metric)
{
	return metric->field == METRIC_COUNTS_EVENTS ? batch->counts : batch->fields[metric->field];
}

/* Gives derived fields of one kind that take more than the reader has, such as the code. */
struct field_model {
	const struct kind *kind;
	struct error *(*prepare)(struct field_model *model); /* before each reading of the kind */
	void (*fill)(struct field_model *model, struct event_batch *batch);
};

enum event_detail {
	EVENTS_SUMMED, /* totals wherever they can stand for events, in no order: far faster */
	EVENTS_EACH,   /* every event, in the file's order */
};

typedef void event_receiver(void *context, const struct event_batch *batch);

/* Chunks that cannot be decoded are left out, and added to the experiment's problems. */
MUST_CHECK struct error *events_read(struct experiment *experiment, enum event_detail detail,
				     event_receiver *receive, void *context);

/* The columns beyond those that totals have. One that is not needed may be NULL in a batch. */
enum event_need {
	NEEDS_TIMES = 1 << 0,
	NEEDS_THREADS = 1 << 1,
	NEEDS_CPUS = 1 << 2,
	NEEDS_FIELDS = 1 << 3, /* that are neither summed nor the class */
	NEEDS_ALL = NEEDS_TIMES | NEEDS_THREADS | NEEDS_CPUS | NEEDS_FIELDS,
};

struct event_request {
	enum event_detail detail;
	unsigned needs;
	uint64_t earliest;	 /* events before this time may be left out */
	const struct kind *only; /* or NULL for all */
	bool skips_leaks;	 /* HLEAKED and HLEAKS may be left 0, which spares a reading */
	bool skips_model;	 /* the same for the fields that a model gives */
	const bool *chunks;	 /* which of the `event_chunks` to read, or NULL for all */
};

static inline struct event_request event_request_for(enum event_detail detail)
{
	return (struct event_request){ detail, .needs = detail == EVENTS_EACH ? NEEDS_ALL : 0 };
}

/* As events_read(), but spared the work that @request does not ask for. */
MUST_CHECK struct error *events_read_some(struct experiment *experiment,
					  const struct event_request *request,
					  event_receiver *receive, void *context);
