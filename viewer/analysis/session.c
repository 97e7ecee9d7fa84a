#include "config.h"

#include "viewer/analysis/session.h"

#include <stdio.h>
#include <strings.h>

#include "collector/base/text.h"
#include "collector/format/kind_counter.h"
#include "viewer/analysis/filter/criteria.h"
#include "viewer/analysis/ideal.h"
#include "viewer/analysis/ranks.h"
#include "viewer/analysis/ratios.h"

enum {
	MAX_METRICS = 1024,
	MAX_WARNINGS_SHOWN = 20,
};

int session_find_metric(const struct session *session, const char *name)
{
	for (size_t i = 0; i < session->metrics.count; i++)
		if (strcasecmp(session->metrics.items[i].name, name) == 0)
			return (int)i;
	return -1;
}

struct error *session_unknown_metric(const struct session *session, const char *name)
{
	AUTO_DEINIT(buffer_deinit) struct buffer known = { 0 };

	vector_for_each (metric, &session->metrics)
		buffer_printf(&known, " %s", metric->name);
	return error_new("the experiment has no metric '%s'; it has:%s", name,
			 known.size ? buffer_string(&known) : " none");
}

/* Every experiment declares the clock's metrics, but with it off they would only be in the way. */
static bool is_idle_clock(const struct experiment *experiment, const struct kind *kind)
{
	const char *profile = experiment_setting(experiment, "profile");

	if (!text_equal(kind->name, clock_kind.name) || experiment->kinds.count == 1 || !profile ||
	    !text_equal(profile, "off"))
		return false;
	vector_for_each (chunk, &experiment->event_chunks)
		if (chunk->header.kind == kind->id)
			return false;
	return true;
}

static struct error *add_metrics(struct session *session, const struct experiment *experiment,
				 const struct kind *kind)
{
	const bool is_shown = !is_idle_clock(experiment, kind);

	vector_for_each (stored, &kind->metrics) {
		const enum unit unit = stored->field == METRIC_COUNTS_EVENTS
					       ? UNIT_NUMBER
					       : kind->fields.items[stored->field].unit;
		const unsigned flags = is_shown ? stored->flags : 0;
		const int known = session_find_metric(session, stored->name);

		if (known >= 0 && session->metrics.items[known].unit != unit)
			return error_new("metric %s has two different units", stored->name);
		if (known >= 0) {
			session->metrics.items[known].flags |= flags;
			continue;
		}
		if (session->metrics.count == MAX_METRICS)
			return error_new("more than the limit of %d metrics", MAX_METRICS);
		vector_push(&session->metrics,
			    (struct metric){ stored->name, stored->title, unit, flags,
					     .is_counter = counter_kind_name(kind->name,
									     kind->fields.count) });
	}
	return NULL;
}

static struct error *adopt(struct session *session, const struct experiment *experiment)
{
	struct module **modules = xcalloc(experiment->objects.count, sizeof(*modules));
	struct error *err = NULL;

	for (size_t i = 0; i < experiment->objects.count; i++)
		modules[i] = symbols_module(session->symbols, experiment, i);
	vector_push(&session->modules, modules);
	ideal_attach(session, session->modules.count - 1);
	for (size_t i = 0; !err && i < experiment->kinds.count; i++)
		err = add_metrics(session, experiment, &experiment->kinds.items[i]);
	return error_wrap(err, "%s", experiment->path);
}

static struct error *load_chosen(experiment_list *list, const char *path,
				 const struct experiment_choice *choice)
{
	size_t kept = list->count;
	struct error *err = experiments_load(list, path);

	for (size_t i = kept; i < list->count; i++) {
		if (!choice || choice->is_wanted(choice->context, list->items[i]))
			list->items[kept++] = list->items[i];
		else
			experiment_destroy(list->items[i]);
	}
	list->count = kept;
	return err;
}

struct error *session_open(const text_list *paths, struct session **ret)
{
	return session_open_chosen(paths, NULL, ret);
}

struct error *session_open_chosen(const text_list *paths, const struct experiment_choice *choice,
				  struct session **ret)
{
	AUTO(session_destroy) struct session *session = NEW(struct session);
	AUTO_FREE char *newest = NULL;
	struct error *err = NULL;

	session->symbols = symbols_create();
	if (!paths->count && !(err = experiments_find_newest(&newest)))
		err = load_chosen(&session->experiments, newest, choice);
	for (size_t i = 0; !err && i < paths->count; i++)
		err = load_chosen(&session->experiments, paths->items[i], choice);
	if (!err && !session->experiments.count)
		err = error_new("no experiment would be left");
	err = err ?: ranks_join(&session->experiments);
	for (size_t i = 0; !err && i < session->experiments.count; i++)
		err = adopt(session, session->experiments.items[i]);
	ratios_add(session);
	criteria_init(session);
	if (!err)
		*ret = TAKE(session);
	return err;
}

void session_destroy(struct session *session)
{
	if (!session)
		return;
	criteria_deinit(session);
	symbols_destroy(session->symbols);
	object_rules_deinit(&session->objects);
	vector_for_each (modules, &session->modules)
		free(*modules);
	vector_deinit(&session->modules);
	vector_deinit(&session->metrics);
	vector_for_each (experiment, &session->experiments)
		ideal_detach(*experiment);
	experiments_deinit(&session->experiments);
	free(session);
}

static void warn(const char *program, size_t *count, const char *where, const char *text)
{
	if (++*count > MAX_WARNINGS_SHOWN)
		return;
	AUTO_FREE char *line = where ? xasprintf("%s: %s", where, text) : xstrdup(text);
	AUTO_FREE char *printable = text_printable(line);
	fprintf(stderr, "%s: warning: %s\n", program, printable);
}

struct error *session_report_problems(const struct session *session, const char *program)
{
	const struct experiment *damaged = NULL;
	size_t count = 0;

	vector_for_each (entry, &session->experiments) {
		vector_for_each (problem, &(*entry)->problems)
			warn(program, &count, (*entry)->path, *problem);
		if ((*entry)->is_damaged && !damaged)
			damaged = *entry;
	}
	vector_for_each (warning, symbols_warnings(session->symbols))
		warn(program, &count, NULL, *warning);
	vector_for_each (entry, &session->experiments)
		vector_for_each (message, &(*entry)->messages)
			if (message->severity != SEVERITY_NOTE)
				warn(program, &count, (*entry)->path, message->text);
	if (count > MAX_WARNINGS_SHOWN)
		fprintf(stderr,
			"%s: %zu more warnings; 'dwell print -header' has the experiments'\n",
			program, count - MAX_WARNINGS_SHOWN);
	if (damaged)
		return error_new("%s is damaged: only what could be read was used", damaged->path);
	return NULL;
}
