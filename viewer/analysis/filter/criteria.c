#include "config.h"

#include "viewer/analysis/filter/criteria.h"

#include <strings.h>

#include "collector/base/text.h"
#include "viewer/analysis/constructs.h"
#include "viewer/analysis/data/space.h"
#include "viewer/analysis/filter/keywords.h"

enum {
	MAX_INDEX_TYPES = 1024
};

static const struct {
	const char *name, *expression;
} builtin_indexes[BUILTIN_INDEX_COUNT] = {
	[INDEX_THREADS] = { "Threads", "THRID" },
	[INDEX_CPUS] = { "CPUs", "CPUID" },
	[INDEX_SAMPLES] = { "Samples", "SAMPLE" },
	[INDEX_SECONDS] = { "Seconds", "TSTAMP / 1000000000" },
	[INDEX_PROCESSES] = { "Processes", "PID" },
	[INDEX_EXPERIMENTS] = { "Experiment_IDs", "EXPID" },
	[INDEX_OPENMP_REGIONS] = { "OMP_preg", "OMPREGION" },
	[INDEX_OPENMP_TASKS] = { "OMP_task", "OMPTASK" },
	[INDEX_RANKS] = { "Ranks", "RANK" },
};

static void add_index(struct criteria *criteria, const char *name, const char *expression)
{
	vector_push(&criteria->indexes, (struct index_type){ xstrdup(name), xstrdup(expression) });
}

void criteria_init(struct session *session)
{
	session->criteria = NEW(struct criteria);
	session->criteria->is_left_out = xcalloc(session->experiments.count, sizeof(bool));
	memory_types_init(&session->criteria->memory_types);
	for (size_t i = 0; i < BUILTIN_INDEX_COUNT; i++)
		add_index(session->criteria, builtin_indexes[i].name,
			  builtin_indexes[i].expression);
}

static void drop_list(struct session *session, enum selection_target target)
{
	free(TAKE(session->criteria->lists[target].text));
	intervals_destroy_all(TAKE(session->criteria->lists[target].sets),
			      session->experiments.count);
}

static void drop_labels(const struct session *session)
{
	for (size_t i = 0; session->criteria->labels && i < session->experiments.count; i++)
		labels_deinit(&session->criteria->labels[i]);
	free(TAKE(session->criteria->labels));
}

void criteria_deinit(struct session *session)
{
	struct criteria *criteria = session->criteria;

	if (!criteria)
		return;
	criteria_forget_functions(session);
	drop_labels(session);
	for (int target = 0; target < SELECTION_TARGET_COUNT; target++)
		drop_list(session, target);
	vector_for_each (index, &criteria->indexes) {
		free(index->name);
		free(index->expression);
	}
	vector_deinit(&criteria->indexes);
	memory_types_deinit(&criteria->memory_types);
	constructs_destroy(criteria->constructs);
	free(criteria->is_left_out);
	free(criteria->filter);
	free(criteria->unmatched);
	free(TAKE(session->criteria));
}

void criteria_forget_functions(const struct session *session)
{
	query_deinit(&session->criteria->query);
	call_paths_destroy(TAKE(session->criteria->paths));
	data_space_destroy(TAKE(session->criteria->data_space));
}

/* Takes over @sets. */
static void keep_list(struct session *session, enum selection_target target, const char *text,
		      interval_set *sets)
{
	struct criteria *criteria = session->criteria;

	query_deinit(&criteria->query);
	drop_list(session, target);
	for (size_t i = 0; i < session->experiments.count; i++)
		criteria->is_left_out[i] = !sets[i].count;
	criteria->lists[target].text = xstrdup(text);
	criteria->lists[target].sets = sets;
	if (strcasecmp(text, "all") == 0)
		drop_list(session, target);
}

static void require(struct query *query, uint32_t condition)
{
	if (query->has_condition)
		condition = program_add(
			&query->program,
			(struct operation){ OP_AND, .inputs = { query->condition, condition } });
	query->condition = condition;
	query->has_condition = true;
}

static void require_listed(struct query *query, enum opcode keyword, const interval_set *listed,
			   size_t count)
{
	const uint32_t input = program_add(&query->program, (struct operation){ .code = keyword });
	interval_set *sets = xcalloc(count, sizeof(*sets));

	for (size_t i = 0; i < count; i++) {
		vector_for_each (interval, &listed[i])
			vector_push(&sets[i], *interval);
		if (!sets[i].count)
			vector_push(&sets[i], (struct interval){ INT64_MIN, INT64_MAX });
	}
	require(query,
		program_add(&query->program,
			    (struct operation){
				    OP_WITHIN, { input }, .sets = sets, .set_count = count }));
}

static struct error *compile(struct query *query, const struct session *session, const char *filter,
			     const char *key)
{
	static const enum opcode opcodes[SELECTION_TARGET_COUNT] = {
		[SELECT_SAMPLES] = OP_SAMPLE,
		[SELECT_THREADS] = OP_THREAD,
		[SELECT_LWPS] = OP_LWP,
		[SELECT_CPUS] = OP_CPU,
	};
	const struct criteria *criteria = session->criteria;
	struct error *err = NULL;
	uint32_t condition;

	for (int target = 0; target < SELECTION_TARGET_COUNT; target++)
		if (criteria->lists[target].text)
			require_listed(query, opcodes[target], criteria->lists[target].sets,
				       session->experiments.count);
	if (filter && !(err = program_compile(&query->program, session, filter, &condition)))
		require(query, condition);
	if (!err && key)
		err = program_compile(&query->program, session, key, &query->key);
	query->has_key = key != NULL;
	query->is_compiled = true;
	if (err)
		query_deinit(query);
	return err;
}

