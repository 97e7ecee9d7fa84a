#include "config.h"

#include "collector/sources/rank.h"

#include <inttypes.h>
#include <stdio.h>

#include "collector/base/cleanup.h"
#include "collector/base/map.h"
#include "collector/base/text.h"
#include "collector/format/kind_mpi.h"
#include "collector/sources/procfs.h"

/* The innermost launcher comes first: mpirun may itself run under srun. */
static const struct {
	const char *rank, *size;
} launchers[] = {
	{ "OMPI_COMM_WORLD_RANK=", "OMPI_COMM_WORLD_SIZE=" },
	{ "MV2_COMM_WORLD_RANK=", "MV2_COMM_WORLD_SIZE=" },
	{ "PMI_RANK=", "PMI_SIZE=" },
	{ "SLURM_PROCID=", "SLURM_STEP_NUM_TASKS=" },
	{ "SLURM_PROCID=", "SLURM_NTASKS=" },
};

static const char *const job_names[] = { "PMIX_NAMESPACE=",
					 "OMPI_MCA_orte_precondition_transports=", "PMI_JOBID=",
					 "SLURM_JOB_ID=", "SLURM_STEP_ID=" };

/* "" if it is not set. */
static const char *value_of(struct buffer *environment, const char *prefix)
{
	const char *start = buffer_string(environment);

	for (const char *at = start; at < start + environment->size; at += strlen(at) + 1)
		if (text_starts_with(at, prefix))
			return at + strlen(prefix);
	return "";
}

bool job_place_read(pid_t pid, struct job_place *ret)
{
	AUTO_DEINIT(buffer_deinit) struct buffer environment = { 0 }, names = { 0 };
	size_t i = 0;

	procfs_read(pid, 0, "environ", &environment);
	while (i < ARRAY_SIZE(launchers) &&
	       !(text_to_unsigned(value_of(&environment, launchers[i].rank), MPI_MOST_RANKS,
				  &ret->rank) &&
		 text_to_unsigned(value_of(&environment, launchers[i].size), MPI_MOST_RANKS,
				  &ret->size)))
		i++;
	if (i == ARRAY_SIZE(launchers) || ret->size < 2 || ret->rank >= ret->size)
		return false;
	/* The script of a batch job has a rank too, but is no step. */
	if (text_starts_with(launchers[i].rank, "SLURM") &&
	    *value_of(&environment, "SLURM_SUBMIT_DIR=") &&
	    !*value_of(&environment, "SLURM_STEP_ID="))
		return false;
	buffer_printf(&names, "%" PRIu64, ret->size);
	for (i = 0; i < ARRAY_SIZE(job_names); i++)
		buffer_printf(&names, " %s", value_of(&environment, job_names[i]));
	snprintf(ret->job, sizeof(ret->job), "%016" PRIx64, hash_bytes(names.data, names.size));
	return true;
}
