/* The experiment of `er_kernel`: one for the whole machine, whose threads are those of every
 * process. */
#pragma once

#include "collector/control/settings.h"
#include "collector/sources/kernel/frames.h"
#include "collector/sources/kernel/sums.h"
#include "collector/sources/kernel/tasks.h"
#include "collector/sources/process.h"
#include "collector/sources/usage.h"
#include "collector/unwind/unwinder.h"
#include "collector/writer/archive.h"
#include "collector/writer/store.h"

struct journal_sample {
	uint64_t time, duration;
	uint32_t pid, tid, cpu;
	struct task *task;
	const struct task *process; /* its main thread */
	bool in_kernel;
	struct kernel_chain kernel;
	const struct unwind_input *user; /* NULL unless its process is followed */
};

struct journal {
	const struct settings *settings;
	char *name;
	uint64_t start;
	uint64_t quality[QUALITY_ITEM_END];
	struct writer *writer;
	struct kernel_frames *kernel;
	struct unwinder *unwinder;
	struct archiver *archiver;
	struct map object_ids; /* by index in the object cache */
	stack_id user_mode;    /* EMPTY_STACK until it is needed */
	uint32_t thread_count;
	struct usage usage;
	bool said_throttled;
	/* These are for an epoch. */
	struct sums *sums;
	struct map lasting_ids; /* of objects, by what tells their files apart */
	object_list unarchived; /* for the caller to take */
};

/* Where it goes: ktest.N.er, unless @settings say otherwise. */
struct store_names journal_names(const struct settings *settings);
/* Creates the experiment. @journal is all zeroes; the other arguments outlive it. @load may be
 * NULL. */
MUST_CHECK struct error *journal_open(struct journal *journal, const struct settings *settings,
				      struct kernel_names *names, char *const *load);
/* An epoch, which sums its samples in memory and is only read through journal_snapshot. */
void journal_open_epoch(struct journal *journal, const struct settings *settings,
			struct kernel_names *names);
/* Append its data file as of now to @out. With a @reason, the epoch has ended. */
MUST_CHECK struct error *journal_snapshot(struct journal *journal, const char *reason,
					  struct buffer *out);
/* Some are gone, and the others have new indexes. */
void journal_forget_objects(struct journal *journal);
/* Before the objects of its samples go. */
void journal_deinit(struct journal *journal);

void journal_add_sample(struct journal *journal, const struct journal_sample *sample);
void journal_add_point(struct journal *journal, enum point_cause cause);
void journal_add_setting(struct journal *journal, const char *name, const char *value);
void journal_warn(struct journal *journal, const char *text);
MUST_CHECK struct error *journal_flush(struct journal *journal);
MUST_CHECK struct error *journal_finish(struct journal *journal, const char *reason);
