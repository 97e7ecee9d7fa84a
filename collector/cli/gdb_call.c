#include "config.h"

#include "collector/cli/gdb_call.h"

#include <inttypes.h>

#include "collector/base/clock.h"
#include "collector/base/text.h"
#include "collector/sources/signal/inject.h"

/* GDB may read the symbols of the runtime meanwhile. */
#define CALL_TIMEOUT (20 * NS_PER_SECOND)

size_t gdb_call_describe(struct agent *agent, char *ret[CALL_STRING_COUNT])
{
	struct debugger_call *call = &recorder_collection(agent->recorder)->debugger_call;
	struct buffer stacks = { 0 };

	if (!call->function)
		return 0;
	for (size_t i = 0; i < call->stack_count; i++)
		buffer_printf(&stacks, "%s%" PRIu64 "LL,", i ? "" : "{", call->stacks[i]);
	buffer_append_string(&stacks, "0LL}");
	ret[CALL_FUNCTION] = xasprintf("%#" PRIx64, call->function);
	ret[CALL_LOCKING] = xstrdup(call->needs_others ? "off" : "on");
	ret[CALL_STACKS] = buffer_take_string(&stacks);
	call->deadline = clock_now() + CALL_TIMEOUT;
	return CALL_STRING_COUNT;
}

void gdb_call_watch(struct agent *agent)
{
	struct debugger_call *call = &recorder_collection(agent->recorder)->debugger_call;
	struct task_stat stat;

	if (!call->deadline || call->has_succeeded || clock_now() < call->deadline)
		return;
	call->deadline = 0;
	/* Unlike SIGINT, this cannot end the process. Only a debugger that holds it hears of it. */
	if (procfs_status_value(agent->target.pid, "TracerPid") &&
	    procfs_stat(agent->target.pid, 0, &stat) && (stat.state != 't' || stat.threads > 1))
		kill(agent->target.pid, SIGSTOP);
}

struct error *gdb_call_finish(struct agent *agent, const char *result)
{
	struct collection *collection = recorder_collection(agent->recorder);
	const bool was_stopped = !collection->debugger_call.deadline;
	uint64_t refusal = 0;

	collection->debugger_call.deadline = 0;
	recorder_flush(agent->recorder);
	if (collection->debugger_call.has_succeeded) {
		if (collection->debugger_call.needs_others)
			reply_warn(
				&agent->notices,
				"a thread was inside the allocator or the loader, so all threads "
				"ran for a moment, past any breakpoints");
		return NULL;
	}

	struct error *err =
		text_to_unsigned(result, INT64_MAX, &refusal) && refusal
			? inject_refusal(collection->founder, refusal)
		: was_stopped ? error_new("dlopen did not return in time; `continue` until it has, "
					  "since the process would crash if you detached before")
			      : error_new("GDB could not complete a call in it");
	agent_close(agent, &(struct ending){ .reason = "the runtime could not be loaded" });
	return error_wrap(err, "cannot load Dwell's runtime into the process");
}
