#include "config.h"

#include "viewer/print/workspace.h"

#include <strings.h>

#include "collector/base/file.h"
#include "collector/base/text.h"
#include "viewer/print/commands.h"
#include "viewer/views/metric_spec.h"

static void free_texts(owned_texts *texts)
{
	vector_for_each (text, texts)
		free(*text);
	vector_deinit(texts);
}

static void forget_pattern(struct workspace *workspace)
{
	if (workspace->descendants)
		regfree(workspace->descendants);
	free(TAKE(workspace->descendants));
}

static void forget_setting(struct call *call)
{
	free((char *)TAKE(call->words[0]));
	free((char *)TAKE(call->words[1]));
	call->command = NULL;
}

void workspace_deinit(struct workspace *workspace)
{
	free_texts(&workspace->paths);
	free_texts(&workspace->dropped);
	forget_pattern(workspace);
	for (size_t i = 0; i < TAB_SET_COUNT; i++)
		free(workspace->tabs[i]);
	buffer_deinit(&workspace->default_metrics);
	buffer_deinit(&workspace->default_sort);
	vector_for_each (call, &workspace->settings)
		forget_setting(call);
	vector_deinit(&workspace->settings);
}

struct error *workspace_choose_descendants(struct workspace *workspace, const char *choice)
{
	char cause[128];

	forget_pattern(workspace);
	workspace->skips_descendants = strcasecmp(choice, "off") == 0;
	if (workspace->skips_descendants || strcasecmp(choice, "on") == 0)
		return NULL;
	if (*choice != '=')
		return error_new("'%s' is not on, off or =REGEX", choice);
	AUTO_FREE regex_t *pattern = NEW(regex_t);
	const int status = regcomp(pattern, choice + 1, REG_EXTENDED | REG_NOSUB);
	if (status) {
		regerror(status, pattern, cause, sizeof(cause));
		return error_new("'%s': %s", choice + 1, cause);
	}
	workspace->descendants = TAKE(pattern);
	return NULL;
}

/* Its argument has the ids of experiments, which change meaning when one goes. */
static bool is_selection(const struct command *command)
{
	return text_ends_with(command->name, "_select") &&
	       !text_equal(command->name, "object_select");
}

static bool is_setting(const struct call *call)
{
	static const char *const others[] = { "metrics", "sort", "filters", "object_select" };
	const struct command *command = call->command;

	/* The print mode is not the model's, and a later `printmode` must stand. */
	if (command->needs_no_experiment || text_equal(command->name, "printmode"))
		return false;
	for (size_t i = 0; i < ARRAY_SIZE(others); i++)
		if (text_equal(command->name, others[i]))
			return call->words[0];
	return command->is_default || is_selection(command) ||
	       text_equal(command->name, "objects_default");
}

void workspace_remember(struct workspace *workspace, const struct call *call)
{
	struct call copy = { .command = call->command, .rank = call->rank };

	if (!is_setting(call))
		return;
	/* A filter takes the place of the last, which would cost a pass over the stacks to repeat.
	 */
	vector_for_each (earlier, &workspace->settings)
		if (earlier->command == call->command && text_equal(call->command->name, "filters"))
			forget_setting(earlier);
	for (size_t i = 0; i < ARRAY_SIZE(copy.words); i++)
		copy.words[i] = call->words[i] ? xstrdup(call->words[i]) : NULL;
	vector_push(&workspace->settings, copy);
}

void workspace_reset_metrics(const struct workspace *workspace, struct model *model)
{
	AUTO_FREE char *metrics = xasprintf("%.*s", (int)workspace->default_metrics.size,
					    (const char *)workspace->default_metrics.data ?: "");
	AUTO_FREE char *sort = xasprintf("%.*s", (int)workspace->default_sort.size,
					 (const char *)workspace->default_sort.data ?: "");

	metric_spec_set_defaults(model, metrics, sort);
}

/* Whether @path is @other, or a descendant inside it if @or_inside. */
static bool is_at(const char *path, const char *other, bool or_inside)
{
	AUTO_FREE char *real = realpath(path, NULL), *other_real = realpath(other, NULL);

	if (!real || !other_real)
		return text_equal(path, other);
	return text_equal(real, other_real) ||
	       (or_inside && text_starts_with(real, other_real) && real[strlen(other_real)] == '/');
}

static bool is_wanted(const void *context, const struct experiment *experiment)
{
	const struct workspace *workspace = context;
	const regex_t *pattern = workspace->descendants;

	vector_for_each (dropped, &workspace->dropped)
		if (is_at(experiment->path, *dropped, true))
			return false;
	if (!experiment->is_descendant)
		return true;
	if (!pattern)
		return !workspace->skips_descendants;
	return regexec(pattern, experiment->run.lineage, 0, NULL, 0) == 0 ||
	       regexec(pattern, path_base(experiment->run.executable), 0, NULL, 0) == 0;
}

