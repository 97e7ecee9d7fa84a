#include "config.h"

#include "viewer/analysis/filter/selection_list.h"

#include <strings.h>

#include "collector/base/text.h"

enum {
	MAX_LIST_LENGTH = 65536
};

const char *const selection_target_names[SELECTION_TARGET_COUNT] = {
	[SELECT_SAMPLES] = "samples",
	[SELECT_THREADS] = "threads",
	[SELECT_LWPS] = "LWPs",
	[SELECT_CPUS] = "CPUs",
};

static bool parse_ranges(char *rest, interval_set *set)
{
	if (strcasecmp(rest, "all") == 0) {
		vector_push(set, (struct interval){ INT64_MIN, INT64_MAX });
		return true;
	}
	while (rest) {
		char *high = strsep(&rest, ",");
		const char *low = strsep(&high, "-");
		uint64_t first, last;

		if (!text_to_unsigned(low, INT64_MAX, &first) ||
		    !text_to_unsigned(high ? high : low, INT64_MAX, &last) || last < first)
			return false;
		vector_push(set, (struct interval){ (int64_t)first, (int64_t)last });
	}
	intervals_settle(set);
	return true;
}

static struct error *parse_part(char *part, interval_set *sets, size_t count)
{
	AUTO_FREE char *printable = text_printable(part);
	char all[] = "all";
	char *prefix = strchr(part, ':') ? strsep(&part, ":") : all;
	interval_set experiments = { 0 }, items = { 0 };
	struct error *err = NULL;

	if (!parse_ranges(prefix, &experiments) || !parse_ranges(part, &items))
		err = error_new("'%.64s' is not a list such as all, 1,3-5 or 1:2-5+3:1,7",
				printable);
	else if (experiments.items[0].first != INT64_MIN &&
		 (!experiments.items[0].first || vector_last(&experiments).last > (int64_t)count))
		err = error_new("'%.64s': the experiments are numbered from 1 to %zu", printable,
				count);
	for (size_t i = 0; !err && i < count; i++)
		if (intervals_contain(&experiments, (int64_t)i + 1))
			vector_for_each (interval, &items)
				vector_push(&sets[i], *interval);
	vector_deinit(&experiments);
	vector_deinit(&items);
	return err;
}

struct error *selection_list_parse(const char *text, size_t count, interval_set **ret)
{
	if (strlen(text) > MAX_LIST_LENGTH)
		return error_new("the list is longer than the limit of %d bytes", MAX_LIST_LENGTH);
	AUTO_FREE char *copy = xstrdup(text);
	interval_set *sets = xcalloc(count, sizeof(*sets));
	for (char *rest = copy; rest;) {
		struct error *err = parse_part(strsep(&rest, "+"), sets, count);

		if (err) {
			intervals_destroy_all(sets, count);
			return err;
		}
	}
	for (size_t i = 0; i < count; i++)
		intervals_settle(&sets[i]);
	*ret = sets;
	return NULL;
}

interval_set selection_list_existing(const struct experiment *experiment,
				     enum selection_target target)
{
	const uint64_t samples =
		experiment->points.count ? vector_last(&experiment->points).number : 0;
	interval_set set = { 0 };

	if (target == SELECT_SAMPLES && samples)
		vector_push(&set, (struct interval){ 1, (int64_t)MIN(samples, INT32_MAX) });
	if (target == SELECT_CPUS && experiment->run.cpus)
		vector_push(&set, (struct interval){
					  0, (int64_t)MIN(experiment->run.cpus, INT32_MAX) - 1 });
	vector_for_each (thread, &experiment->threads) {
		const int64_t id = (int64_t)(target == SELECT_LWPS ? thread->tid : thread->id);

		if (target == SELECT_LWPS || target == SELECT_THREADS)
			vector_push(&set, (struct interval){ id, id });
	}
	intervals_settle(&set);
	return set;
}

interval_set selection_list_common(const interval_set *existing, const interval_set *chosen)
{
	interval_set common = { 0 };

	for (size_t i = 0, j = 0; i < existing->count && j < chosen->count;) {
		const struct interval a = existing->items[i], b = chosen->items[j];
		const struct interval both = { MAX(a.first, b.first), MIN(a.last, b.last) };

		if (both.first <= both.last)
			vector_push(&common, both);
		if (a.last < b.last)
			i++;
		else
			j++;
	}
	return common;
}
