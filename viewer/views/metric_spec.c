#include "config.h"

#include "viewer/views/metric_spec.h"

#include <strings.h>

#include "viewer/analysis/counts.h"
#include "viewer/analysis/data/events.h"
#include "viewer/views/measures.h"

static const char *const static_names[STATIC_COUNT] = { "name", "size", "address" };

struct keyword {
	const char *flavors; /* not terminated */
	size_t flavor_count;
	bool shows_value, shows_percent;
	const char *name;
};

/* A bare metric name stands for both flavors, as value and percentage. */
static struct error *parse_keyword(const char *text, struct keyword *ret)
{
	const size_t flavors = strspn(text, "eiad"), marks = strspn(text + flavors, ".+%!");
	const char *mark = text + flavors;

	*ret = (struct keyword){ "ei", 2, true, true, text };
	if (!marks)
		return NULL;
	if (marks > 1 && memchr(mark, '!', marks))
		return error_new("'%s': ! hides a metric, so it cannot go with . + or %%", text);
	if (flavors) {
		ret->flavors = text;
		ret->flavor_count = flavors;
	}
	ret->shows_value = memchr(mark, '.', marks) || memchr(mark, '+', marks);
	ret->shows_percent = memchr(mark, '%', marks);
	ret->name = mark + marks;
	return NULL;
}

static struct error *find_metric(const struct session *session, const char *name, size_t *ret)
{
	const int index = session_find_metric(session, name);

	*ret = (size_t)MAX(index, 0);
	return index < 0 ? session_unknown_metric(session, name) : NULL;
}

static size_t find_measure(const measure_list *measures, size_t metric, enum flavor flavor)
{
	size_t i = 0;

	while (i < measures->count &&
	       (measures->items[i].metric != metric || measures->items[i].flavor != flavor))
		i++;
	return i;
}

/* The forms of one metric stay side by side, where the first was named. */
static size_t add_measure(measure_list *measures, struct measure added)
{
	size_t at = find_measure(measures, added.metric, added.flavor);

	if (at < measures->count) {
		measures->items[at].shows_value |= added.shows_value;
		measures->items[at].shows_percent |= added.shows_percent;
		return at;
	}
	for (size_t i = 0; i < measures->count; i++)
		if (measures->items[i].metric == added.metric)
			at = i + 1;
	vector_push(measures, added);
	memmove(&measures->items[at + 1], &measures->items[at],
		(measures->count - 1 - at) * sizeof(added));
	measures->items[at] = added;
	return at;
}

static struct measure measure_of(const struct keyword *keyword, size_t metric, size_t flavor)
{
	return (struct measure){ metric,
				 strchr("ed", keyword->flavors[flavor]) ? FLAVOR_EXCLUSIVE
									: FLAVOR_INCLUSIVE,
				 keyword->shows_value, keyword->shows_percent };
}

static int find_static(const char *name)
{
	for (int i = 0; i < STATIC_COUNT; i++)
		if (strcasecmp(name, static_names[i]) == 0)
			return i;
	return -1;
}

static bool is_wildcard(const char *name)
{
	return strcasecmp(name, "all") == 0 || strcasecmp(name, "any") == 0;
}

/* Columns in the making. */
struct draft {
	measure_list measures;
	measure_list attributed; /* a panel needs its metric to be among the columns */
	struct statics statics;
};

static void draft_deinit(struct draft *draft)
{
	vector_deinit(&draft->measures);
	vector_deinit(&draft->attributed);
}

static struct error *add_keyword(const struct session *session, const char *text,
				 struct draft *draft)
{
	struct keyword keyword;
	size_t first = 0, end = session->metrics.count;
	struct error *err = parse_keyword(text, &keyword);

	if (err)
		return err;
	if (find_static(keyword.name) >= 0) {
		draft->statics.is_shown[find_static(keyword.name)] =
			keyword.shows_value || keyword.shows_percent;
		return NULL;
	}
	if (keyword.flavor_count == 1 && *keyword.flavors == 'd' && !session_has_addresses(session))
		return error_new("'%s': the experiment has no data-space metrics", text);
	const bool wants_counts = strcasecmp(keyword.name, "bit") == 0;
	const bool wants_counters = strcasecmp(keyword.name, "hwc") == 0;
	if (!is_wildcard(keyword.name) && !wants_counts && !wants_counters) {
		if ((err = find_metric(session, keyword.name, &first)))
			return err;
		if (keyword.flavor_count == 1 && *keyword.flavors == 'd' &&
		    !metric_has_addresses(session, first))
			return error_new(
				"'%s' has no data addresses; data_metric_list shows what has",
				text);
		end = first + 1;
	}
	for (size_t metric = first; metric < end; metric++)
		for (size_t i = 0; i < keyword.flavor_count; i++)
			if ((keyword.flavors[i] != 'd' || metric_has_addresses(session, metric)) &&
			    (!wants_counters || session->metrics.items[metric].is_counter) &&
			    (!wants_counts || counts_own_metric(session, metric)))
				add_measure(keyword.flavors[i] == 'a' ? &draft->attributed
								      : &draft->measures,
					    measure_of(&keyword, metric, i));
	return NULL;
}