static void repeat_settings(struct printer *printer, bool keeps_ids)
{
	const bool was_quiet = printer->is_quiet;

	printer->is_quiet = true;
	vector_for_each (call, &printer->workspace.settings) {
		if (!call->command)
			continue;
		struct error *err = !keeps_ids && is_selection(call->command) &&
						    strcasecmp(call->words[0], "all") != 0
					    ? error_new("the experiments have new ids")
					    : call->command->run(printer, call);
		if (!err)
			continue;
		printer_warn(printer, error_wrap(err, "'%s %s' no longer applies",
						 call->command->name, call->words[0] ?: ""));
		forget_setting(call);
	}
	printer->is_quiet = was_quiet;
}

static bool is_live(const struct session *session)
{
	vector_for_each (experiment, &session->experiments)
		if ((*experiment)->state == EXPERIMENT_LIVE)
			return true;
	return false;
}

/* Takes over the lists if it succeeds, and leaves the old ones in their place. */
static struct error *load(struct printer *printer, owned_texts *paths, owned_texts *dropped,
			  bool keeps_ids)
{
	struct workspace next = printer->workspace;
	const text_list names = { (const char **)paths->items, paths->count, paths->capacity };
	struct model *model;

	next.paths = *paths;
	next.dropped = *dropped;
	struct error *err =
		model_open_chosen(&names, &(struct experiment_choice){ is_wanted, &next }, &model);
	if (err)
		return err;
	*paths = printer->workspace.paths;
	*dropped = printer->workspace.dropped;
	printer->workspace = next;
	/* A recording is read again and again. Any other reload looks for the files anew. */
	if (keeps_ids && is_live(printer->model->session))
		symbols_inherit(model->session->symbols, printer->model->session->symbols);
	printer_close_model(printer, !keeps_ids);
	printer->model = model;
	workspace_reset_metrics(&printer->workspace, model);
	repeat_settings(printer, keeps_ids);
	return NULL;
}

/* All but those at @left_out, which may be NULL. */
static owned_texts copy_texts(const owned_texts *texts, const char *left_out)
{
	owned_texts copy = { 0 };

	vector_for_each (text, texts)
		if (!left_out || !is_at(*text, left_out, false))
			vector_push(&copy, xstrdup(*text));
	return copy;
}

struct error *workspace_open(struct printer *printer, const text_list *paths)
{
	AUTO_DEINIT(free_texts) owned_texts names = { 0 }, dropped = { 0 };
	char *newest = NULL;
	struct error *err = paths->count ? NULL : experiments_find_newest(&newest);

	if (newest)
		vector_push(&names, newest);
	vector_for_each (path, paths)
		vector_push(&names, xstrdup(*path));
	return err ?: load(printer, &names, &dropped, false);
}

struct error *workspace_reload(struct printer *printer)
{
	const struct workspace *workspace = &printer->workspace;
	AUTO_DEINIT(free_texts) owned_texts paths = copy_texts(&workspace->paths, NULL);
	AUTO_DEINIT(free_texts) owned_texts dropped = copy_texts(&workspace->dropped, NULL);

	return load(printer, &paths, &dropped, true);
}

static const struct experiment *find_loaded(const struct session *session, const char *path)
{
	vector_for_each (experiment, &session->experiments)
		if (is_at((*experiment)->path, path, false))
			return *experiment;
	return NULL;
}

struct error *workspace_add(struct printer *printer, const char *path)
{
	const struct workspace *workspace = &printer->workspace;
	AUTO_DEINIT(free_texts) owned_texts paths = copy_texts(&workspace->paths, path);
	AUTO_DEINIT(free_texts) owned_texts dropped = copy_texts(&workspace->dropped, path);
	const bool is_new = dropped.count == workspace->dropped.count;

	if (paths.count < workspace->paths.count || find_loaded(printer->model->session, path))
		return error_new("%s is loaded already", path);
	if (is_new)
		vector_push(&paths, xstrdup(path));
	return load(printer, &paths, &dropped, is_new);
}

struct error *workspace_drop(struct printer *printer, const char *name)
{
	const struct workspace *workspace = &printer->workspace;
	const struct session *session = printer->model->session;
	uint64_t id;

	if (text_to_unsigned(name, session->experiments.count, &id) && id)
		name = session->experiments.items[id - 1]->path;
	AUTO_DEINIT(free_texts) owned_texts paths = copy_texts(&workspace->paths, name);
	AUTO_DEINIT(free_texts) owned_texts dropped = copy_texts(&workspace->dropped, NULL);
	if (!paths.count)
		return error_new("nothing would be left; open_exp loads another in its place");
	if (paths.count == workspace->paths.count) {
		if (!find_loaded(session, name))
			return error_new("%s is not loaded; experiment_list shows what is", name);
		vector_push(&dropped, xstrdup(name));
	}
	return load(printer, &paths, &dropped, false);
}
