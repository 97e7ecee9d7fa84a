#include "config.h"

#include "collector/runtime/trace/kinds.h"

#include <errno.h>

#include "collector/runtime/trace/area.h"
#include "collector/runtime/trace/steps.h"
#include "collector/runtime/trace/symbols.h"
#include "collector/runtime/trace/table.h"
#include "collector/runtime/trace/unloads.h"

static bool is_started[TRACED_KIND_COUNT];

static void stop_all_but(unsigned wanted)
{
	for (enum traced_kind kind = 0; kind < TRACED_KIND_COUNT; kind++) {
		if (!is_started[kind] || wanted >> kind & 1)
			continue;
		traced_kinds[kind]->stop();
		is_started[kind] = false;
	}
	if (!wanted)
		unloads_unwatch();
}

static const char *start_all(unsigned wanted)
{
	const char *first_refusal = NULL;

	symbols_find_vdso_clock();
	steps_prepare();
	unloads_watch();
	for (enum traced_kind kind = 0; kind < TRACED_KIND_COUNT; kind++) {
		if (is_started[kind] || !(wanted >> kind & 1))
			continue;

		const char *refusal = traced_kinds[kind] ? traced_kinds[kind]->start()
							 : "this release cannot trace that";
		is_started[kind] = !refusal;
		first_refusal = first_refusal ? first_refusal : refusal;
	}
	return first_refusal;
}

const char *trace_follow(uint64_t key)
{
	const int saved_errno = errno;

	/* What is left of an earlier agent's kinds starts afresh. */
	if (!area_is_joined(key)) {
		area_leave();
		stop_all_but(0);
	}

	const char *refusal = key ? area_join(key) : NULL;
	const unsigned wanted = trace_control->kinds;
	stop_all_but(wanted);
	if (wanted && area_current())
		refusal = start_all(wanted);
	errno = saved_errno;
	return refusal;
}

void trace_close(void)
{
	area_leave();
}

void trace_forked(void)
{
	area_forked();
	for (enum traced_kind kind = 0; kind < TRACED_KIND_COUNT; kind++)
		if (is_started[kind] && traced_kinds[kind]->forked)
			traced_kinds[kind]->forked();
}

void trace_objects_unloaded(void)
{
	if (!unloads_are_watched())
		area_note_unload();
}
