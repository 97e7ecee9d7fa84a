/* Stands in until sources/trace/ defines these. It must be the last member of libagent.a. */
#include "config.h"

#include "collector/sources/trace/tracing.h"

__attribute__((weak)) struct error *tracing_create(struct collection *collection UNUSED,
						   struct tracing **ret UNUSED)
{
	return error_new("this build cannot read traces");
}
__attribute__((weak)) void tracing_destroy(struct tracing *tracing UNUSED)
{
}
__attribute__((weak)) uint64_t tracing_key(const struct tracing *tracing UNUSED)
{
	return 0;
}
__attribute__((weak)) void tracing_follow(struct tracing *tracing UNUSED)
{
}
__attribute__((weak)) uint64_t tracing_drain(struct tracing *tracing UNUSED)
{
	return UINT64_MAX;
}
