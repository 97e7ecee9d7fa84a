#include "config.h"

#include "collector/format/kinds.h"

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define IN(state) (UINT64_C(1) << (state))

static const char *const state_names[] = {
	[STATE_USER] = "user",
	[STATE_SYSTEM] = "system",
	[STATE_WAIT] = "wait",
	[STATE_LOCK] = "lock",
	[STATE_SLEEP] = "sleep",
	[STATE_IOWAIT] = "iowait",
	[STATE_TEXT_FAULT] = "textpfault",
	[STATE_DATA_FAULT] = "datapfault",
	[STATE_STOP] = "stop",
	NULL,
};

static const struct field_spec clock_fields[CLOCK_FIELD_COUNT + 1] = {
	[CLOCK_FIELD_STATE] = { "MSTATE", "Thread state", UNIT_NUMBER, FIELD_CLASS, state_names },
	[CLOCK_FIELD_DURATION] = { "EVT_TIME", "Duration", UNIT_NANOSECONDS, FIELD_SUMMED, NULL },
	[CLOCK_FIELD_WALL] = { "WALL_TIME", "Duration in the main thread", UNIT_NANOSECONDS,
			       FIELD_SUMMED, NULL },
	[CLOCK_FIELD_COUNT] = { "NSAMPLES", "Samples", UNIT_NUMBER, FIELD_SUMMED | FIELD_COUNTS,
				NULL },
};

static const struct metric_spec clock_metrics[] = {
	{ "totalcpu", "Total CPU Time", CLOCK_FIELD_DURATION,
	  METRIC_SHOW_EXCLUSIVE | METRIC_SHOW_INCLUSIVE | METRIC_SHOW_PERCENT,
	  IN(STATE_USER) | IN(STATE_SYSTEM) },
	{ "user", "User CPU Time", CLOCK_FIELD_DURATION, 0, IN(STATE_USER) },
	{ "system", "System CPU Time", CLOCK_FIELD_DURATION, 0, IN(STATE_SYSTEM) },
	{ "total", "Total Thread Time", CLOCK_FIELD_DURATION, 0, ~IN(STATE_STOP) },
	{ "wall", "Wall Time", CLOCK_FIELD_WALL, 0, ~IN(STATE_STOP) },
	{ "wait", "Wait CPU Time", CLOCK_FIELD_DURATION, 0, IN(STATE_WAIT) },
	{ "lock", "User Lock Time", CLOCK_FIELD_DURATION, 0, IN(STATE_LOCK) },
	{ "sleep", "Sleep Time", CLOCK_FIELD_DURATION, 0, IN(STATE_SLEEP) },
	{ "iowait", "I/O Wait Time", CLOCK_FIELD_DURATION, 0, IN(STATE_IOWAIT) },
	{ "textpfault", "Text Page Fault Time", CLOCK_FIELD_DURATION, 0, IN(STATE_TEXT_FAULT) },
	{ "datapfault", "Data Page Fault Time", CLOCK_FIELD_DURATION, 0, IN(STATE_DATA_FAULT) },
	{ "stop", "Stopped Time", CLOCK_FIELD_DURATION, 0, IN(STATE_STOP) },
};

const struct metric_spec kernel_cpu_metric = { "kcpu", "Kernel CPU Time", CLOCK_FIELD_DURATION,
					       METRIC_SHOW_INCLUSIVE, IN(STATE_SYSTEM) };

const struct kind_spec clock_kind = {
	.name = "clock",
	.title = "Clock profiling",
	.fields = clock_fields,
	.field_count = CLOCK_FIELD_COUNT,
	.metrics = clock_metrics,
	.metric_count = COUNT_OF(clock_metrics),
};

const struct kind_spec summed_clock_kind = {
	.name = "clock",
	.title = "Clock profiling",
	.fields = clock_fields,
	.field_count = COUNT_OF(clock_fields),
	.metrics = clock_metrics,
	.metric_count = COUNT_OF(clock_metrics),
};

