/* The agent's side of a call that it has the debugger make: see struct debugger_call. */
#pragma once

#include "collector/agent/agent.h"
#include "collector/format/protocol.h"

/* After an error here or in gdb_call_finish, whatever needed the call is off. */
MUST_CHECK struct error *gdb_call_prepare(struct agent *agent, pid_t pid);
/* Answer with the call that was prepared, if any. False if the debugger has gone. */
bool gdb_call_answer(const struct agent *agent);
/* Send the target's `parting_call`, if there is one, and empty it. */
void gdb_call_offer_parting(const struct agent *agent);
/* Stop the target if the call takes too long, which gives the user the prompt back. */
void gdb_call_watch(struct agent *agent);
/* @result is what the function returned. */
MUST_CHECK struct error *gdb_call_finish(struct agent *agent, const char *result);
