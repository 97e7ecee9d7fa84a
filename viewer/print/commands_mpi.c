/* The reports of MPI tracing. */
#include "config.h"

#include "viewer/analysis/mpi.h"
#include "viewer/print/commands.h"
#include "viewer/views/mpi.h"

static struct error *run_report(struct printer *printer, const struct call *call)
{
	if (!mpi_is_traced(printer->model->session))
		return command_say_absent(printer, "MPI tracing");
	return printer_view(printer, call->command->view,
			    &(struct view_request){ .limit = printer->limit });
}

#define REPORT(name, summary, report) \
	{ \
		name, "", summary, .view = &(report), .run = run_report \
	}

static const struct command commands[] = {
	REPORT("mpi_functions", "a chart of time by MPI function, and then by rank",
	       mpi_functions_view),
	REPORT("mpi_function_bytes", "the same for bytes", mpi_function_bytes_view),
	REPORT("mpi_ranks", "a chart of MPI time by rank, and then by function", mpi_ranks_view),
	REPORT("mpi_rank_bytes", "the same for bytes", mpi_rank_bytes_view),
	REPORT("mpi_matrix", "the bytes that each rank sent to each other", mpi_matrix_view),
	REPORT("mpi_message_matrix", "the same for messages", mpi_message_matrix_view),
	REPORT("mpi_pairs", "both, as a list", mpi_pairs_view),
};

const struct command_topic mpi_topic = COMMAND_TOPIC("MPI", commands);