const struct usage_spec usage_specs[USAGE_ITEM_COUNT] = {
	[USAGE_USER_TIME] = { "user", "User CPU time", UNIT_NANOSECONDS, false },
	[USAGE_SYSTEM_TIME] = { "system", "System CPU time", UNIT_NANOSECONDS, false },
	[USAGE_RSS] = { "rss", "Resident set (RSS)", UNIT_BYTES, true },
	[USAGE_PEAK_RSS] = { "peak_rss", "Peak resident set", UNIT_BYTES, true },
	[USAGE_ADDRESS_SPACE] = { "address_space", "Address space", UNIT_BYTES, true },
	[USAGE_THREADS] = { "threads", "Threads", UNIT_NUMBER, true },
	[USAGE_MINOR_FAULTS] = { "minor_faults", "Minor page faults", UNIT_NUMBER, false },
	[USAGE_MAJOR_FAULTS] = { "major_faults", "Major page faults", UNIT_NUMBER, false },
	[USAGE_VOLUNTARY_SWITCHES] = { "voluntary_switches", "Voluntary context switches",
				       UNIT_NUMBER, false },
	[USAGE_FORCED_SWITCHES] = { "involuntary_switches", "Involuntary context switches",
				    UNIT_NUMBER, false },
	[USAGE_READ_CALLS] = { "read_calls", "Read calls", UNIT_NUMBER, false },
	[USAGE_WRITE_CALLS] = { "write_calls", "Write calls", UNIT_NUMBER, false },
	[USAGE_BYTES_READ] = { "bytes_read", "Bytes read", UNIT_BYTES, false },
	[USAGE_BYTES_WRITTEN] = { "bytes_written", "Bytes written", UNIT_BYTES, false },
	[USAGE_DISK_BYTES_READ] = { "disk_bytes_read", "Bytes read from disk", UNIT_BYTES, false },
	[USAGE_DISK_BYTES_WRITTEN] = { "disk_bytes_written", "Bytes written to disk", UNIT_BYTES,
				       false },
	[USAGE_MACHINE_USER_TIME] = { "machine_user", "Machine user time", UNIT_NANOSECONDS,
				      false },
	[USAGE_MACHINE_SYSTEM_TIME] = { "machine_system", "Machine system time", UNIT_NANOSECONDS,
					false },
	[USAGE_MACHINE_IDLE_TIME] = { "machine_idle", "Machine idle time", UNIT_NANOSECONDS,
				      false },
	[USAGE_MACHINE_IOWAIT_TIME] = { "machine_iowait", "Machine I/O wait time", UNIT_NANOSECONDS,
					false },
	[USAGE_MACHINE_STOLEN_TIME] = { "machine_stolen", "Machine stolen time", UNIT_NANOSECONDS,
					false },
	[USAGE_MACHINE_MEMORY] = { "machine_memory", "Machine memory used", UNIT_BYTES, true },
	[USAGE_MACHINE_SWAP] = { "machine_swap", "Machine swap used", UNIT_BYTES, true },
	[USAGE_MACHINE_LOAD] = { "machine_load", "Machine load x 100", UNIT_NUMBER, true },
	[USAGE_MACHINE_RUNNABLE] = { "machine_runnable", "Machine run queue", UNIT_NUMBER, true },
	[USAGE_MACHINE_SWITCHES] = { "machine_switches", "Machine context switches", UNIT_NUMBER,
				     false },
	[USAGE_MACHINE_INTERRUPTS] = { "machine_interrupts", "Machine interrupts", UNIT_NUMBER,
				       false },
	[USAGE_MACHINE_FORKS] = { "machine_forks", "Machine tasks created", UNIT_NUMBER, false },
	[USAGE_MACHINE_PAGED_IN] = { "machine_paged_in", "Machine disk input", UNIT_BYTES, false },
	[USAGE_MACHINE_PAGED_OUT] = { "machine_paged_out", "Machine disk output", UNIT_BYTES,
				      false },
	[USAGE_MACHINE_SWAPPED_IN] = { "machine_swapped_in", "Machine swap input", UNIT_BYTES,
				       false },
	[USAGE_MACHINE_SWAPPED_OUT] = { "machine_swapped_out", "Machine swap output", UNIT_BYTES,
					false },
};

const char *const artificial_names[ARTIFICIAL_COUNT] = {
	[ARTIFICIAL_UNKNOWN] = "<Unknown>",
	[ARTIFICIAL_TRUNCATED] = "<Truncated-stack>",
	[ARTIFICIAL_UNATTRIBUTED] = "<Unattributed>",
	[ARTIFICIAL_KERNEL] = "<Kernel>",
	[ARTIFICIAL_COLLECTOR] = "<Collector>",
	[ARTIFICIAL_OPENMP_OVERHEAD] = "<OMP-overhead>",
	[ARTIFICIAL_OPENMP_REDUCTION] = "<OMP-reduction>",
	[ARTIFICIAL_OPENMP_IDLE] = "<OMP-idle>",
	[ARTIFICIAL_OPENMP_BARRIER] = "<OMP-barrier>",
	[ARTIFICIAL_OPENMP_IMPLICIT_BARRIER] = "<OMP-implicit_barrier>",
	[ARTIFICIAL_OPENMP_EXPLICIT_BARRIER] = "<OMP-explicit_barrier>",
	[ARTIFICIAL_OPENMP_TASKWAIT] = "<OMP-taskwait>",
	[ARTIFICIAL_OPENMP_LOCK_WAIT] = "<OMP-lock_wait>",
	[ARTIFICIAL_OPENMP_CRITICAL_WAIT] = "<OMP-critical_section_wait>",
	[ARTIFICIAL_OPENMP_ORDERED_WAIT] = "<OMP-ordered_section_wait>",
	[ARTIFICIAL_OPENMP_ATOMIC_WAIT] = "<OMP-atomic_wait>",
	[ARTIFICIAL_JVM_SYSTEM] = "<JVM-System>",
	[ARTIFICIAL_NO_JAVA_STACK] = "<no Java callstack recorded>",
};

const char *point_cause_name(uint64_t cause)
{
	static const char *const names[] = {
		[CAUSE_START] = "start",   [CAUSE_PERIODIC] = "periodic",
		[CAUSE_MANUAL] = "manual", [CAUSE_PAUSE] = "pause",
		[CAUSE_RESUME] = "resume", [CAUSE_DEBUGGER_STOP] = "debugger stop",
		[CAUSE_SIGNAL] = "signal", [CAUSE_END] = "end",
	};

	return cause < COUNT_OF(names) && names[cause] ? names[cause] : "other";
}
