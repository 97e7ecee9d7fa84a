#include "config.h"

#include "collector/format/kind_count.h"

static const struct field_spec count_fields[COUNT_FIELD_COUNT] = {
	[COUNT_FIELD_INSTRUCTIONS] = { "EXECUTED", "Executions", UNIT_NUMBER, FIELD_SUMMED, NULL },
	[COUNT_FIELD_CALLS] = { "CALLS", "Calls", UNIT_NUMBER, FIELD_SUMMED, NULL },
};

static const struct metric_spec count_metrics[] = {
	{ "instructions", "Instructions", COUNT_FIELD_INSTRUCTIONS,
	  METRIC_SHOW_EXCLUSIVE | METRIC_SHOW_INCLUSIVE | METRIC_SHOW_PERCENT, 0 },
	{ "calls", "Calls", COUNT_FIELD_CALLS, METRIC_SHOW_EXCLUSIVE, 0 },
};

const struct kind_spec count_kind = {
	.name = "count",
	.title = "Exact counts",
	.fields = count_fields,
	.field_count = COUNT_FIELD_COUNT,
	.metrics = count_metrics,
	.metric_count = sizeof(count_metrics) / sizeof(count_metrics[0]),
};

static const char *const arc_names[] = {
	[ARC_CALL] = "call",
	[ARC_JUMP] = "jump",
	[ARC_BRANCH] = "branch",
	NULL,
};

static const struct field_spec arc_fields[ARC_FIELD_COUNT] = {
	[ARC_FIELD_TYPE] = { "ARCTYPE", "Transfer", UNIT_NUMBER, FIELD_CLASS, arc_names },
	[ARC_FIELD_TAKEN] = { "ARCTAKEN", "Times taken", UNIT_NUMBER, FIELD_SUMMED, NULL },
	[ARC_FIELD_OBJECT] = { "ARCOBJECT", "Target's load object", UNIT_NUMBER, 0, NULL },
	[ARC_FIELD_OFFSET] = { "ARCOFFSET", "Target's offset", UNIT_ADDRESS, 0, NULL },
};

const struct kind_spec arc_kind = {
	.name = "arc",
	.title = "Calls and jumps",
	.fields = arc_fields,
	.field_count = ARC_FIELD_COUNT,
};

const struct simulated_event simulated_events[] = {
	{ "Dr", "simreads", "Simulated Data Reads", false },
	{ "Dw", "simwrites", "Simulated Data Writes", false },
	{ "I1mr", "simi1miss", "Simulated I1 Misses", false },
	{ "D1mr", "simd1readmiss", "Simulated D1 Read Misses", true },
	{ "D1mw", "simd1writemiss", "Simulated D1 Write Misses", false },
	{ "ILmr", "simllimiss", "Simulated LL Instruction Misses", false },
	{ "DLmr", "simllreadmiss", "Simulated LL Read Misses", true },
	{ "DLmw", "simllwritemiss", "Simulated LL Write Misses", false },
	{ "Bc", "simbranches", "Simulated Conditional Branches", false },
	{ "Bcm", "simbranchmiss", "Simulated Branch Misses", true },
	{ "Bi", "simindirect", "Simulated Indirect Branches", false },
	{ "Bim", "simindirectmiss", "Simulated Indirect Branch Misses", false },
	{ 0 },
};
