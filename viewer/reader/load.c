#include "config.h"

#include "viewer/reader/load.h"

#include <dirent.h>
#include <fcntl.h>
#include <sys/stat.h>

#include "collector/base/clock.h"
#include "collector/base/file.h"
#include "collector/base/text.h"
#include "collector/format/kind_mpi.h"
#include "viewer/reader/epochs.h"
#include "viewer/reader/group.h"

static int is_experiment_name(const struct dirent *entry)
{
	return text_ends_with(entry->d_name, EXPERIMENT_SUFFIX);
}

static int is_descendant_name(const struct dirent *entry)
{
	return entry->d_name[0] == '_' && is_experiment_name(entry);
}

static int is_rank_name(const struct dirent *entry)
{
	return text_starts_with(entry->d_name, MPI_RANK_PREFIX) && is_experiment_name(entry);
}

/* Destroys @err, which may be NULL. */
static void note_left_out(struct experiment *experiment, const char *what, struct error *err)
{
	if (err)
		vector_push(&experiment->problems,
			    experiment_keep(experiment,
					    xasprintf("%s is left out: %s", what, err->message)));
	error_destroy(err);
}

static void load_descendant(experiment_list *list, struct experiment *founder, const char *name)
{
	AUTO_FREE char *path = path_join(founder->path, name);
	struct experiment *descendant;
	AUTO(error_destroy) struct error *err = experiment_open(path, &descendant);

	if (!err) {
		descendant->is_descendant = true;
		vector_push(list, descendant);
	} else if (founder->state == EXPERIMENT_COMPLETE) {
		experiment_damage(founder, "a descendant is left out: %s", err->message);
	} else {
		/* It may have been in the making when recording stopped, or be so now. */
		note_left_out(founder, "a descendant", TAKE(err));
	}
}

static struct error *load_family(experiment_list *list, const char *path)
{
	struct experiment *founder;
	AUTO_FREE struct dirent **entries = NULL;
	struct error *err = experiment_open(path, &founder);

	if (err)
		return err;
	vector_push(list, founder);
	if (founder->folded_values)
		return NULL;
	const int count = scandir(path, &entries, is_descendant_name, versionsort);
	if (count < 0)
		return error_from_errno(errno, "cannot list %s", path);
	for (int i = 0; i < count; i++) {
		load_descendant(list, founder, entries[i]->d_name);
		free(entries[i]);
	}
	return NULL;
}

/* With the ranks in it, each of which is the founder of a family. */
static struct error *load_job(experiment_list *list, const char *path)
{
	const size_t first = list->count;
	AUTO_FREE struct dirent **entries = NULL;
	struct error *err = load_family(list, path);

	if (err || !experiment_setting(list->items[first], MPI_JOB_SETTING))
		return err;

	const int count = scandir(path, &entries, is_rank_name, versionsort);
	for (int i = 0; i < count; i++) {
		AUTO_FREE char *rank = path_join(path, entries[i]->d_name);

		note_left_out(list->items[first], "a rank", load_family(list, rank));
		free(entries[i]);
	}
	for (size_t i = first + 1; i < list->count; i++)
		list->items[i]->is_descendant = true;
	return NULL;
}

static bool is_group_of_job(const char *path)
{
	static const char head[] = GROUP_FIRST_LINE "\n" MPI_GROUP_MARK;
	char found[sizeof(head)] = "";
	AUTO_CLOSE int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);

	return read(fd, found, sizeof(found) - 1) > 0 && text_equal(found, head);
}

/* A job's group is written before its ranks start, and some may never do. */
static struct error *load_ranks(experiment_list *list, const member_list *members)
{
	const size_t first = list->count;
	struct error *failure = NULL;
	size_t missing = 0;

	vector_for_each (member, members) {
		AUTO(error_destroy) struct error *err = load_family(list, member->path);

		missing += err != NULL;
		failure = failure ?: TAKE(err);
	}
	if (list->count == first)
		return failure;
	note_left_out(list->items[first], "a rank",
		      missing > 1 ? error_wrap(failure, "the first of %zu", missing) : failure);
	return NULL;
}

