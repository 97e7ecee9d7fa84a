#include "config.h"

#include "collector/format/kind_openmp.h"

#include <string.h>

#define OF(state) (UINT64_C(1) << (state))

_Static_assert(ARTIFICIAL_OPENMP_ATOMIC_WAIT - ARTIFICIAL_OPENMP_OVERHEAD ==
		       OPENMP_ATOMIC_WAIT - OPENMP_OVERHEAD,
	       "a function for each state");

static const char *const state_names[] = {
	[OPENMP_WORK] = "omp_work",
	[OPENMP_OVERHEAD] = "omp_overhead",
	[OPENMP_REDUCTION] = "omp_reduction",
	[OPENMP_IDLE] = "omp_idle",
	[OPENMP_BARRIER] = "omp_barrier",
	[OPENMP_IMPLICIT_BARRIER] = "omp_implicit_barrier",
	[OPENMP_EXPLICIT_BARRIER] = "omp_explicit_barrier",
	[OPENMP_TASKWAIT] = "omp_taskwait",
	[OPENMP_LOCK_WAIT] = "omp_lock",
	[OPENMP_CRITICAL_WAIT] = "omp_critical",
	[OPENMP_ORDERED_WAIT] = "omp_ordered",
	[OPENMP_ATOMIC_WAIT] = "omp_atomic",
	NULL,
};

static const struct field_spec fields[OPENMP_FIELD_COUNT] = {
	[OPENMP_FIELD_STATE] = { "OMPSTATE", "OpenMP state", UNIT_NUMBER, FIELD_CLASS,
				 state_names },
	[OPENMP_FIELD_DURATION] = { "EVT_TIME", "Duration", UNIT_NANOSECONDS, FIELD_SUMMED, NULL },
	[OPENMP_FIELD_MASTER] = { "OMPMASTER", "In the main thread", UNIT_NANOSECONDS, FIELD_SUMMED,
				  NULL },
};

static const struct metric_spec metrics[] = {
	{ "ompwork", "OpenMP Work", OPENMP_FIELD_DURATION, METRIC_SHOW_INCLUSIVE, OF(OPENMP_WORK) },
	{ "ompwait", "OpenMP Wait", OPENMP_FIELD_DURATION, METRIC_SHOW_INCLUSIVE,
	  OF(OPENMP_STATE_COUNT) - OF(OPENMP_IDLE) },
	{ "ompovhd", "OpenMP Overhead", OPENMP_FIELD_DURATION, METRIC_SHOW_INCLUSIVE,
	  OF(OPENMP_OVERHEAD) | OF(OPENMP_REDUCTION) },
	{ "masterthread", "Master Thread Time", OPENMP_FIELD_MASTER, 0,
	  OF(OPENMP_STATE_COUNT) - 1 },
};

const struct kind_spec openmp_kind = {
	.name = "openmp",
	.title = "OpenMP profiling",
	.fields = fields,
	.field_count = OPENMP_FIELD_COUNT,
	.metrics = metrics,
	.metric_count = sizeof(metrics) / sizeof(metrics[0]),
};

/* A bundled copy has a hash after a hyphen. */
static bool is_library(const char *path, const char *name)
{
	const char *slash = path ? strrchr(path, '/') : NULL;
	const char *base = slash ? slash + 1 : path;

	return base && strcspn(base, ".-") == strlen(name) && !strncmp(base, name, strlen(name));
}

bool openmp_is_libgomp(const char *path)
{
	return is_library(path, "libgomp");
}

bool openmp_is_runtime(const char *path)
{
	return is_library(path, "libomp") || is_library(path, "libiomp5") ||
	       openmp_is_libgomp(path);
}
