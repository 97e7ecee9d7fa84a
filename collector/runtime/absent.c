/* Stands in until trace/kinds.c defines these. */
#include "config.h"

#include "collector/runtime/trace/kinds.h"

__attribute__((weak)) const char *trace_follow(uint64_t key)
{
	return key ? "this build cannot trace" : 0;
}
__attribute__((weak)) void trace_close(void)
{
}
__attribute__((weak)) void trace_forked(void)
{
}
__attribute__((weak)) void trace_objects_unloaded(void)
{
}
