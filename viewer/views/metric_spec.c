#include "config.h"

#include "viewer/views/metric_spec.h"

#include <strings.h>

#include "viewer/views/measures.h"

#define NAME_KEYWORD "name"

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
	if (strspn(text, "ei") < flavors)
		return error_new("'%s': the flavor must be e, i or both; panels show the "
				 "attributed value of each metric",
				 text);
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
				 keyword->flavors[flavor] == 'e' ? FLAVOR_EXCLUSIVE
								 : FLAVOR_INCLUSIVE,
				 keyword->shows_value, keyword->shows_percent };
}

static struct error *add_keyword(const struct session *session, const char *text,
				 measure_list *measures)
{
	struct keyword keyword;
	size_t first = 0, end = session->metrics.count;
	struct error *err = parse_keyword(text, &keyword);

	if (err || strcasecmp(keyword.name, NAME_KEYWORD) == 0)
		return err;
	if (strcasecmp(keyword.name, "all") != 0 && strcasecmp(keyword.name, "any") != 0) {
		if ((err = find_metric(session, keyword.name, &first)))
			return err;
		end = first + 1;
	}
	for (size_t metric = first; metric < end; metric++)
		for (size_t i = 0; i < keyword.flavor_count; i++)
			add_measure(measures, measure_of(&keyword, metric, i));
	return NULL;
}

static size_t first_shown(const measure_list *measures)
{
	for (size_t i = 0; i < measures->count; i++)
		if (measures->items[i].shows_value || measures->items[i].shows_percent)
			return i;
	return 0;
}

struct error *metric_spec_set_columns(struct model *model, const char *spec)
{
	AUTO_FREE char *copy = xstrdup(spec);
	measure_list measures = { 0 };
	struct error *err = NULL;

	if (strcasecmp(spec, "default") == 0) {
		model_reset_measures(model);
		return NULL;
	}
	for (char *rest = copy; rest && !err;)
		err = add_keyword(model->session, strsep(&rest, ":"), &measures);
	if (!err && !measures.count && model->measures.count) {
		/* Names alone: the metric in use still says which functions there are. */
		const struct measure *sort = model_sort_measure(model);

		vector_push(&measures,
			    (struct measure){ sort->metric, sort->flavor, false, false });
	}
	if (err) {
		vector_deinit(&measures);
		return err;
	}
	vector_deinit(&model->measures);
	model->measures = measures;
	model->sort = first_shown(&measures);
	model->is_reversed = false;
	return NULL;
}

struct error *metric_spec_set_sort(struct model *model, const char *text)
{
	const bool is_reversed = *text == '-';
	struct keyword keyword;
	size_t metric;
	struct error *err = parse_keyword(text + is_reversed, &keyword);

	if (err)
		return err;
	if (strcasecmp(keyword.name, NAME_KEYWORD) == 0) {
		model->sort = model->measures.count;
	} else {
		if ((err = find_metric(model->session, keyword.name, &metric)))
			return err;
		size_t found = model->measures.count;
		for (size_t i = 0; i < keyword.flavor_count && found == model->measures.count; i++)
			found = find_measure(&model->measures, metric,
					     measure_of(&keyword, metric, i).flavor);
		model->sort =
			found < model->measures.count
				? found
				: add_measure(&model->measures, measure_of(&keyword, metric, 0));
	}
	model->is_reversed = is_reversed;
	return NULL;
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
	buffer_append_string(out, NAME_KEYWORD);
}

void metric_spec_of_sort(const struct model *model, struct buffer *out)
{
	if (model->is_reversed)
		buffer_append_byte(out, '-');
	if (model->sort < model->measures.count)
		metric_spec_format(model, model_sort_measure(model), out);
	else
		buffer_append_string(out, NAME_KEYWORD);
}
