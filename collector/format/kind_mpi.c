#include "config.h"

#include "collector/format/kind_mpi.h"

static const char *const function_names[] = {
#define X(name) "MPI_" #name,
	MPI_FUNCTIONS(X)
#undef X
		NULL,
};

static const char *const way_names[] = {
	[MESSAGE_SENT] = "sent", [MESSAGE_RECEIVED] = "received", NULL
};

static const struct field_spec call_fields[MPI_FIELD_COUNT] = {
	[MPI_FIELD_FUNCTION] = { "MPICALL", "MPI function", UNIT_NUMBER, 0, function_names },
	[MPI_FIELD_DURATION] = { "EVT_TIME", "Duration", UNIT_NANOSECONDS, FIELD_SUMMED, NULL },
	[MPI_FIELD_MEETING] = { "MPIMEETING",
				"Number of a call that all ranks are in at once, or 0", UNIT_NUMBER,
				0, NULL },
};

static const struct metric_spec call_metrics[] = {
	{ "mpitime", "MPI Time", MPI_FIELD_DURATION, METRIC_SHOW_INCLUSIVE, 0 },
	{ "mpicalls", "MPI Calls", METRIC_COUNTS_EVENTS, 0, 0 },
};

const struct kind_spec mpi_kind = {
	.name = "mpi",
	.title = "MPI calls",
	.fields = call_fields,
	.field_count = MPI_FIELD_COUNT,
	.metrics = call_metrics,
	.metric_count = sizeof(call_metrics) / sizeof(call_metrics[0]),
};

static const struct field_spec message_fields[MESSAGE_FIELD_COUNT] = {
	[MESSAGE_FIELD_FUNCTION] = { "MPICALL", "MPI function", UNIT_NUMBER, 0, function_names },
	[MESSAGE_FIELD_WAY] = { "MPIWAY", "Sent or received", UNIT_NUMBER, FIELD_CLASS, way_names },
	[MESSAGE_FIELD_BYTES] = { "MPIBYTES", "Size of the message", UNIT_BYTES, FIELD_SUMMED,
				  NULL },
	[MESSAGE_FIELD_PEER] = { "MPIPEER", "The other rank, or -1", UNIT_NUMBER, 0, NULL },
	[MESSAGE_FIELD_TAG] = { "MPITAG", "Its tag, or -1", UNIT_NUMBER, 0, NULL },
};

static const struct metric_spec message_metrics[] = {
	{ "mpisend", "MPI Sends", METRIC_COUNTS_EVENTS, 0, 1 << MESSAGE_SENT },
	{ "mpibytessent", "MPI Bytes Sent", MESSAGE_FIELD_BYTES, METRIC_SHOW_INCLUSIVE,
	  1 << MESSAGE_SENT },
	{ "mpireceive", "MPI Receives", METRIC_COUNTS_EVENTS, 0, 1 << MESSAGE_RECEIVED },
	{ "mpibytesrcvd", "MPI Bytes Received", MESSAGE_FIELD_BYTES, METRIC_SHOW_INCLUSIVE,
	  1 << MESSAGE_RECEIVED },
};

const struct kind_spec mpi_message_kind = {
	.name = "mpi_message",
	.title = "MPI messages",
	.fields = message_fields,
	.field_count = MESSAGE_FIELD_COUNT,
	.metrics = message_metrics,
	.metric_count = sizeof(message_metrics) / sizeof(message_metrics[0]),
};
