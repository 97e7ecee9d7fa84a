#include "config.h"

#include "viewer/reader/epochs.h"

#include <dirent.h>
#include <sys/stat.h>

#include "collector/base/file.h"
#include "collector/base/text.h"
#include "collector/format/chunk.h"

#define DIGITS "0123456789"
#define LATEST "latest"

enum {
	MINUTE_DIGITS = sizeof("YYYYMMDDHHMM") - 1,
	YEAR_DIGITS = 4,
};

/* Indexes from `first` up to `end`. If there are none, both are where they would be. */
struct span {
	size_t first, end;
};

static int compare_names(const void *left, const void *right)
{
	const char *a = *(char *const *)left, *b = *(char *const *)right;

	return strncmp(a, b, MINUTE_DIGITS) ?: strverscmp(a + MINUTE_DIGITS, b + MINUTE_DIGITS);
}

/* Without their suffix. */
static struct error *list_names(const char *folder, epoch_list *names)
{
	DIR *entries = opendir(folder);

	if (!entries)
		return error_from_errno(errno, "cannot open the database %s", folder);
	for (const struct dirent *entry; (entry = readdir(entries));) {
		const char *name = entry->d_name;

		if (strspn(name, DIGITS) >= MINUTE_DIGITS &&
		    text_ends_with(name, EXPERIMENT_SUFFIX))
			vector_push(names,
				    xstrndup(name, strlen(name) - strlen(EXPERIMENT_SUFFIX)));
	}
	closedir(entries);
	vector_sort(names, compare_names);
	return NULL;
}

static bool is_folder(const char *path)
{
	struct stat status;

	return !stat(path, &status) && S_ISDIR(status.st_mode);
}

/* A file that has such a name itself is no choice of epochs. */
static const char *choice_in(const char *name)
{
	const char *at = strrchr(path_base(name), '@');

	return at && at > name && access(name, F_OK) ? at + 1 : NULL;
}

static char *folder_in(const char *name)
{
	const char *choice = choice_in(name);

	return choice ? xstrndup(name, (size_t)(choice - 1 - name)) : xstrdup(name);
}

bool epochs_are_named(const char *name)
{
	AUTO_FREE char *folder = folder_in(name);
	AUTO_DEINIT(epochs_deinit) epoch_list names = { 0 };

	if (!is_folder(folder) || choice_in(name))
		return is_folder(folder);
	error_destroy(list_names(folder, &names));
	return names.count;
}

static struct error *find_latest(const epoch_list *names, const char *word, struct span *ret)
{
	const char *rest = word + strlen(LATEST);
	uint64_t back = 0;

	if (*rest && (*rest != '-' || !text_to_unsigned(rest + 1, UINT64_MAX, &back)))
		return error_new("'%s' is not an epoch: give " EPOCH_CHOICES, word);
	/* A range may reach further back than the database. */
	ret->end = names->count - MIN(back, names->count);
	ret->first = ret->end - (ret->end > 0);
	return NULL;
}

/* A whole name is one epoch. The start of one is all that began in that year, day or hour. */
static struct error *find(const epoch_list *names, const char *word, struct span *ret)
{
	const size_t length =
		strlen(word) -
		(text_ends_with(word, EXPERIMENT_SUFFIX) ? strlen(EXPERIMENT_SUFFIX) : 0);

	*ret = (struct span){ 0, names->count };
	if (!*word || text_equal(word, "all"))
		return NULL;
	if (text_starts_with(word, LATEST))
		return find_latest(names, word, ret);
	if (strspn(word, DIGITS) < YEAR_DIGITS)
		return error_new("'%s' is not an epoch: give " EPOCH_CHOICES, word);

	ret->end = 0;
	for (size_t i = 0; i < names->count; i++) {
		const int order = strncmp(names->items[i], word, length);

		if (!order && !names->items[i][length]) {
			*ret = (struct span){ i, i + 1 };
			break;
		}
		ret->first += order < 0;
		ret->end += order <= 0;
	}
	return NULL;
}

static struct error *mark(const epoch_list *names, char *term, bool *is_chosen)
{
	AUTO_FREE char *whole = xstrdup(term);
	char *dots = strstr(term, "..");
	struct span from, to;

	if (!*term)
		return error_new("an epoch is missing: give " EPOCH_CHOICES);
	if (dots)
		*dots = '\0';

	struct error *err = find(names, term, &from);
	if (err || (err = find(names, dots ? dots + 2 : term, &to)))
		return err;
	if (from.first >= to.end)
		return error_new("no epoch fits '%s': there are %zu, from %s to %s", whole,
				 names->count, names->items[0], vector_last(names));
	for (size_t i = from.first; i < to.end; i++)
		is_chosen[i] = true;
	return NULL;
}

struct error *epochs_choose(const char *name, epoch_list *paths)
{
	AUTO_FREE char *folder = folder_in(name);
	AUTO_FREE char *choice = xstrdup(choice_in(name) ?: "all");
	AUTO_DEINIT(epochs_deinit) epoch_list names = { 0 };
	struct error *err = list_names(folder, &names);

	if (err || !names.count)
		return err ?: error_new("%s is not a database: it has no epochs", folder);

	AUTO_FREE bool *is_chosen = xcalloc(names.count, sizeof(*is_chosen));
	for (char *rest = choice; rest;)
		if ((err = mark(&names, strsep(&rest, ","), is_chosen)))
			return error_wrap(err, "%s", folder);
	for (size_t i = 0; i < names.count; i++)
		if (is_chosen[i])
			vector_push(paths, xasprintf("%s%s%s" EXPERIMENT_SUFFIX, folder,
						     text_ends_with(folder, "/") ? "" : "/",
						     names.items[i]));
	return NULL;
}

void epochs_deinit(epoch_list *list)
{
	vector_for_each (path, list)
		free(*path);
	vector_deinit(list);
}
