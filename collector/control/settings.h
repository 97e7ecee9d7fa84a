/* What to record and where: everything that `collector show` prints. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum archive_mode {
	ARCHIVE_OFF,
	ARCHIVE_USED,	      /* `on`: the objects that have events */
	ARCHIVE_ALL,	      /* `copy`: every object that was mapped */
	ARCHIVE_USED_SOURCES, /* `usedsrc`: as `on`, and the sources of the code that has events */
	ARCHIVE_ALL_SOURCES,  /* `src`: as `copy`, and all their sources */
};

enum engine_choice {
	ENGINE_AUTO,
	ENGINE_PERF,
	ENGINE_PTRACE,
	ENGINE_SIGNAL,
};

enum trace_kind {
	TRACE_HEAP,
	TRACE_SYNC,
	TRACE_IO,
	TRACE_FPE,
	TRACE_DEADLOCK, /* the order in which locks are taken; only with TRACE_HANGS */
	TRACE_OPENMP,
	TRACE_RACES,
	TRACE_MPI,
	TRACE_SYSCALLS,
	TRACE_FAULTS,
	TRACE_ADDRESS_SPACE,
	TRACE_HANGS, /* actual deadlocks, which are seen from outside */
	TRACE_COUNTERS,
	TRACE_KIND_COUNT,
};

#define TRACE_BIT(kind) (1U << (kind))
/* Those that need the runtime. */
#define TRACED_IN_TARGET \
	(TRACE_BIT(TRACE_HEAP) | TRACE_BIT(TRACE_SYNC) | TRACE_BIT(TRACE_IO) | \
	 TRACE_BIT(TRACE_FPE) | TRACE_BIT(TRACE_DEADLOCK) | TRACE_BIT(TRACE_OPENMP) | \
	 TRACE_BIT(TRACE_RACES) | TRACE_BIT(TRACE_MPI))

enum {
	MAX_STACK_DEPTH = 4096
};

#define THRESHOLD_CALIBRATE UINT64_MAX
#define THRESHOLD_OFF (UINT64_MAX - 1) /* no wait is that long */

/* Times are in nanoseconds. */
struct settings {
	bool profile, thread_states;
	bool kernel_frames, data_space;
	bool java; /* JVMs that are yet to start get our agent */
	uint64_t interval;
	uint32_t stack_depth;
	enum engine_choice engine;
	char *follow;	/* NULL: every descendant; "off"; or "=" and a regular expression */
	char *during;	/* NULL, or the function beneath which events are kept */
	char *between;	/* NULL, or the two locations at which a debugger resumes and pauses */
	char *counters; /* see counters/counter.h; NULL until TRACE_COUNTERS is first on */

	bool traces[TRACE_KIND_COUNT];
	bool clears_page_bits; /* referenced and soft-dirty, after each look at the address space */
	bool swaps_openmp;     /* a program that is yet to start gets LLVM's runtime */
	uint64_t sync_threshold; /* shorter waits are dropped; or THRESHOLD_CALIBRATE */

	bool periodic_samples;
	uint64_t sample_period;
	bool sample_at_stops;
	int sample_signal, pause_signal; /* 0: none */
	bool starts_recording;		 /* although there is a pause signal */

	enum archive_mode archive;
	uint64_t limit_bytes; /* 0: none */
	uint64_t start_after; /* paused until then, from the experiment's start */
	uint64_t close_after; /* 0: never */

	char *directory;  /* NULL: the current one */
	char *experiment; /* NULL: the next free test.N.er, or GROUP.N.er */
	char *group;	  /* NULL: none */
};

/* The TRACE_BIT of each kind that is on. */
static inline unsigned settings_traces(const struct settings *settings)
{
	unsigned bits = 0;

	for (enum trace_kind kind = 0; kind < TRACE_KIND_COUNT; kind++)
		bits |= settings->traces[kind] ? TRACE_BIT(kind) : 0;
	return bits;
}

void settings_init(struct settings *settings);
void settings_deinit(struct settings *settings);
/* @to must be initialised, or all zeroes. */
void settings_copy(struct settings *to, const struct settings *from);

/* Call @emit with the words of each subcommand that rebuilds @settings from the defaults. */
void settings_as_commands(const struct settings *settings,
			  void (*emit)(void *context, int count, const char *const *words),
			  void *context);
