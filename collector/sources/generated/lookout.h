/*
 * Looks for the names that a process publishes for its generated code, from the first time that
 * one of its stacks has such code in it. doc/generated-code.md states the rules of time.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct collection;
struct jvm;
struct lookout;
struct process;

void lookout_destroy(struct lookout *lookout);

/* Before the sources are drained, so that their samples find the names. */
void lookout_round(struct collection *collection);
/* When the next round is due, or UINT64_MAX. */
uint64_t lookout_deadline(const struct collection *collection);
/* A stack has generated code without a name in it. */
void lookout_wonder(struct process *process);
bool lookout_has_looked(const struct process *process);
/* NULL unless it is a JVM with our agent. It leaves the mappings alone, so a walk may call it. */
struct jvm *lookout_jvm(struct process *process);
/* A debugger holds a thread that has registered code, perhaps in @process. Drain first. */
void lookout_registered(struct process *process);
/* Some runtimes write their map as they exit. */
void lookout_finish(struct process *process);
