/* What the parts of the signal engine share. */
#pragma once

#include "collector/sources/link/link.h"
#include "collector/sources/source.h"

/* What we know of a process beyond what the family does. */
struct peer {
	bool is_explained;	/* the user knows why it has too few samples */
	bool is_leaving;	/* it has said that it is about to exit or to execute a program */
	bool is_foreign;	/* and that this is a 32-bit one */
	uint64_t left;		/* when it was last heard of */
	bool is_stale;		/* code may have been unmapped since its mappings were learnt */
	uint64_t mappings_time; /* when they were */
	/* Its CPU clock when we began to compare, or 0; and what it has reported since. */
	uint64_t clock_base, reported;
};

struct signal_source {
	struct source source;
	struct link *link;
	struct inbox *inbox; /* the link's */
	struct map peers;    /* by pid */
	struct map ended;    /* pid -> when we saw that it had */
	struct map armed;    /* tid -> its CPU clock at its last record, or CLOCK_UNKNOWN */
	struct map unarmed;  /* tid -> when to look at it again, or 0 if it is to get a timer */
	struct map missing;  /* tids that the last census did not find */
	uint64_t next_census, next_ending, next_audit;
	uint64_t missed_threads, missed_time; /* of those that ended without a sample */
	unsigned warned;		      /* a bit for each warning that is given once */
	bool said_damaged;
};

#define CLOCK_UNKNOWN UINT64_MAX
/* CPU time of one process that may go unreported before we ask why. */
#define TOLERATED_SHORTFALL (100 * NS_PER_MS)

struct peer *peer_of(struct signal_source *engine, pid_t pid);

/* news.c: act on the record at @index of the inbox. */
void news_decode(struct signal_source *engine, size_t index);

/* sample.c */
void sample_decode(struct signal_source *engine, struct thread *thread, size_t index);
void sample_apply_mappings(struct signal_source *engine, struct process *process,
			   const struct ring_record *record);
void sample_read_mappings(struct process *process);

/* census.c: what no record tells. The dead are listed before a drain, and buried after it. */
void census_list_dead(struct signal_source *engine, bool everyone, pid_list *ret);
void census_bury(struct signal_source *engine, const pid_list *dead);
/* End the threads that are known to have gone before @time, up to which all is decoded. */
void census_end_threads(struct signal_source *engine, uint64_t time);
void census_forget_thread(struct signal_source *engine, pid_t tid);
/* Find threads that have ended unannounced, and ask for timers for those that have none. */
void census_count_threads(struct signal_source *engine);
/* Warn of CPU time that goes by without samples. */
void census_audit(struct signal_source *engine);
