/*
 * One recording: a founder experiment, its descendants, and what they share. Event sources report
 * what happens to it in the order of time. Times here are CLOCK_MONOTONIC.
 */
#pragma once

#include <regex.h>

#include "collector/control/control.h"
#include "collector/format/kind_deadlock.h"
#include "collector/sources/access.h"
#include "collector/sources/process.h"
#include "collector/unwind/unwinder.h"
#include "collector/writer/archive.h"
#include "collector/writer/store.h"

struct target {
	pid_t pid;
	bool at_exec;		/* it is about to execute the program, and recording starts there */
	bool has_wrapper;	/* with at_exec: the exec before the program's is of a wrapper */
	const char *started_by; /* "collect", "attach" or "gdb" */
	bool has_debugger;	/* or is to get one: the place of tracer is not ours to take */
	const struct access_proxy *proxy;   /* may be NULL */
	struct debugger_call *parting_call; /* where to leave one that nothing waits for, or NULL */
	const char *program;	   /* the file that it is to execute, where known, or NULL */
	char *const *arguments;	   /* where known in advance, or NULL */
	const char *notes;	   /* may be NULL */
	const char *mpi_job;	   /* in place of the launcher's name for it, or NULL */
	const bool *debugger_asks; /* with one: whether the command under way is its own */
};

/* Why an experiment ends. */
struct ending {
	const char *reason;
	bool has_status;
	int status; /* as from waitpid */
};

/* What the rest of the agent has to know of the clock engine. */
struct engine_traits {
	bool sees_switches;	    /* it reports every context switch while profiling */
	bool hides_kernel;	    /* it gets no ticks that land in the kernel */
	bool is_tracer;		    /* and reports every thread's start and end */
	bool reports_late;	    /* it ends a thread itself, once it has read its last samples */
	uint32_t copies_stacks;	    /* the most that it copies of a stack, if it is perf */
	uint64_t shortest_interval; /* that it delivers whatever is asked for, or 0 */
};

struct collection {
	char *name; /* as the user would type it */
	char *path; /* absolute */
	struct target target;
	struct settings settings;
	const char *engine;
	struct engine_traits traits;
	VECTOR(struct source *) sources; /* those at work, the engine first */
	uint64_t drained_at; /* when their latest round began: the engine has told of all before */
	struct deep_stacks deep;
	struct tracing *tracing; /* NULL unless a kind is traced inside the target */
	struct during *during;	 /* NULL until that setting is first in force */
	struct source *tracer;	 /* the one that is every thread's, or NULL: see ptrace/engine.h */
	struct call_totals calls;
	uid_t uid;	       /* of the target */
	uint64_t start, epoch; /* time 0 on the monotonic and the real-time clock */
	uint64_t paused_at;    /* 0 while recording */

	/* NAME=VALUE, each ending in NUL, for a target that awaits exec. LD_PRELOAD is added to. */
	struct buffer environment;
	struct link *link;	/* to the runtime in the processes, or NULL */
	bool is_remote_command; /* the one being run comes from `dwell ctl`, not the debugger */

	const struct perf_host *perf_host; /* see perf/hub.h; NULL unless the engine is perf */
	struct perf_hub *perf_hub;	   /* NULL without probes */

	VECTOR(struct counter_kind *) counter_kinds; /* of every counter that has been on */

	struct object_cache *objects;
	struct unwinder *unwinder;
	struct archiver *archiver;
	struct backtracker *backtracker;   /* NULL until `profile dataspace` is first on */
	struct kernel_names *kernel_names; /* NULL until the setting `kernel` is first on */

	struct process *founder; /* its experiment stays open to the end, also after an exec */
	struct map processes;	 /* the running ones, by pid */
	struct map threads;	 /* by tid */
	pid_list active_threads; /* those that the poller visits at every tick */
	bool saw_blocking;	 /* since its last one */
	size_t descendant_count;
	struct map refused_programs; /* see word_size.h */
	regex_t *follow_pattern;     /* compiled when first needed */

	uint64_t quality[QUALITY_ITEM_END]; /* over all processes */
	/* Page faults and looks at an address space, as written. */
	uint64_t fault_count, look_count;
	uint64_t samples_at_last_point;
	uint64_t next_lookout; /* see generated/lookout.h; 0 while no process has generated code */
	uint64_t size;	       /* bytes on disk, without archives */
	bool is_full;	       /* past the size limit */
	struct error *failure; /* the first write that failed */
	struct reply *notices;

	/* For the summary, over all processes. */
	uint64_t allocation_count, heap_error_count;
	uint64_t wait_count, io_count, bytes_read, bytes_written;
	uint64_t fpe_count;
	uint64_t counter_samples;
	uint64_t deadlock_counts[DEADLOCK_TYPE_COUNT];
	uint64_t mpi_call_count, mpi_bytes_sent;
	uint64_t race_count;
	bool has_mpi;
	bool has_race_detector; /* in some process */
	bool has_openmp;	/* our tool has started in some process */
	unsigned openmp_warnings;
};

/* These point into @settings. */
struct store_names collection_names(const struct settings *settings);
/* Creates the experiment's folder. Warnings go to @notices, which must outlive the collection. */
MUST_CHECK struct error *collection_create(const struct target *target,
					   const struct settings *settings, struct reply *notices,
					   struct collection **ret);
/* Remove an experiment that could not start, and destroy @collection. */
void collection_discard(struct collection *collection);
/* End every experiment. The counts and `failure` stay readable until collection_destroy. */
void collection_close(struct collection *collection, const struct ending *ending);
void collection_destroy(struct collection *collection);

/* Whether `follow` asks for this descendant. @program may be NULL. */
bool collection_follows(struct collection *collection, const char *lineage, const char *program);
/* Whether clock events are wanted now. */
bool collection_is_profiling(const struct collection *collection);
/* The sources are drained before either of these, and follow the change after it. */
void collection_set_paused(struct collection *collection, bool paused);
void collection_configure(struct collection *collection, const struct settings *settings);

/* Take a sample point in every process. @label may be NULL. */
void collection_take_point(struct collection *collection, enum point_cause cause,
			   const char *label);
/* Put everything on disk. A failure is left in `failure`. */
void collection_flush(struct collection *collection);

/* Store a message in the founder. All but a note also go to the user. */
PRINTF_LIKE(3, 4)
void collection_message(struct collection *collection, enum severity severity, const char *format,
			...);
/* Keep the first failure to write. */
void collection_fail(struct collection *collection, struct error *err);

static inline uint64_t collection_time(const struct collection *collection, uint64_t monotonic)
{
	return monotonic > collection->start ? monotonic - collection->start : 0;
}
