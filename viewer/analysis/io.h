/* The I/O calls that the filter leaves, added up by file, by descriptor or by call stack. */
#pragma once

#include "collector/format/kind_io.h"
#include "viewer/analysis/stack_list.h"

enum io_class {
	IO_READS,
	IO_WRITES,
	IO_OTHERS,
	IO_ERRORS,
	IO_CLASS_COUNT,
};

enum io_grouping {
	IO_BY_FILE,	  /* one name is one file, in all experiments */
	IO_BY_DESCRIPTOR, /* of a process, for as long as it stands for one file */
	IO_BY_STACK,
};

struct io_sums {
	uint64_t time, bytes, calls;
	uint64_t longest, smallest, largest; /* call */
};

struct io_entry {
	const char *file; /* or NULL */
	size_t experiment;
	int64_t descriptor;
	node_id node; /* in the report's placer */
	uint64_t time;
	struct io_sums sums[IO_CLASS_COUNT];
};

enum {
	IO_SIZE_CLASSES = 65,
	IO_MAX_ERRNO = 255,
};

struct io_report {
	struct placer *placer;
	VECTOR(struct io_entry) entries; /* most time first */
	struct io_entry total;
	/* Reads, then writes, by the number of bits in their size. */
	uint64_t sizes[IO_OTHERS][IO_SIZE_CLASSES];
	uint64_t errors[IO_MAX_ERRNO + 1];
};

MUST_CHECK struct error *io_report_read(const struct session *session, enum io_grouping grouping,
					struct io_report *ret);
void io_report_deinit(struct io_report *report);
