#include "config.h"

#include "viewer/analysis/ranks.h"

#include "collector/base/text.h"
#include "collector/format/kind_mpi.h"
#include "viewer/reader/events.h"

/* By the wall clock of its host. */
struct meeting {
	int64_t entered, left;
};

/* No rank leaves a meeting before every other has entered, which bounds how far two clocks differ.
 */
struct survey {
	const struct experiment *experiment;
	VECTOR(struct meeting) reference;
	struct map indexes; /* in that, from 1, by the meeting's number */
	bool is_reference, has_bounds;
	int64_t least, most; /* to add to this host's clock */
};

static int64_t number_of(const struct experiment *experiment, const char *setting)
{
	uint64_t number;

	return text_to_unsigned(experiment_setting(experiment, setting) ?: "", MPI_MOST_RANKS,
				&number)
		       ? (int64_t)number
		       : NO_RANK;
}

static int64_t difference(int64_t a, int64_t b)
{
	return (int64_t)((uint64_t)a - (uint64_t)b);
}

static void take_meeting(struct survey *survey, uint64_t number, struct meeting meeting)
{
	if (survey->is_reference) {
		vector_push(&survey->reference, meeting);
		map_insert(&survey->indexes, number)->value = survey->reference.count;
		return;
	}

	const struct map_entry *known = map_find(&survey->indexes, number);
	if (!known)
		return;

	const struct meeting *there = &survey->reference.items[known->value - 1];
	const int64_t least = difference(there->entered, meeting.left),
		      most = difference(there->left, meeting.entered);
	survey->least = survey->has_bounds ? MAX(survey->least, least) : least;
	survey->most = survey->has_bounds ? MIN(survey->most, most) : most;
	survey->has_bounds = true;
}

static void take_batch(void *context, const struct event_batch *batch)
{
	struct survey *survey = context;

	for (size_t row = 0; row < batch->rows; row++) {
		const uint64_t number = (uint32_t)batch->fields[MPI_FIELD_MEETING][row];
		const uint64_t left = survey->experiment->run.epoch + batch->times[row];

		if (number)
			take_meeting(
				survey, number,
				(struct meeting){
					(int64_t)(left - batch->fields[MPI_FIELD_DURATION][row]),
					(int64_t)left });
	}
}

static struct error *read_meetings(struct survey *survey, struct experiment *experiment)
{
	const struct event_request request = { EVENTS_EACH, NEEDS_TIMES | NEEDS_FIELDS,
					       .only = experiment_kind_like(experiment,
									    &mpi_kind) };

	survey->experiment = experiment;
	survey->has_bounds = false;
	return events_read_some(experiment, &request, take_batch, survey);
}

/* Clocks that the calls do not contradict are left alone. */
static void correct_clock(struct experiment *experiment, const struct survey *survey)
{
	experiment->clock =
		(struct host_clock){ .is_foreign = true, .is_checked = survey->has_bounds };
	if (!survey->has_bounds)
		return;
	if (survey->least > 0 || survey->most < 0)
		experiment->clock.correction = survey->least / 2 + survey->most / 2;
	experiment->clock.margin =
		(uint64_t)MAX(difference(experiment->clock.correction, survey->least),
			      difference(survey->most, experiment->clock.correction));
	if (survey->least > survey->most)
		experiment->clock.margin = (uint64_t)difference(survey->least, survey->most);
}

static uint64_t host_key(const struct experiment *experiment)
{
	return hash_bytes(experiment->run.host, strlen(experiment->run.host));
}

/* One traced rank speaks for each host, and the first for the job. */
static struct error *compare_clocks(const experiment_list *job)
{
	AUTO_DEINIT(map_deinit) struct map speakers = { 0 };
	struct experiment *reference = NULL;
	struct survey survey = { .is_reference = true };
	struct error *err = NULL;

	vector_for_each (member, job) {
		if (!experiment_kind_like(*member, &mpi_kind) ||
		    map_get(&speakers, host_key(*member)))
			continue;
		map_insert(&speakers, host_key(*member))->pointer = *member;
		reference = reference ?: *member;
	}
	if (speakers.count > 1)
		err = read_meetings(&survey, reference);
	survey.is_reference = false;
	map_for_each (entry, &speakers)
		if (entry->pointer != reference && !err &&
		    !(err = read_meetings(&survey, entry->pointer)))
			correct_clock(entry->pointer, &survey);
	vector_for_each (member, job) {
		const struct experiment *speaker = map_get(&speakers, host_key(*member));

		(*member)->clock =
			speaker ? speaker->clock
				: (struct host_clock){
					  .is_foreign = host_key(*member) !=
							host_key(reference ?: job->items[0])
				  };
	}
	vector_deinit(&survey.reference);
	map_deinit(&survey.indexes);
	return err;
}

static uint64_t corrected_epoch(const struct experiment *experiment)
{
	return experiment->run.epoch + (uint64_t)experiment->clock.correction;
}

static struct error *align(const experiment_list *job)
{
	struct error *err = compare_clocks(job);
	uint64_t earliest = UINT64_MAX;

	vector_for_each (member, job)
		earliest = MIN(earliest, corrected_epoch(*member));
	vector_for_each (member, job)
		experiment_shift(*member, corrected_epoch(*member) - earliest);
	return err;
}

struct error *ranks_join(const experiment_list *experiments)
{
	AUTO_DEINIT(map_deinit) struct map jobs = { 0 };
	const struct experiment *founder = NULL;
	struct error *err = NULL;

	vector_for_each (item, experiments) {
		struct experiment *experiment = *item;

		if (!founder || !experiment->is_descendant || !*experiment->run.lineage)
			founder = experiment;
		experiment->rank = number_of(experiment, MPI_RANK_SETTING);
		if (experiment->rank == NO_RANK)
			experiment->rank = founder->rank;

		const char *name = experiment_setting(founder, MPI_JOB_SETTING);
		if (!name || !experiment->run.epoch)
			continue;

		/* Some launchers give all jobs one name, so each group or founder is a job of its
		 * own. */
		const bool is_loose =
			founder->rank != NO_RANK && text_equal(founder->named_as, founder->path);
		const uint64_t key[] = { hash_bytes(name, strlen(name)),
					 is_loose ? 0 : founder->argument + 1 };
		struct map_entry *job = map_insert(&jobs, hash_bytes(key, sizeof(key)));
		job->pointer = job->pointer ?: NEW(experiment_list);
		vector_push((experiment_list *)job->pointer, experiment);
	}
	map_for_each (entry, &jobs) {
		experiment_list *job = entry->pointer;

		err = err ?: align(job);
		vector_deinit(job);
		free(job);
	}
	return err;
}

bool session_has_ranks(const struct session *session)
{
	vector_for_each (experiment, &session->experiments)
		if ((*experiment)->rank != NO_RANK)
			return true;
	return false;
}

size_t ranks_count(const struct session *session, size_t *ret_loaded)
{
	AUTO_DEINIT(map_deinit) struct map loaded = { 0 };
	int64_t size = 0;

	vector_for_each (experiment, &session->experiments) {
		if ((*experiment)->rank == NO_RANK)
			continue;
		map_insert(&loaded, (uint64_t)(*experiment)->rank);
		size = MAX(size, (*experiment)->rank + 1);
		size = MAX(size, number_of(*experiment, MPI_SIZE_SETTING));
	}
	*ret_loaded = loaded.count;
	return (size_t)size;
}