static struct error *load_group(experiment_list *list, const char *path)
{
	AUTO_DEINIT(group_deinit) member_list members = { 0 };
	struct error *err = group_read(path, &members);

	if (err)
		return err;
	if (members.count && is_group_of_job(path))
		return load_ranks(list, &members);
	vector_for_each (member, &members)
		if ((err = load_job(list, member->path)))
			return error_wrap(err, "%s, line %zu", path, member->line);
	return members.count ? NULL : error_new("group %s has no experiments", path);
}

/* The daemon may be making an epoch or removing one, which must not keep the others from view. */
static struct error *load_epochs(experiment_list *list, const char *name)
{
	AUTO_DEINIT(epochs_deinit) epoch_list paths = { 0 }, failures = { 0 };
	const size_t first = list->count;
	struct error *err = epochs_choose(name, &paths);

	if (err)
		return err;
	vector_for_each (path, &paths) {
		AUTO(error_destroy) struct error *failure = load_family(list, *path);

		if (failure)
			vector_push(&failures, xstrdup(failure->message));
	}
	if (list->count == first)
		return error_new("%s", failures.count ? failures.items[0] : "there are no epochs");

	struct experiment *oldest = list->items[first];
	vector_for_each (failure, &failures)
		vector_push(
			&oldest->problems,
			experiment_keep(oldest, xasprintf("an epoch is left out: %s", *failure)));
	return NULL;
}

struct error *experiments_load(experiment_list *list, const char *path)
{
	const size_t first = list->count, argument = first ? vector_last(list)->argument + 1 : 0;
	struct error *err = epochs_are_named(path) ? load_epochs(list, path)
			    : group_is_at(path)	   ? load_group(list, path)
						   : load_job(list, path);

	for (size_t i = first; i < list->count; i++) {
		list->items[i]->argument = argument;
		list->items[i]->named_as = experiment_keep(list->items[i], xstrdup(path));
	}
	return err;
}

void experiments_deinit(experiment_list *list)
{
	vector_for_each (experiment, list)
		experiment_destroy(*experiment);
	vector_deinit(list);
}

/* STEM.RANK.er stands for its whole job. */
static void widen_to_job(char **name)
{
	AUTO_FREE char *stem = xstrndup(*name, strlen(*name) - strlen(EXPERIMENT_SUFFIX));
	AUTO_DEINIT(group_deinit) member_list members = { 0 };
	char *dot = strrchr(stem, '.');

	if (!dot)
		return;
	*dot = '\0';

	AUTO_FREE char *group = xasprintf("%s" GROUP_SUFFIX, stem);
	if (is_group_of_job(group))
		error_destroy(group_read(group, &members));
	vector_for_each (member, &members)
		if (text_equal(path_base(member->path), *name))
			string_replace(name, group);
}

struct error *experiments_find_newest(char **ret)
{
	AUTO_FREE struct dirent **entries = NULL;
	const int count = scandir(".", &entries, is_experiment_name, versionsort);
	uint64_t newest = 0;

	if (count < 0)
		return error_from_errno(errno, "cannot list the current directory");
	*ret = NULL;
	for (int i = 0; i < count; i++) {
		AUTO_FREE struct dirent *entry = entries[i];
		AUTO_FREE char *data = path_join(entry->d_name, EXPERIMENT_DATA);
		struct stat status;

		if (stat(data, &status) && stat(entry->d_name, &status))
			continue;
		const uint64_t time =
			status.st_mtim.tv_sec * NS_PER_SECOND + status.st_mtim.tv_nsec;
		if (time >= newest) {
			newest = time;
			string_replace(ret, entry->d_name);
		}
	}
	if (*ret)
		widen_to_job(ret);
	return *ret ? NULL
		    : error_new("no experiment (*.er) in the current directory: name one, or "
				"record one with 'dwell collect PROGRAM'");
}
