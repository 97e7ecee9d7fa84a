/* Page faults, and looks at the address space. See doc/format.md. */
#pragma once

#include "collector/format/kinds.h"

extern const struct kind_spec fault_kind;

enum fault_field {
	FAULT_FIELD_TYPE,
	FAULT_FIELD_COUNT,   /* 1, unless it stands for faults that were only counted */
	FAULT_FIELD_ADDRESS, /* 0 for those */
	FAULT_FIELD_SEGMENT, /* its values have texts; 0 if it is not known */
	FAULT_FIELD_ACCESS,
	FAULT_FIELD_END,
};

enum fault_type {
	FAULT_MINOR = 0,
	FAULT_MAJOR = 1,
	FAULT_TYPE_COUNT,
};

enum segment_access {
	SEGMENT_READABLE = 1,
	SEGMENT_WRITABLE = 2,
	SEGMENT_EXECUTABLE = 4,
	SEGMENT_SHARED = 8,
};

/* One segment at one look. All events of a look have the same time. */
extern const struct kind_spec segment_kind;

enum segment_field {
	SEGMENT_FIELD_POINT,
	SEGMENT_FIELD_NAME, /* its values have texts */
	SEGMENT_FIELD_ACCESS,
	SEGMENT_FIELD_START,
	SEGMENT_FIELD_SIZE,
	SEGMENT_FIELD_RESIDENT,
	SEGMENT_FIELD_REFERENCED,
	SEGMENT_FIELD_MODIFIED,
	SEGMENT_FIELD_SWAPPED,
	SEGMENT_FIELD_SCANNED, /* this many bytes from its start are told by page runs */
	SEGMENT_FIELD_FLAGS,
	SEGMENT_FIELD_END,
};

enum segment_flag {
	SEGMENT_LOOKED_EARLY = 1,  /* while the sample was still under way */
	SEGMENT_SINCE_CLEARED = 2, /* referenced and modified count from the last clearing */
	SEGMENT_MODIFIED_UNKNOWN = 4,
	SEGMENT_RUNS_TELL_MODIFIED = 8,
};

/* A stretch of a segment that has resident or swapped pages, at the time of its look. */
extern const struct kind_spec page_run_kind;

enum page_run_field {
	RUN_FIELD_START,
	RUN_FIELD_SIZE,
	RUN_FIELD_RESIDENT,
	RUN_FIELD_MODIFIED,
	RUN_FIELD_SWAPPED,
	RUN_FIELD_END,
};