struct error *query_compile(struct query *query, const struct session *session, const char *key)
{
	return error_wrap(compile(query, session, session->criteria->filter, key), "%s",
			  key ? "the index object or the filter" : "the filter");
}

void query_deinit(struct query *query)
{
	program_deinit(&query->program);
	*query = (struct query){ 0 };
}

struct error *criteria_set_filter(struct session *session, const char *text)
{
	struct criteria *criteria = session->criteria;
	AUTO_FREE char *filter = text[strspn(text, " \t")] ? xstrdup(text) : NULL;
	struct query query = { 0 };

	/* `dwell label` may have added some since. */
	drop_labels(session);
	free(TAKE(criteria->unmatched));
	struct error *err = compile(&query, session, filter, NULL);
	if (err)
		return err;
	query_deinit(&criteria->query);
	free(criteria->filter);
	criteria->query = query;
	criteria->filter = TAKE(filter);
	if (!criteria->filter)
		return NULL;

	const struct operation *root = &query.program.operations.items[query.condition];
	if (root->code == OP_AND && !root->text) /* joined to the selections */
		root = &query.program.operations.items[root->inputs[1]];
	if (root->code == OP_CONSTANT && root->constant) {
		query_deinit(&criteria->query);
		free(TAKE(criteria->filter));
	}
	return NULL;
}

static bool selects_something(const struct session *session, enum selection_target target,
			      const interval_set *sets)
{
	/* CPUs need not be numbered without gaps. */
	bool found = target == SELECT_CPUS;

	for (size_t i = 0; !found && i < session->experiments.count; i++) {
		interval_set existing =
			selection_list_existing(session->experiments.items[i], target);
		interval_set common = selection_list_common(&existing, &sets[i]);

		found = common.count || intervals_contain(&sets[i], INT64_MIN);
		vector_deinit(&existing);
		vector_deinit(&common);
	}
	return found;
}

struct error *criteria_select(struct session *session, enum selection_target target,
			      const char *text)
{
	interval_set *sets;
	struct error *err = selection_list_parse(text, session->experiments.count, &sets);

	if (err)
		return err;
	if (!selects_something(session, target, sets)) {
		intervals_destroy_all(sets, session->experiments.count);
		return error_new("none of the %s %.64s exists", selection_target_names[target],
				 text);
	}
	keep_list(session, target, text, sets);
	return NULL;
}

bool criteria_has_selections(const struct session *session)
{
	for (int target = 0; target < SELECTION_TARGET_COUNT; target++)
		if (session->criteria->lists[target].text)
			return true;
	return false;
}

char *criteria_summary(const struct session *session)
{
	const struct criteria *criteria = session->criteria;
	AUTO_DEINIT(buffer_deinit) struct buffer text = { 0 };

	if (criteria->filter)
		buffer_append_string(&text, criteria->filter);
	for (int target = 0; target < SELECTION_TARGET_COUNT; target++)
		if (criteria->lists[target].text)
			buffer_printf(&text, "%s%s %s", text.size ? "; " : "",
				      selection_target_names[target], criteria->lists[target].text);
	return text.size ? text_printable(buffer_string(&text)) : NULL;
}

char *criteria_take_warning(struct session *session)
{
	AUTO_FREE char *warning = TAKE(session->criteria->unmatched);

	return warning ? text_printable(warning) : NULL;
}

const struct index_type *criteria_find_index(const struct session *session, const char *name)
{
	vector_for_each (index, &session->criteria->indexes)
		if (strcasecmp(index->name, name) == 0)
			return index;
	return NULL;
}

struct error *criteria_load_labels(const struct session *session)
{
	struct criteria *criteria = session->criteria;
	struct error *err = NULL;

	if (criteria->labels)
		return NULL;
	criteria->labels = xcalloc(session->experiments.count, sizeof(*criteria->labels));
	for (size_t i = 0; !err && i < session->experiments.count; i++)
		err = labels_of_experiment(&criteria->labels[i], session, i);
	if (err)
		drop_labels(session);
	return err;
}

struct error *criteria_check_name(const struct session *session, const char *name)
{
	struct error *err = keyword_check_new(session, name);

	if (err || (err = criteria_load_labels(session)))
		return err;
	for (size_t i = 0; i < session->experiments.count; i++)
		if (labels_find(&session->criteria->labels[i], name))
			return error_new("%s is a label; choose another name", name);
	return NULL;
}

struct error *criteria_define_index(struct session *session, const char *name,
				    const char *expression)
{
	const struct index_type *known = criteria_find_index(session, name);
	AUTO_DEINIT(query_deinit) struct query query = { 0 };
	struct error *err;

	/* As when a script is run twice. */
	if (known && text_equal(known->expression, expression))
		return NULL;
	if (session->criteria->indexes.count == MAX_INDEX_TYPES)
		return error_new("more than the limit of %d index objects", MAX_INDEX_TYPES);
	free(TAKE(session->criteria->unmatched));
	if ((err = criteria_check_name(session, name)))
		return err;
	if (!(err = compile(&query, session, NULL, expression)))
		add_index(session->criteria, name, expression);
	return err;
}
