/*
 * Writes page faults, and keeps their number in line with the kernel's own count. Faults that the
 * kernel counted and no sample told of are written as <Unattributed>.
 */
#pragma once

#include "collector/sources/memory/segments.h"

struct fault_book {
	struct collection *collection;
	struct map accounts; /* by pid */
	struct segment_names names;
	/* Over all processes, also those that are not recorded. */
	uint64_t booked[FAULT_TYPE_COUNT];
	uint64_t unattributed;
	/* The target and the children that it has reaped, at the start, if nothing is left out. */
	bool covers_family;
	uint64_t family_base[FAULT_TYPE_COUNT];
};

struct fault {
	struct event event; /* without fields */
	enum fault_type type;
	uint64_t address;
	struct map_segment segment; /* zeroes if it is not known */
};

void fault_book_init(struct fault_book *book, struct collection *collection);
void fault_book_deinit(struct fault_book *book);

void fault_book_mapped(struct fault_book *book, struct process *process, const char *path,
		       struct map_segment segment);
struct map_segment fault_book_segment(struct fault_book *book, struct process *process,
				      uint64_t address);
/* Count a fault as seen, whether or not it is going to be written. */
void fault_book_count(struct fault_book *book, struct process *process, enum fault_type type);
void fault_book_write(struct fault_book *book, struct process *process, const struct fault *fault);

/* Read the kernel's counts. Book every sample until now, and then settle. */
void fault_book_read(struct fault_book *book);
void fault_book_settle(struct fault_book *book);
/* Count from now on, after a time when faults were not wanted. */
void fault_book_restart(struct fault_book *book);
/* @process's last thread ends. With @settles, all its samples are booked. */
void fault_book_end(struct fault_book *book, struct process *process, bool settles);
/* At the end: what processes that vanished left unsettled. @lost samples are known of. */
void fault_book_close(struct fault_book *book, uint64_t lost);
