/* The lists of functions and of lines, with the experiments side by side. */
#include "config.h"

#include <inttypes.h>

#include "collector/base/file.h"
#include "viewer/analysis/matching.h"
#include "viewer/views/compared.h"
#include "viewer/views/measures.h"
#include "viewer/views/site_list.h"
#include "viewer/views/static_columns.h"

struct entry {
	site_id id;
	function_id function;
	struct source_line source; /* in the first side that has it */
	uint32_t last_line;	   /* in the last */
	uint64_t value, tie_break;
};

struct list {
	const struct model *model;
	struct comparison *comparison;
	bool has_lines;
	VECTOR(struct entry) entries;
	struct map ids; /* by hash */
	site_id *known; /* by location for lines, else by function */
	char **labels;	/* by function */
};

static void list_deinit(struct list *list)
{
	for (char **label = list->labels; label && *label; label++)
		free(*label);
	free(list->labels);
	free(list->known);
	map_deinit(&list->ids);
	vector_deinit(&list->entries);
	comparison_destroy(list->comparison);
}

static site_id find_entry(void *context, const struct node *node)
{
	struct list *list = context;
	struct symbols *symbols = list->model->session->symbols;
	site_id *known = &list->known[list->has_lines ? node->location : node->function];

	if (*known)
		return *known;
	struct entry entry = { .id = list->entries.count,
			       .function = list->comparison->matches[node->function] };
	uint64_t key[3] = { entry.function };
	if (list->has_lines && symbols_location(symbols, node->location)->source.line)
		entry.source = symbols_location(symbols, node->location)->source;
	if (entry.source.file) {
		const char *file = path_base(entry.source.file);

		key[1] = hash_bytes(file, strlen(file));
		key[2] = entry.source.line - (uint64_t)match_heading(symbols, node->function, file);
	}
	struct map_entry *found = map_insert(&list->ids, hash_bytes(key, sizeof(key)));
	if (!found->value) {
		found->value = entry.id;
		vector_push(&list->entries, entry);
	}
	list->entries.items[found->value].last_line = entry.source.line;
	return *known = found->value;
}

/* The usual labels tell the builds of a function apart, so only true namesakes keep theirs. */
char **compared_labels(const struct comparison *comparison)
{
	const struct session *session = comparison->session;
	const function_id *matches = comparison->matches;
	AUTO_DEINIT(map_deinit) struct map uses = { 0 };
	char **labels = naming_labels(&session->naming, session->symbols);

	for (int pass = 0; pass < 2; pass++) {
		for (function_id id = 0; labels[id]; id++) {
			const struct function *function = symbols_function(session->symbols, id);

			if (matches[id] != id || function->is_stripped)
				continue;
			AUTO_FREE char *name = naming_name(&session->naming, function);
			uint64_t *count = &map_insert(&uses, hash_bytes(name, strlen(name)))->value;
			if (!pass)
				++*count;
			else if (*count == 1)
				string_replace(&labels[id], name);
		}
	}
	return labels;
}

static bool is_listed(const struct list *list, site_id id)
{
	vector_for_each (measure, &list->model->measures)
		if (compared_largest(list->comparison,
				     (struct quantity){ id, measure->metric, true }))
			return true;
	return false;
}

static int compare_entries(const void *left, const void *right, void *context)
{
	const struct list *list = context;
	const struct entry *a = list->model->is_reversed ? right : left;
	const struct entry *b = list->model->is_reversed ? left : right;

	return COMPARE(b->value, a->value)
		       ?: COMPARE(b->tie_break, a->tie_break)
		       ?: static_columns_compare(list->model, a->function, b->function) ?: strcmp(list->labels[a->function], list->labels[b->function])
		       ?: COMPARE(a->source.line, b->source.line)
		       ?: COMPARE(a->id, b->id);
}

/* By the highest value of any side, so that a limit hides neither what went nor what came. */
static void rank_entries(struct list *list)
{
	const struct model *model = list->model;
	const struct measure *sort = model_order_measure(model);
	size_t kept = 1;

	for (site_id id = TOTAL_SITE + 1; sort && id < list->entries.count; id++) {
		struct entry entry = list->entries.items[id];
		const bool is_inclusive = sort->flavor != FLAVOR_EXCLUSIVE;

		if (model->sort < model->measures.count) {
			entry.value = compared_largest(
				list->comparison,
				(struct quantity){ id, sort->metric, is_inclusive });
			entry.tie_break = compared_largest(
				list->comparison,
				(struct quantity){ id, sort->metric, !is_inclusive });
		}
		if (is_listed(list, id))
			list->entries.items[kept++] = entry;
	}
	list->entries.count = kept;
	qsort_r(list->entries.items + 1, kept - 1, sizeof(struct entry), compare_entries, list);
}

static const char *name_of(const struct list *list, const struct entry *entry, struct table *table)
{
	const char *label = list->labels[entry->function];

	if (!list->has_lines ||
	    !symbols_function(list->model->session->symbols, entry->function)->module)
		return table_text(table, "%s", label);
	const char *name = site_line_name(label, entry->source, table);
	return entry->last_line == entry->source.line
		       ? name
		       : table_text(table, "%s, moved to %" PRIu32, name, entry->last_line);
}

static struct error *fill(struct model *model, const struct view_request *request, bool has_lines,
			  struct table *table)
{
	const struct symbols *symbols = model->session->symbols;
	AUTO_DEINIT(list_deinit) struct list list = { .model = model, .has_lines = has_lines };
	struct error *err = compare_load(model, has_lines, &list.comparison);

	if (err)
		return err;
	list.known = xcalloc(has_lines ? symbols_location_count(symbols)
				       : symbols_function_count(symbols),
			     sizeof(*list.known));
	vector_push(&list.entries, (struct entry){ .function = TOTAL_FUNCTION });
	comparison_sum(list.comparison, find_entry, &list);
	list.labels = compared_labels(list.comparison);
	rank_entries(&list);

	table->title =
		table_text(table, "%s sorted by metric: %s", has_lines ? "Lines" : "Functions",
			   measures_sort_title(model, false, table));
	compared_add_columns(model, list.comparison, table);
	list.entries.count = view_limit(request, list.entries.count, table);
	vector_for_each (entry, &list.entries) {
		const struct source_line last = { entry->source.file, entry->last_line };
		const struct row row = { .name = name_of(&list, entry, table),
					 .function = entry->function,
					 .frame = last.file ? site_frame(last, 0, table) : NULL };

		compared_fill(model, list.comparison, entry->id, table_add_row(table, row));
	}
	return NULL;
}

struct error *compare_functions(struct model *model, const struct view_request *request,
				struct table *table)
{
	return fill(model, request, false, table);
}

struct error *compare_lines(struct model *model, const struct view_request *request,
			    struct table *table)
{
	return fill(model, request, true, table);
}
