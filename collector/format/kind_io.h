/* Calls that read, write or otherwise work on a file descriptor. See doc/format.md. */
#pragma once

#include "collector/format/kinds.h"

extern const struct kind_spec io_kind;

enum io_field {
	IO_FIELD_TYPE,
	IO_FIELD_DURATION,
	IO_FIELD_BYTES,
	IO_FIELD_DESCRIPTOR, /* -1 for none */
	IO_FIELD_FILE,	     /* its values have texts */
	IO_FIELD_ERROR,
	IO_FIELD_COUNT,
};

/* Studio's numbers. */
enum io_type {
	IO_READ = 0,
	IO_WRITE = 1,
	IO_OPEN = 2,
	IO_CLOSE = 3,
	IO_OTHER = 4,
	IO_FAILED = 5, /* is added to one of those */
};