static bool is_shown(const struct measure *measure)
{
	return measure->shows_value || measure->shows_percent;
}

static size_t find_any_flavor(const measure_list *measures, size_t metric)
{
	return MIN(find_measure(measures, metric, FLAVOR_EXCLUSIVE),
		   find_measure(measures, metric, FLAVOR_INCLUSIVE));
}

/* Add the forms of those metrics that @measures does not have at all. */
static void add_missing(measure_list *measures, const measure_list *others)
{
	const size_t count = measures->count;

	vector_for_each (other, others)
		if (find_any_flavor(measures, other->metric) >= count)
			add_measure(measures, *other);
}

static void adopt(struct model *model, struct draft *draft)
{
	const struct measure *sort = model_order_measure(model);

	/* Names alone: the metric in use still says which functions there are. */
	if (!draft->measures.count && sort)
		vector_push(&draft->measures,
			    (struct measure){ sort->metric, sort->flavor, false, false });
	vector_deinit(&model->measures);
	model->measures = draft->measures;
	draft->measures = (measure_list){ 0 };
	model->statics = draft->statics;
	model->is_reversed = false;
	model->sort = 0;
	for (size_t i = model->measures.count; i-- > 0;)
		if (is_shown(&model->measures.items[i]))
			model->sort = i;
	model_complete_ratios(model);
}

struct error *metric_spec_set_columns(struct model *model, const char *spec)
{
	AUTO_FREE char *copy = xstrdup(spec);
	AUTO_DEINIT(draft_deinit) struct draft draft = { 0 };
	struct error *err = NULL;

	for (char *rest = copy; rest && !err;)
		err = add_keyword(model->session, strsep(&rest, ":"), &draft);
	if (err)
		return err;
	add_missing(&draft.measures, &draft.attributed);
	adopt(model, &draft);
	return NULL;
}

static size_t find_sort(const measure_list *measures, const struct keyword *keyword, size_t metric)
{
	size_t found = measures->count;

	for (size_t i = 0; i < keyword->flavor_count && found == measures->count; i++) {
		found = find_measure(measures, metric, measure_of(keyword, metric, i).flavor);
		if (found == measures->count && keyword->flavors[i] == 'a')
			found = find_any_flavor(measures, metric);
	}
	return found;
}

static const char *first_counter(const struct session *session)
{
	vector_for_each (metric, &session->metrics)
		if (metric->is_counter)
			return metric->name;
	return NULL;
}

static struct error *set_sort(struct model *model, const char *text, bool may_add)
{
	const bool is_reversed = *text == '-';
	struct keyword keyword;
	size_t metric = model->measures.count ? model->measures.items[0].metric : 0;
	struct error *err = parse_keyword(text + is_reversed, &keyword);

	if (err)
		return err;
	if (strcasecmp(keyword.name, "hwc") == 0)
		keyword.name = first_counter(model->session) ?: keyword.name;
	if (find_static(keyword.name) >= 0) {
		model->sort = model->measures.count;
		model->statics.sort = find_static(keyword.name);
		model->statics.is_shown[model->statics.sort] = true;
	} else {
		if ((!is_wildcard(keyword.name) || !model->measures.count) &&
		    (err = find_metric(model->session, keyword.name, &metric)))
			return err;
		const size_t found = find_sort(&model->measures, &keyword, metric);
		if (found == model->measures.count && !may_add)
			return error_new("'%s' is not a column", text);
		model->sort =
			found < model->measures.count
				? found
				: add_measure(&model->measures, measure_of(&keyword, metric, 0));
	}
	model_complete_ratios(model);
	model->is_reversed = is_reversed;
	return NULL;
}

struct error *metric_spec_set_sort(struct model *model, const char *text)
{
	return set_sort(model, text, true);
}

struct error *metric_spec_check(const char *spec)
{
	AUTO_FREE char *copy = xstrdup(spec);
	struct keyword keyword;
	struct error *err = NULL;

	for (char *rest = copy; rest && !err;)
		err = parse_keyword(strsep(&rest, ":"), &keyword);
	return err;
}

