/* Which processes and threads a collection has, through fork, exec and exit. */
#pragma once

#include "collector/sources/collection.h"

/* Make the target the founder. */
MUST_CHECK struct error *family_found(struct collection *collection);
/* End every process and close its experiment. */
void family_end(struct collection *collection, const struct ending *ending);
void family_destroy(struct collection *collection);
/* Visit the running processes, and the founder. */
void family_for_each_open(struct collection *collection, void (*visit)(struct process *process));

/*
 * The thread @tid of @pid. One whose start was not reported is added, with its process if need
 * be. NULL if it cannot be placed in the family.
 */
struct thread *family_thread(struct collection *collection, pid_t pid, pid_t tid, uint64_t time);

/* @parent started a thread or, if @pid is not its own, a process. */
struct thread *family_spawned(struct thread *parent, pid_t pid, pid_t tid, uint64_t time);
/* Returns the one thread of the new image. */
struct thread *family_executed(struct process *process, const char *name, uint64_t time);
/* The same from a tracer, for an engine that hears of it only once the runtime has loaded. */
struct thread *family_announce_exec(struct process *process);
void family_mapped(struct process *process, const struct mapping_report *report);
/* For an engine that is not told of mappings: the program is in place, and /proc shows it. */
void family_loaded(struct process *process);
void family_exited(struct thread *thread, uint64_t time);

void family_find_threads(struct process *process);
/* Read threads and mappings from /proc: at the start, and after reports were lost. */
void family_rescan(struct collection *collection);
