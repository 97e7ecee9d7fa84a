#include "config.h"

#include "viewer/analysis/causes.h"

#include <strings.h>

#include "collector/base/buffer.h"

static const struct {
	const char *name, *title;
} causes[STALL_CAUSE_COUNT] = {
	[STALL_ISSUE] = { "issue", "Issuing instructions" },
	[STALL_DEPENDENCY] = { "dependency", "Waiting for an earlier result" },
	[STALL_UNIT] = { "unit", "Waiting for a busy unit" },
	[STALL_DCACHE] = { "dcache", "Data cache and TLB misses" },
	[STALL_ICACHE] = { "icache", "Instruction cache misses" },
	[STALL_BRANCH] = { "branch", "Mispredicted branches" },
	[STALL_DIVIDE] = { "divide", "Divisions and square roots" },
	[STALL_ATOMIC] = { "atomic", "Atomic operations and fences" },
	[STALL_SERIAL] = { "serial", "Instructions that run alone" },
	[STALL_STRING] = { "string", "Repeated string instructions" },
	[STALL_UNEXPLAINED] = { "unexplained", "Stalls with no evident cause" },
	[STALL_NOISE] = { "noise", "Too few samples to tell" },
	[STALL_UNCOUNTED] = { "uncounted", "Code without counts" },
	[STALL_SYSTEM] = { "system", "In the kernel" },
};

const char *cause_name(enum stall_cause cause)
{
	return causes[cause].name;
}

const char *cause_title(enum stall_cause cause)
{
	return causes[cause].title;
}

struct error *cause_find(const char *name, enum stall_cause *ret)
{
	AUTO_DEINIT(buffer_deinit) struct buffer known = { 0 };

	for (*ret = 0; *ret < STALL_SYSTEM; ++*ret) {
		if (strcasecmp(name, causes[*ret].name) == 0)
			return NULL;
		buffer_printf(&known, " %s", causes[*ret].name);
	}
	return error_new("'%s' is not a cause; give one of:%s", name, buffer_string(&known));
}