static bool is_studio_metric(const char *name)
{
	static const char *const names[] = {
		"totalcpu",	  "user",	  "system",
		"trap",		  "total",	  "wall",
		"wait",		  "lock",	  "sleep",
		"stop",		  "textpfault",	  "datapfault",
		"kernelpfault",	  "kcpu",	  "cycles",
		"insts",	  "IPC",	  "CPI",
		"sync",		  "syncn",	  "heapalloccnt",
		"heapallocbytes", "heapleakcnt",  "heapleakbytes",
		"ioreadcnt",	  "ioreadbytes",  "ioreadtime",
		"iowritecnt",	  "iowritebytes", "iowritetime",
		"ioothercnt",	  "ioothertime",  "ioerrorcnt",
		"ioerrortime",	  "ompwork",	  "ompwait",
		"ompovhd",	  "masterthread", "raccess",
		"deadlocks",	  "mpitime",	  "mpisend",
		"mpibytessent",	  "mpireceive",	  "mpibytesrcvd",
	};

	for (size_t i = 0; i < ARRAY_SIZE(names); i++)
		if (strcasecmp(name, names[i]) == 0)
			return true;
	return false;
}

bool metric_spec_split(const struct session *session, const char *spec, struct buffer *lacking,
		       struct buffer *others)
{
	AUTO_FREE char *copy = xstrdup(spec);
	bool has_metric = false;
	size_t count = 0;

	for (char *rest = copy; rest;) {
		const char *text = strsep(&rest, ":");
		struct keyword keyword;
		AUTO(error_destroy)
		struct error *err = parse_keyword(text + (*text == '-'), &keyword);

		if (!err && is_studio_metric(keyword.name) &&
		    session_find_metric(session, keyword.name) < 0) {
			buffer_printf(lacking, "%s%s", lacking->size ? ", " : "", text);
			continue;
		}
		has_metric |= find_static(keyword.name) < 0;
		buffer_printf(others, "%s%s", count++ ? ":" : "", text);
	}
	return has_metric;
}

/* The first mention of a metric stands, and one that is hidden there is no column. */
void metric_spec_set_defaults(struct model *model, const char *columns, const char *sorts)
{
	AUTO_FREE char *column_copy = xstrdup(columns), *sort_copy = xstrdup(sorts);
	AUTO_DEINIT(draft_deinit) struct draft named = { 0 }, shown = { 0 };

	model_reset_measures(model);
	for (char *rest = column_copy; rest;) {
		AUTO_DEINIT(draft_deinit) struct draft one = { .statics = shown.statics };

		error_destroy(add_keyword(model->session, strsep(&rest, ":"), &one));
		shown.statics = one.statics;
		vector_for_each (measure, &one.measures) {
			const size_t at =
				find_measure(&named.measures, measure->metric, measure->flavor);

			if (at == named.measures.count || is_shown(&named.measures.items[at]))
				add_measure(&named.measures, *measure);
		}
	}
	add_missing(&named.measures, &model->measures);
	vector_for_each (measure, &named.measures)
		if (is_shown(measure))
			vector_push(&shown.measures, *measure);
	adopt(model, &shown);
	for (char *rest = sort_copy; rest;) {
		AUTO(error_destroy) struct error *err = set_sort(model, strsep(&rest, ":"), false);

		if (!err)
			return;
	}
}

void metric_spec_format(const struct model *model, const struct measure *measure,
			struct buffer *out)
{
	const struct metric *metric = &model->session->metrics.items[measure->metric];

	buffer_append_byte(out, flavor_letter(measure->flavor));
	if (measure->shows_value)
		buffer_append_byte(out, metric->unit == UNIT_NANOSECONDS ? '.' : '+');
	if (measure->shows_percent)
		buffer_append_byte(out, '%');
	if (!measure->shows_value && !measure->shows_percent)
		buffer_append_byte(out, '!');
	buffer_append_string(out, metric->name);
}

void metric_spec_of_columns(const struct model *model, struct buffer *out)
{
	vector_for_each (measure, &model->measures) {
		metric_spec_format(model, measure, out);
		buffer_append_byte(out, ':');
	}
	for (size_t i = STATIC_SIZE; i < STATIC_COUNT; i++)
		if (model->statics.is_shown[i])
			buffer_printf(out, "%s:", static_names[i]);
	buffer_append_string(out, static_names[STATIC_NAME]);
}

void metric_spec_of_sort(const struct model *model, struct buffer *out)
{
	if (model->is_reversed)
		buffer_append_byte(out, '-');
	if (model->sort < model->measures.count)
		metric_spec_format(model, model_order_measure(model), out);
	else
		buffer_append_string(out, static_names[model->statics.sort]);
}
