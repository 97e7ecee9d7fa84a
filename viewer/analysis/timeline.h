/*
 * When each thread did what. Events that lie close together are summed, so that memory follows
 * the number of threads and not of events; the detail is read again from the chunks that have it.
 */
#pragma once

#include "viewer/analysis/session.h"

#define STATE_COUNT (STATE_STOP + 1)

/* From `start` up to `end`. */
struct period {
	uint64_t start, end;
};

/* One event, or several that together take no longer than the grain of their track. */
struct stretch {
	struct period period;
	uint32_t events;
	float times[STATE_COUNT]; /* of clock events, by state */
};

struct track {
	VECTOR(struct stretch) stretches; /* by their start */
	uint64_t grain;			  /* 0 while each is one event */
};

enum layer {
	LAYER_ALL,
	LAYER_KEPT, /* by the filter; empty if there is none */
	LAYER_COUNT,
};

/* The events of one kind in one thread. */
struct lane {
	size_t experiment;
	uint64_t thread;
	const struct kind *kind;
	bool has_states;
	uint64_t events, cpu_time;
	struct track whole[LAYER_COUNT], close_up[LAYER_COUNT];
};

struct timeline {
	const struct session *session;
	bool is_filtered;
	struct period period;
	VECTOR(struct lane *) lanes; /* by experiment and thread, with the states first */

	struct timeline_source *sources; /* by experiment */
	size_t source_count;
	size_t track_limit;
	struct period close_up; /* empty if there is none */
	uint64_t close_up_step;
};

/* Replaces the contents of @timeline, which may be all zeroes. */
MUST_CHECK struct error *timeline_build(struct timeline *timeline, const struct session *session);
void timeline_deinit(struct timeline *timeline);

/* Equal slices of time. */
struct slicing {
	uint64_t start, step;
	size_t count;
};

struct slice {
	double times[STATE_COUNT];
	double events;	/* that end in it */
	bool is_passed; /* by an event that ends later */
};

/* Read whatever detail @lane lacks for such slices. */
MUST_CHECK struct error *timeline_sharpen(struct timeline *timeline, const struct lane *lane,
					  const struct slicing *slicing);
/* Returns how far in time events may have been spread from their places. */
uint64_t timeline_slice(const struct timeline *timeline, const struct lane *lane, enum layer layer,
			const struct slicing *slicing, struct slice *slices);

/* The end of an event of @lane that goes on at @time, if one is known to; else @time. */
uint64_t timeline_end_of_event_at(const struct lane *lane, uint64_t time);

/* Events are ordered by their ends, and then by where they are stored. */
struct event_place {
	uint64_t end, position;
};

struct timeline_event {
	bool exists;
	struct event_place place;
	uint64_t start, cpu, stack;
	uint64_t fields[KIND_MAX_FIELDS];
};

/* The event of @lane that follows @place or, if @step is -1, precedes it. No filter applies. */
MUST_CHECK struct error *timeline_next_event(const struct timeline *timeline,
					     const struct lane *lane, struct event_place place,
					     int step, struct timeline_event *ret);
