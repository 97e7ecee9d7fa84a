#include "config.h"

#include "viewer/analysis/filter/labels.h"

#include <ctype.h>
#include <strings.h>
#include <sys/stat.h>

#include "collector/base/file.h"
#include "collector/base/text.h"

void labels_deinit(struct label_list *list)
{
	vector_for_each (label, &list->labels) {
		free(label->name);
		free(label->comment);
		vector_deinit(&label->times);
	}
	vector_deinit(&list->labels);
	map_deinit(&list->indexes);
}

/* The key that @name has, or would get. */
static uint64_t key_of(const struct label_list *list, const char *name)
{
	AUTO_FREE char *lower = xstrdup(name);
	const struct map_entry *entry;

	for (char *c = lower; *c; c++)
		*c = (char)tolower((unsigned char)*c);
	uint64_t key = hash_bytes(lower, strlen(lower));
	while (list->labels.items && (entry = map_find(&list->indexes, key)) &&
	       strcasecmp(list->labels.items[entry->value].name, name) != 0)
		key = hash_next(key);
	return key;
}

struct label *labels_find(const struct label_list *list, const char *name)
{
	const struct map_entry *entry = map_find(&list->indexes, key_of(list, name));

	return entry && list->labels.items ? &list->labels.items[entry->value] : NULL;
}

static struct label *label_named(struct label_list *list, const char *name)
{
	struct label *known = labels_find(list, name);

	if (known)
		return known;
	map_insert(&list->indexes, key_of(list, name))->value = list->labels.count;
	vector_push(&list->labels, (struct label){ .name = xstrdup(name) });
	return &vector_last(&list->labels);
}

bool labels_mark(struct label_list *list, const char *name, bool is_start, int64_t time)
{
	interval_set *times = &label_named(list, name)->times;
	const bool is_open = times->count && vector_last(times).last == INT64_MAX;

	if (is_start == is_open || (is_open && time < vector_last(times).first))
		return false;
	if (is_start)
		vector_push(times, (struct interval){ time, INT64_MAX });
	else if (time == vector_last(times).first)
		times->count--;
	else
		vector_last(times).last = time - 1;
	return true;
}

static void add_comment(struct label *label, const char *text)
{
	AUTO_FREE char *earlier = label->comment;

	label->comment = earlier ? xasprintf("%s; %s", earlier, text) : xstrdup(text);
}

static bool take_line(struct label_list *list, char *line)
{
	const char *name = strsep(&line, " "), *verb = strsep(&line, " ");
	uint64_t time;

	if (!line)
		return !*name && !verb;
	if (text_equal(verb, "comment"))
		add_comment(label_named(list, name), line);
	if (!text_equal(verb, "start") && !text_equal(verb, "stop"))
		return true;
	if (!text_to_unsigned(line, INT64_MAX, &time))
		return false;
	labels_mark(list, name, text_equal(verb, "start"), (int64_t)time);
	return true;
}

struct error *labels_read_file(struct label_list *list, const char *path)
{
	AUTO_FREE char *file = path_join(path, EXPERIMENT_LABELS);
	AUTO_DEINIT(buffer_deinit) struct buffer contents = { 0 };
	struct stat status;

	if (stat(file, &status) || !S_ISREG(status.st_mode))
		return NULL;
	struct error *err = file_read(file, MAX_LABELS_SIZE, &contents);
	char *rest = buffer_string(&contents);
	for (size_t number = 1; !err && rest; number++) {
		char *line = strsep(&rest, "\n");

		line[strcspn(line, "\r")] = '\0';
		if (!take_line(list, line))
			err = error_new("%s:%zu: expected a label, start or stop, and a time in ns",
					file, number);
	}
	return err;
}

static void add_points(struct label_list *list, const struct experiment *experiment)
{
	const struct point *points = experiment->points.items;

	for (size_t i = 1; i < experiment->points.count; i++) {
		if (!*points[i].label)
			continue;
		interval_set *times = &label_named(list, points[i].label)->times;
		if (points[i - 1].time < points[i].time)
			vector_push(times, (struct interval){ (int64_t)points[i - 1].time,
							      (int64_t)(points[i].time - 1) });
	}
}

struct error *labels_of_experiment(struct label_list *list, const struct session *session,
				   size_t index)
{
	const struct experiment *own = session->experiments.items[index];
	struct label_list inherited = { 0 };
	struct error *err = labels_read_file(list, own->path);

	add_points(list, own);
	while (index && session->experiments.items[index]->is_descendant)
		index--;
	const struct experiment *founder = session->experiments.items[index];
	if (!err && founder != own) {
		err = labels_read_file(&inherited, founder->path);
		add_points(&inherited, founder);
	}
	vector_for_each (label, &inherited.labels) {
		interval_set *times = &label_named(list, label->name)->times;

		vector_for_each (interval, &label->times)
			vector_push(times, *interval);
	}
	labels_deinit(&inherited);
	vector_for_each (label, &list->labels)
		intervals_settle(&label->times);
	return err;
}
