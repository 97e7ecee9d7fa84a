/* Events with a data address: those of any kind that has the field VADDR. */
#pragma once

#include "collector/format/kind_data.h"
#include "viewer/analysis/session.h"
#include "viewer/reader/events.h"

struct data_event {
	uint64_t experiment, time, stack;
	uint64_t address, physical; /* 0 where unknown */
	uint64_t status;	    /* enum access_status, or DATA_NOT_RECORDED */
	uint64_t base, offset;	    /* as in `access_kind` */
	const char *segment;	    /* as a page fault tells it, or NULL */
};

#define DATA_NOT_RECORDED ACCESS_STATUS_COUNT

/* Which fields of a batch hold those; -1 for one that it lacks. */
struct data_fields {
	int address, physical, segment;
	bool is_access;
};

bool kind_has_addresses(const struct kind *kind);
bool session_has_addresses(const struct session *session);
/* Whether the metric at @index comes from such events. */
bool metric_has_addresses(const struct session *session, size_t index);

struct data_fields data_fields_of(const struct kind *kind);
/* @batch has every column. */
struct data_event data_event_at(const struct data_fields *fields, const struct event_batch *batch,
				size_t experiment, size_t row);
