#include "config.h"

#include "collector/format/kind_fpe.h"

#define OF(type) (UINT64_C(1) << (type))

static const char *const type_names[] = {
	[FPE_INVALID] = "invalid",     [FPE_DIVIDE] = "divbyzero", [FPE_OVERFLOW] = "overflow",
	[FPE_UNDERFLOW] = "underflow", [FPE_GAP] = "gap",	   NULL,
};

static const struct field_spec fields[FPE_FIELD_COUNT] = {
	[FPE_FIELD_TYPE] = { "FPETYPE", "Floating-point exception", UNIT_NUMBER, FIELD_CLASS,
			     type_names },
};

static const struct metric_spec metrics[] = {
	{ "fpe", "FP Exceptions", METRIC_COUNTS_EVENTS,
	  METRIC_SHOW_EXCLUSIVE | METRIC_SHOW_INCLUSIVE, OF(FPE_GAP) - 1 },
	{ "fpeinvalid", "Invalid Operations", METRIC_COUNTS_EVENTS, 0, OF(FPE_INVALID) },
	{ "fpedivbyzero", "Divisions by Zero", METRIC_COUNTS_EVENTS, 0, OF(FPE_DIVIDE) },
	{ "fpeoverflow", "Overflows", METRIC_COUNTS_EVENTS, 0, OF(FPE_OVERFLOW) },
	{ "fpeunderflow", "Underflows", METRIC_COUNTS_EVENTS, 0, OF(FPE_UNDERFLOW) },
};

const struct kind_spec fpe_kind = {
	.name = "fpe",
	.title = "Floating-point exception tracing",
	.fields = fields,
	.field_count = FPE_FIELD_COUNT,
	.metrics = metrics,
	.metric_count = sizeof(metrics) / sizeof(metrics[0]),
};
