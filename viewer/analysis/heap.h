/*
 * What became of a process's blocks, from one replay of its heap events. The filter picks
 * allocations and errors; it never hides the release of a block that it picked.
 */
#pragma once

#include "viewer/analysis/buckets.h"
#include "viewer/analysis/heap_choice.h"

#define HEAP_SHORT_LIFE_NS 1000000

struct heap_amount {
	uint64_t count, bytes;
};

enum heap_class {
	HEAP_OF_PROGRAM,
	HEAP_OF_RUNTIME,  /* kept by the C or C++ library or the loader for itself */
	HEAP_OF_MAPPINGS, /* from mmap: no part of the heap's size or peak */
	HEAP_CLASS_COUNT,
};

/* What one stack allocated of one class. */
struct heap_site {
	uint32_t stack;
	enum heap_class class;
	struct heap_amount made;
	struct heap_amount live; /* at the end; the program's are its leaks */
	struct heap_amount at_peak;
	struct heap_amount short_lived; /* freed within HEAP_SHORT_LIFE_NS */
	struct heap_amount unknown;	/* live at a gap in the events */
	uint64_t temporary;		/* freed before the thread's next allocation */
	uint64_t freed, lifetimes;	/* how many were, and the sum of their times */
	uint64_t peak_seen;		/* for the replay alone */
};

/* A stretch of time. */
struct heap_slice {
	uint64_t highest, last; /* bytes live in it, and at its end */
	struct heap_amount made;
	uint64_t frees;
};

struct heap_error {
	uint64_t type; /* enum heap_type */
	uint64_t time, thread, address, size, block, block_address;
	uint64_t count; /* of errors of this type with these stacks; the rest is about the first */
	uint32_t stack, allocated_by, freed_by; /* the last two may be EMPTY_STACK */
};

struct heap_sizes {
	uint64_t counts[BUCKET_COUNT]; /* by bucket_of_bytes() */
	uint64_t smallest, largest;
	struct heap_amount total;
};

struct heap_summary {
	bool has_events;
	VECTOR(struct heap_site) sites;
	VECTOR(struct heap_error) errors; /* in the order of time */
	struct heap_sizes made, leaked;	  /* of blocks, without mappings */
	uint64_t lifetimes[BUCKET_COUNT]; /* by bucket_of_time() */
	struct heap_amount peak;
	uint64_t peak_time, peak_event; /* the latter counts the heap events up to the peak */
	uint64_t mapped_peak;		/* in bytes */
	uint64_t gaps;
	VECTOR(struct heap_slice) slices; /* from the experiment's start to its end */
	uint64_t slice_ns;		  /* a power of ten */
};

/* For the experiment at @index. Deinit @ret after a failure too. */
MUST_CHECK struct error *heap_summarize(const struct session *session, size_t index,
					struct heap_summary *ret);
void heap_summary_deinit(struct heap_summary *summary);
