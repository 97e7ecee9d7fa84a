/* One program image of one process, with the experiment that records it, and its threads. */
#pragma once

#include "collector/object/address_space.h"
#include "collector/sources/declared.h"
#include "collector/sources/deep/held.h"
#include "collector/sources/ledger.h"
#include "collector/sources/procfs.h"
#include "collector/sources/states/watch.h"
#include "collector/sources/syscalls/calls.h"
#include "collector/sources/usage.h"
#include "collector/writer/writer.h"

struct collection;
struct ending;

typedef VECTOR(const struct object *) object_list;

struct thread {
	struct process *process;
	size_t position; /* in the process's list */
	pid_t tid;
	uint32_t id; /* in the experiment */
	uint64_t born;
	uint64_t ended; /* or 0; for an engine that has yet to read its last samples */
	char name[TASK_NAME_SIZE];
	bool is_paused; /* on its own, through thread_set_paused */
	struct thread_ledger ledger;
	struct thread_usage usage;
	struct thread_watch watch;
	struct held_samples held;
	struct thread_call call;
	uint64_t stack_start, stack_end; /* as far as data/regions.c has seen it */
	bool is_job_stopped;		 /* as its tracer, we know */
};

/* What heap tracing keeps while it is off. */
struct heap_tally {
	uint64_t last_block, last_forgotten; /* numbers of blocks */
	uint64_t live_bytes;
	uint64_t placed_losses; /* those that a gap stands for */
};

/* What deadlock detection keeps: see deadlock/hangs.h and deadlock/holds.h. */
struct deadlock_watch {
	struct holds *holds;	   /* NULL unless its locks are traced */
	struct map seen, reported; /* keys of waits: at the last look, and ever */
	uint64_t stored;
	bool is_hung, said_forbidden;
};

struct process {
	struct collection *collection;
	pid_t pid, parent_pid;
	uint64_t born;
	bool awaits_exec;  /* still the launcher: nothing that it does is recorded */
	bool is_executing; /* its threads end for an exec, not an exit */
	bool has_ended;
	bool is_announced; /* a tracer has reported its exec, and the engine has yet to */
	unsigned forks;

	char *lineage; /* "" for the founder */
	char *executable, *directory;
	struct buffer arguments;
	bool needs_description;

	struct address_space *space;
	struct declared_code declared;
	struct lookout *lookout; /* NULL until generated code is seen */
	int memory_fd;		 /* see access_memory */
	bool tried_memory;
	uint64_t mappings_read_at; /* these two are for freshness_check */
	bool reread_in_vain;
	uint64_t transfer_stub;		  /* see arch/interrupted.h; 0 until it is needed */
	const struct object *stub_object; /* where the code of link/stub.h is, or NULL */
	uint64_t stub_offset, stub_size;
	VECTOR(struct thread *) threads;
	uint32_t main_thread;  /* its id */
	uint32_t thread_count; /* of all that ever were */

	struct writer *writer;	     /* NULL if it is not recorded, or no longer */
	struct map object_ids;	     /* by index in the object cache */
	object_list objects;	     /* by id in the experiment; NULL for declared code */
	struct sieve *sieve;	     /* NULL until `during` is first in force */
	struct openmp *openmp;	     /* NULL unless that setting is on */
	VECTOR(uint64_t) functions;  /* by frame id: where the frame's function starts */
	struct map settings_written; /* hash of a name -> hash of its value */
	uint64_t size;		     /* as last counted into the collection's */
	uint64_t quality[QUALITY_ITEM_END];
	uint64_t lost_calls; /* of all the kinds that are traced in the target */
	bool has_news;	     /* since the last flush */

	struct kernel_frames *kernel_frames; /* NULL until it has any */
	struct regions *regions;	     /* NULL until an event has a data address */
	struct ledger ledger;
	struct usage usage;
	struct heap_tally heap;
	struct deadlock_watch deadlocks;
	uint64_t race_count;
	struct process_watch watch;
};

/* Takes over @lineage and @space. */
struct process *process_create(struct collection *collection, pid_t pid, uint64_t time,
			       char *lineage, struct address_space *space);
void process_destroy(struct process *process);

/* Start the experiment in the existing folder @directory. */
MUST_CHECK struct error *process_open_experiment(struct process *process, const char *directory);
void process_flush(struct process *process);
void process_close_experiment(struct process *process, uint64_t time, const struct ending *ending);
/* The last step of that. Releases @end. */
void process_finish_writing(struct process *process, struct record *end);

struct thread *process_add_thread(struct process *process, pid_t tid, uint64_t time,
				  const char *name);
void thread_describe(const struct thread *thread);
void thread_rename(struct thread *thread, const char *name);
/* While paused it has no events, and its CPU time is left out of the kernel's count. */
void thread_set_paused(struct thread *thread, bool paused);
/* Also frees it. */
void thread_end(struct thread *thread, uint64_t time);

/* Whether events are stored. If the size limit is why not, one is counted as dropped. */
bool process_takes_event(struct process *process);
/* These do nothing in a process that is not recorded. Times are monotonic. */
void process_add_event(struct process *process, const struct kind_spec *kind, struct event event);
/* The same for an event that openmp/openmp.h has held back. */
void process_store_event(struct process *process, const struct kind_spec *kind, struct event event);
void process_add_time(struct process *process, const struct claim *time, uint32_t cpu);
void process_add_record(struct process *process, struct record *record);
void process_count(struct process *process, enum quality_item item, uint64_t amount);
