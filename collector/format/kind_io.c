#include "config.h"

#include "collector/format/kind_io.h"

#define OF(type) (UINT64_C(1) << (type))
#define OTHERS (OF(IO_OPEN) | OF(IO_CLOSE) | OF(IO_OTHER))
#define ERRORS ((OF(IO_READ) | OF(IO_WRITE) | OTHERS) << IO_FAILED)

static const char *const type_names[] = {
	"read",	       "write",	     "open",	    "close",	   "other", "read_error",
	"write_error", "open_error", "close_error", "other_error", NULL,
};

static const struct field_spec fields[IO_FIELD_COUNT] = {
	[IO_FIELD_TYPE] = { "IOTYPE", "Kind of call", UNIT_NUMBER, FIELD_CLASS, type_names },
	[IO_FIELD_DURATION] = { "EVT_TIME", "Duration", UNIT_NANOSECONDS, FIELD_SUMMED, NULL },
	[IO_FIELD_BYTES] = { "IONBYTE", "Bytes read or written", UNIT_BYTES, FIELD_SUMMED, NULL },
	[IO_FIELD_DESCRIPTOR] = { "IOFD", "File descriptor, or -1", UNIT_NUMBER, FIELD_DELTA,
				  NULL },
	[IO_FIELD_FILE] = { "IOFILE", "File, pipe or socket", UNIT_NUMBER, FIELD_DELTA, NULL },
	[IO_FIELD_ERROR] = { "IOERRNO", "errno of a call that failed", UNIT_NUMBER, 0, NULL },
};

static const struct metric_spec metrics[] = {
	{ "ioreadtime", "Read Time", IO_FIELD_DURATION, METRIC_SHOW_INCLUSIVE, OF(IO_READ) },
	{ "ioreadbytes", "Read Bytes", IO_FIELD_BYTES, 0, OF(IO_READ) },
	{ "ioreadcnt", "Read Count", METRIC_COUNTS_EVENTS, 0, OF(IO_READ) },
	{ "iowritetime", "Write Time", IO_FIELD_DURATION, METRIC_SHOW_INCLUSIVE, OF(IO_WRITE) },
	{ "iowritebytes", "Write Bytes", IO_FIELD_BYTES, 0, OF(IO_WRITE) },
	{ "iowritecnt", "Write Count", METRIC_COUNTS_EVENTS, 0, OF(IO_WRITE) },
	{ "ioothertime", "Other I/O Time", IO_FIELD_DURATION, METRIC_SHOW_INCLUSIVE, OTHERS },
	{ "ioothercnt", "Other I/O Count", METRIC_COUNTS_EVENTS, 0, OTHERS },
	{ "ioerrortime", "I/O Error Time", IO_FIELD_DURATION, METRIC_SHOW_INCLUSIVE, ERRORS },
	{ "ioerrorcnt", "I/O Error Count", METRIC_COUNTS_EVENTS, 0, ERRORS },
};

const struct kind_spec io_kind = {
	.name = "io",
	.title = "I/O tracing",
	.fields = fields,
	.field_count = IO_FIELD_COUNT,
	.metrics = metrics,
	.metric_count = sizeof(metrics) / sizeof(metrics[0]),
};
