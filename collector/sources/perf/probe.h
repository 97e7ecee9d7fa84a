/*
 * A further perf event on every thread, present and future, of a collection, beside any clock
 * engine. Each probe has rings of its own, so that a burst crowds out nothing else. The samples of
 * all probes come in the order of time, each after the mappings, forks and execs that preceded it
 * and before its thread ends. They may come during any source's `drain`.
 */
#pragma once

#include <linux/perf_event.h>

#include "collector/sources/kernel/frames.h"
#include "collector/sources/perf/events.h"
#include "collector/sources/source.h"
#include "collector/sources/stacks.h"

struct probe_sample {
	struct process *process; /* never one that awaits exec; it may not be recorded */
	struct thread *thread;	 /* NULL if the clock engine does not know it, or no longer */
	pid_t tid;
	uint64_t time;
	uint32_t cpu; /* as in struct event */
	bool in_kernel;
	bool is_exact;		    /* the CPU says that the pc is that of the cause */
	uint64_t physical_address;  /* if asked for */
	struct kernel_chain kernel; /* if asked for */
	uint64_t address;	    /* if asked for */
	const void *raw;	    /* if asked for; aligned to 4 bytes only */
	size_t raw_size;
	bool has_state; /* `state` holds 64-bit user registers, and mappings are known */
	struct unwind_input state;
};

enum probe_state {
	PROBE_NO_STATE,
	PROBE_PC, /* the user-mode pc alone */
	PROBE_STACK,
};

struct probe_tally {
	uint64_t samples; /* that the kernel took, whatever became of them */
	uint64_t throttles;
};

struct probe_spec {
	uint64_t config, more_config[2];
	uint64_t period;  /* 0 means 1 */
	uint32_t type;	  /* PERF_TYPE_... */
	bool with_kernel; /* tracepoints need it; an ordinary user mostly gets EACCES */
	bool without_user;
	bool with_address, with_physical_address, with_raw, with_kernel_frames;
	bool starts_at_exec; /* then it counts as switched on */
	unsigned precision;  /* perf's precise_ip */
	enum probe_state state;
	uint32_t stack_copy; /* bytes; every sample takes that room. Less if the rings are small */
	size_t ring_size;    /* on each CPU, a power of two; less if locked memory is short */
	size_t fewest_samples;	   /* that a ring must hold; 0 for enough to take a burst */
	struct probe_tally *tally; /* kept up to date, and needed by perf_probe_read; or NULL */

	/* @sample and what it points to last for the call. Neither may open or close a probe. */
	void (*sample)(void *context, struct probe_sample *sample);
	void (*lost)(void *context, uint64_t count); /* may be NULL */
	/* If set, it hears of every new mapping, data too. @access is an enum segment_access. */
	void (*mapped)(void *context, struct process *process, const struct mapping_report *report,
		       unsigned access);
	void *context;
};

struct perf_probe;

/* It starts switched off. On an error, `errnum` is that of the system call. */
MUST_CHECK struct error *perf_probe_open(struct collection *collection,
					 const struct probe_spec *spec, struct perf_probe **ret);
/* Reports its last samples and losses. Takes NULL. Close every probe before the engine stops. */
void perf_probe_close(struct perf_probe *probe);
void perf_probe_enable(struct perf_probe *probe, bool enable);
struct perf_reading perf_probe_read(const struct perf_probe *probe);

/* For the source that owns probes: these serve all of the collection's. */
void perf_probes_watch(struct collection *collection, poll_list *list);
/* Returns when to drain again at the latest. */
uint64_t perf_probes_drain(struct collection *collection);
/* Whether samples that were drained still wait for the clock engine to report their process. */
bool perf_probes_are_behind(const struct collection *collection);
/* Call it in `thread_ending`. */
void perf_probes_catch_up(struct collection *collection);

/* The stack of @sample, whose process must be recorded. Without state it is <Unattributed>. */
struct captured_stack perf_probe_stack(struct probe_sample *sample);
