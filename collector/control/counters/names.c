#include "config.h"

#include "collector/control/counters/names.h"

#include <strings.h>

/* Primes, so that a loop is unlikely to keep in step with the samples. */
enum {
	EVERY_CYCLE = 9999991,
	OFTEN = 1000003,
	SELDOM = 100003,
	MILLISECOND = 1000003,
};

#define HARDWARE(event) .type = PERF_TYPE_HARDWARE, .config = PERF_COUNT_HW_##event
#define SOFTWARE(event) .type = PERF_TYPE_SOFTWARE, .config = PERF_COUNT_SW_##event
#define CACHE(cache, operation, result) \
	.type = PERF_TYPE_HW_CACHE, .config = PERF_COUNT_HW_CACHE_##cache | \
					      PERF_COUNT_HW_CACHE_OP_##operation << 8 | \
					      PERF_COUNT_HW_CACHE_RESULT_##result << 16
#define CACHE_ROW(name, title, code, interval) \
	{ \
		name, NULL, title, code, interval, NULL \
	}
/* perf has six names for each cache. */
#define CACHE_ROWS(name, title, cache) \
	CACHE_ROW(name "-loads", title " Loads", CACHE(cache, READ, ACCESS), OFTEN), \
		CACHE_ROW(name "-load-misses", title " Load Misses", CACHE(cache, READ, MISS), \
			  SELDOM), \
		CACHE_ROW(name "-stores", title " Stores", CACHE(cache, WRITE, ACCESS), OFTEN), \
		CACHE_ROW(name "-store-misses", title " Store Misses", CACHE(cache, WRITE, MISS), \
			  SELDOM), \
		CACHE_ROW(name "-prefetches", title " Prefetches", CACHE(cache, PREFETCH, ACCESS), \
			  OFTEN), \
		CACHE_ROW(name "-prefetch-misses", title " Prefetch Misses", \
			  CACHE(cache, PREFETCH, MISS), SELDOM)

static const char *const l2_misses[] = {
	"L2_RQSTS:MISS",
	"CORE_TO_L2_CACHEABLE_REQUEST_ACCESS_STATUS:LS_RD_BLK_C:IC_FILL_MISS",
	"L2_CACHE_MISS:ALL",
	NULL,
};

const struct known_counter known_counters[] = {
	{ COUNTER_CYCLES, "cpu-cycles", "CPU Cycles", HARDWARE(CPU_CYCLES), EVERY_CYCLE, NULL },
	{ COUNTER_INSTRUCTIONS, "instructions", "Instructions Executed", HARDWARE(INSTRUCTIONS),
	  EVERY_CYCLE, NULL },
	{ "icm", NULL, "L1 I-cache Misses", CACHE(L1I, READ, MISS), SELDOM, NULL },
	{ "dcm", NULL, "L1 D-cache Misses", CACHE(L1D, READ, MISS), SELDOM, NULL },
	{ "l2m", NULL, "L2 Cache Misses", PERF_TYPE_RAW, 0, SELDOM, l2_misses },
	{ "l3m", "llm", "Last-level Cache Misses", CACHE(LL, READ, MISS), SELDOM, NULL },
	{ "itlbm", NULL, "ITLB Misses", CACHE(ITLB, READ, MISS), SELDOM, NULL },
	{ "dtlbm", NULL, "DTLB Misses", CACHE(DTLB, READ, MISS), SELDOM, NULL },
	{ "br_ins", NULL, "Branch Instructions", HARDWARE(BRANCH_INSTRUCTIONS), OFTEN, NULL },
	{ "br_msp", NULL, "Branch Mispredictions", HARDWARE(BRANCH_MISSES), SELDOM, NULL },

	{ "branches", "branch-instructions", "Branches", HARDWARE(BRANCH_INSTRUCTIONS), OFTEN,
	  NULL },
	{ "branch-misses", NULL, "Branch Misses", HARDWARE(BRANCH_MISSES), SELDOM, NULL },
	{ "cache-references", NULL, "Cache References", HARDWARE(CACHE_REFERENCES), SELDOM, NULL },
	{ "cache-misses", NULL, "Cache Misses", HARDWARE(CACHE_MISSES), SELDOM, NULL },
	{ "bus-cycles", NULL, "Bus Cycles", HARDWARE(BUS_CYCLES), OFTEN, NULL },
	{ "ref-cycles", NULL, "Reference Cycles", HARDWARE(REF_CPU_CYCLES), EVERY_CYCLE, NULL },
	{ "stalled-cycles-frontend", "idle-cycles-frontend", "Front-end Stall Cycles",
	  HARDWARE(STALLED_CYCLES_FRONTEND), EVERY_CYCLE, NULL },
	{ "stalled-cycles-backend", "idle-cycles-backend", "Back-end Stall Cycles",
	  HARDWARE(STALLED_CYCLES_BACKEND), EVERY_CYCLE, NULL },
	CACHE_ROWS("L1-dcache", "L1 D-cache", L1D),
	CACHE_ROWS("L1-icache", "L1 I-cache", L1I),
	CACHE_ROWS("LLC", "Last-level Cache", LL),
	CACHE_ROWS("dTLB", "DTLB", DTLB),
	CACHE_ROWS("iTLB", "ITLB", ITLB),
	CACHE_ROWS("branch", "Branch Predictor", BPU),
	CACHE_ROWS("node", "Memory Node", NODE),

	{ "page-faults", "faults", "Page Fault Events", SOFTWARE(PAGE_FAULTS), 101, NULL },
	{ "minor-faults", NULL, "Minor Fault Events", SOFTWARE(PAGE_FAULTS_MIN), 101, NULL },
	{ "major-faults", NULL, "Major Fault Events", SOFTWARE(PAGE_FAULTS_MAJ), 1, NULL },
	{ "context-switches", "cs", "Context Switches", SOFTWARE(CONTEXT_SWITCHES), 11, NULL },
	{ "cpu-migrations", "migrations", "CPU Migrations", SOFTWARE(CPU_MIGRATIONS), 1, NULL },
	{ "cpu-clock", NULL, "CPU Clock", SOFTWARE(CPU_CLOCK), MILLISECOND, NULL },
	{ "task-clock", NULL, "Task Clock", SOFTWARE(TASK_CLOCK), MILLISECOND, NULL },
	{ 0 },
};

const struct known_counter *known_counter_named(const char *name)
{
	for (const struct known_counter *known = known_counters; known->name; known++)
		if (strcasecmp(name, known->name) == 0 ||
		    (known->synonym && strcasecmp(name, known->synonym) == 0))
			return known;
	return NULL;
}

const struct known_counter *known_counter_coded(const struct counter_code *code)
{
	for (const struct known_counter *known = known_counters; known->name; known++)
		if (!known->models && known->type == code->type && known->config == code->config[0])
			return known;
	return NULL;
}
