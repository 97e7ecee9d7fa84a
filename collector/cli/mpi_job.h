/* `dwell collect` as one rank of an MPI job, and with -M as the parent of the job's launcher. */
#pragma once

#include "collector/cli/collect_options.h"

/* The hidden option by which -M tells each rank its job and, after a colon, the founder. */
#define MPI_FOUNDER_OPTION "mpi-founder"

/* If we are a rank, give the experiment that rank's name. All ranks agree without talking. */
MUST_CHECK struct error *mpi_job_name_rank(struct collect_options *options);
/* For -M. @path is the launcher. Returns the exit status. */
int mpi_job_launch(struct collect_options *options, const char *path, int message_fd);
