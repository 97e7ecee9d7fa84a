/* A data race as a detector reports it, and its events. */
#pragma once

#include "collector/format/kind_race.h"
#include "collector/writer/writer.h"

struct race_frame {
	char *object;	  /* a path or a file name; NULL if it is not known */
	uint64_t address; /* of the instruction, or of the last byte of a call */
	bool is_call;
};

struct race_stack {
	bool is_known, is_truncated;
	enum race_type type;
	uint64_t size;
	uint64_t thread;		  /* in the detector's terms: see there */
	VECTOR(struct race_frame) frames; /* innermost first */
};

/* All zeroes is an empty one. */
struct race_report {
	struct race_stack parts[RACE_PART_COUNT];
	uint64_t address;
	bool is_static;	 /* the address is in a load object's variables */
	char *object;	 /* that one, where the detector names it */
	uint64_t offset; /* and the address in it */
	char *place;	 /* words for what lies there, or NULL */
};

typedef void race_receiver(void *context, const struct race_report *report);

/* For a frame that is the detector's own. */
#define RACE_NO_FRAME UINT32_MAX

/* How the terms of one detector become those of an experiment. */
struct race_names {
	/* The id of the object, ARTIFICIAL_OBJECT or RACE_NO_FRAME; and @address in that. */
	uint32_t (*code)(void *context, const char *object, uint64_t *address);
	uint32_t (*data)(void *context, const struct race_report *report, uint64_t *ret_offset);
	uint32_t (*thread)(void *context, uint64_t thread);
	void *context;
};

void race_report_deinit(struct race_report *report);
/* Words for the address @offset bytes into a heap block of @size bytes. */
void race_report_place_in_block(struct race_report *report, uint64_t offset, uint64_t size);
/* @id is the report's number in the experiment. */
void race_report_store(const struct race_report *report, const struct race_names *names,
		       struct writer *writer, uint64_t id, uint64_t time);
