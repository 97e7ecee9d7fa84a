/*
 * An OpenMP runtime serves one tool, so we start the program's own and pass everything on to it.
 * The data that the runtime keeps for a tool is left to that one.
 */
#pragma once

#include <omp-tools.h>

enum {
	OMPT_EVENT_LIMIT = 64
};

typedef ompt_start_tool_result_t *tool_starter(unsigned version, const char *runtime);

/* Its callbacks for the events that we take too; NULL where it has none. */
extern ompt_callback_t volatile guest_callbacks[OMPT_EVENT_LIMIT];

/* Look where the runtime would have: @next, which may be NULL, and then OMP_TOOL_LIBRARIES. */
void guest_find(tool_starter *next, unsigned version, const char *runtime);
/* @shared has a bit for each event whose callback is ours. */
void guest_initialize(ompt_function_lookup_t lookup, int device, uint64_t shared);
void guest_finalize(void);
