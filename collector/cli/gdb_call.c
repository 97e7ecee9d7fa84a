#include "config.h"

#include "collector/cli/gdb_call.h"

#include <inttypes.h>

#include "collector/base/clock.h"
#include "collector/base/text.h"
#include "collector/control/channel.h"
#include "collector/sources/link/link.h"

/* GDB may read the symbols of the runtime meanwhile. */
#define CALL_TIMEOUT (20 * NS_PER_SECOND)

static struct link *link_of(const struct agent *agent)
{
	return recorder_collection(agent->recorder)->link;
}

static struct process *process_of(const struct agent *agent, pid_t pid)
{
	return map_get(&recorder_collection(agent->recorder)->processes, (uint64_t)pid);
}

static void switch_off(struct agent *agent, unsigned kinds)
{
	struct settings *settings = &agent->control.settings;

	for (enum trace_kind kind = 0; kind < TRACE_KIND_COUNT; kind++)
		settings->traces[kind] &= !(kinds & TRACE_BIT(kind));
	collection_fail(recorder_collection(agent->recorder),
			recorder_configure(agent->recorder, settings));
}

/* Takes back what asked for the call. */
static struct error *give_up(struct agent *agent, pid_t pid, struct error *err)
{
	struct link *link = link_of(agent);
	const struct process *process = process_of(agent, pid);
	const unsigned kinds = link_cancel_call(link, pid);

	if (link->inbox.control.samples && process && !link_has_joined(link, process))
		agent_close(agent, &(struct ending){ .reason = "the runtime could not be loaded" });
	else
		switch_off(agent, kinds);
	return error_wrap(err, "cannot %s process %d", agent->recorder ? "trace" : "sample", pid);
}

struct error *gdb_call_prepare(struct agent *agent, pid_t pid)
{
	struct link *link = link_of(agent);

	if (!link)
		return NULL;
	link->call = (struct debugger_call){ 0 };
	if (!link_awaits_call(link, pid))
		return NULL;
	recorder_flush(agent->recorder);

	struct process *process = process_of(agent, pid);
	struct error *err = process ? link_prepare_call(link, process) : NULL;
	return err ? give_up(agent, pid, err) : NULL;
}

static void describe(const struct debugger_call *call, char *ret[CALL_STRING_COUNT])
{
	struct buffer stacks = { 0 }, addresses = { 0 };

	for (size_t i = 0; i < call->stack_count; i++)
		buffer_printf(&stacks, "%s%" PRIu64 "LL,", i ? "" : "{", call->stacks[i]);
	buffer_append_string(&stacks, "0LL}");
	for (size_t i = 0; i < ARRAY_SIZE(call->safe_addresses) && call->place; i++)
		if (call->safe_addresses[i])
			buffer_printf(&addresses, "0x%016" PRIx64 " ", call->safe_addresses[i]);
	ret[CALL_FUNCTION] = call->place ? xstrdup("") : xasprintf("%#" PRIx64, call->function);
	ret[CALL_LOCKING] = xstrdup(call->needs_others ? "off" : "on");
	ret[CALL_STACKS] = buffer_take_string(&stacks);
	ret[CALL_PLACE] = xstrdup(call->place ? call->place : "");
	ret[CALL_ADDRESSES] = buffer_take_string(&addresses);
	ret[CALL_PROCESS] = xasprintf("%d", call->pid);
}

/* @call may be NULL. */
static bool send_call(const struct agent *agent, enum packet_type type,
		      const struct debugger_call *call)
{
	const size_t count = call ? CALL_STRING_COUNT : 0;
	char *strings[CALL_STRING_COUNT];

	if (call)
		describe(call, strings);

	AUTO(error_destroy)
	struct error *err = channel_send(AGENT_CHANNEL_FD, type, agent_state(agent), count,
					 (const char *const *)strings);
	for (size_t i = 0; i < count; i++)
		free(strings[i]);
	return !err;
}

bool gdb_call_answer(const struct agent *agent)
{
	struct debugger_call *call = link_of(agent) ? &link_of(agent)->call : NULL;

	if (call && call->function)
		call->deadline = clock_now() + CALL_TIMEOUT;
	return send_call(agent, PACKET_ANSWER,
			 call && (call->function || call->place) ? call : NULL);
}

void gdb_call_offer_parting(const struct agent *agent)
{
	struct debugger_call *call = agent->target.parting_call;

	if (call->function)
		send_call(agent, PACKET_PARTING_CALL, call);
	call->function = 0;
}

void gdb_call_watch(struct agent *agent)
{
	struct link *link = link_of(agent);
	struct task_stat stat;

	if (!link || !link->call.deadline || clock_now() < link->call.deadline)
		return;

	const pid_t pid = link->call.pid;
	const struct process *process = process_of(agent, pid);
	link->call.deadline = 0;
	/* Unlike SIGINT, this cannot end the process. Only a debugger that holds it hears of it. */
	if (process && !link_has_followed(link, process) && procfs_status_value(pid, "TracerPid") &&
	    procfs_stat(pid, 0, &stat) && (stat.state != 't' || stat.threads > 1))
		kill(pid, SIGSTOP);
}

static struct error *explain(struct process *process, const char *result, bool was_stopped)
{
	uint64_t refusal = 0;

	if (process && text_to_unsigned(result, INT64_MAX, &refusal) && refusal)
		return inject_refusal(process, refusal);
	if (was_stopped)
		return error_new("dlopen did not return in time; `continue` until it has, "
				 "since the process would crash if you detached before");
	return error_new("GDB could not complete the call that loads Dwell's runtime");
}

struct error *gdb_call_finish(struct agent *agent, const char *result)
{
	struct link *link = link_of(agent);

	if (!link)
		return NULL;

	const struct debugger_call call = link->call;
	link->call.deadline = 0;
	recorder_flush(agent->recorder);
	link_drain(link);
	if (!text_equal(result, "0"))
		return give_up(agent, call.pid,
			       explain(process_of(agent, call.pid), result,
				       !call.deadline && !call.place));
	link_cancel_call(link, call.pid);
	if (call.needs_others)
		reply_warn(&agent->notices,
			   "a thread was inside the allocator or the loader, so all threads "
			   "ran for a moment, past any breakpoints");
	return NULL;
}
