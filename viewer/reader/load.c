#include "config.h"

#include "viewer/reader/load.h"

#include <dirent.h>
#include <sys/stat.h>

#include "collector/base/clock.h"
#include "collector/base/file.h"
#include "collector/base/text.h"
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
		vector_push(&founder->problems,
			    experiment_keep(founder, xasprintf("a descendant is left out: %s",
							       err->message)));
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

static struct error *load_group(experiment_list *list, const char *path)
{
	AUTO_DEINIT(group_deinit) member_list members = { 0 };
	struct error *err = group_read(path, &members);

	if (err)
		return err;
	vector_for_each (member, &members)
		if ((err = load_family(list, member->path)))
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
						   : load_family(list, path);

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
	return *ret ? NULL
		    : error_new("no experiment (*.er) in the current directory: name one, or "
				"record one with 'dwell collect PROGRAM'");
}
