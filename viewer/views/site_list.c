#include "config.h"

#include "viewer/views/site_list.h"

#include <inttypes.h>

#include "collector/base/file.h"
#include "viewer/views/measures.h"

static uint64_t value_of(struct sites *sites, const struct measure *measure, site_id id)
{
	const struct function_value *value = &sites_values(sites, measure->metric)[id];

	return measure->flavor == FLAVOR_EXCLUSIVE ? value->exclusive : value->inclusive;
}

static bool is_listed(const struct model *model, struct sites *sites, site_id id)
{
	vector_for_each (measure, &model->measures)
		if (sites_values(sites, measure->metric)[id].inclusive)
			return true;
	return false;
}

/* The model's order leaves the sites of one function tied. */
static int compare_places(const void *left, const void *right, void *context)
{
	const struct sites *sites = context;
	const struct site *a = &sites->list.items[((const struct ranked *)left)->item];
	const struct site *b = &sites->list.items[((const struct ranked *)right)->item];

	if (sites->kind != SITE_PC && a->source.line != b->source.line)
		return COMPARE(a->source.line, b->source.line);
	return COMPARE(a->address, b->address);
}

static bool are_tied(const struct model *model, const struct ranked *a, const struct ranked *b)
{
	return a->function == b->function &&
	       (model->sort >= model->measures.count ||
		(a->value == b->value && a->tie_break == b->tie_break));
}

static void break_ties(const struct model *model, struct sites *sites, ranking *entries)
{
	for (size_t first = 0, end; first < entries->count; first = end) {
		struct ranked *run = &entries->items[first];

		for (end = first + 1;
		     end < entries->count && are_tied(model, run, &entries->items[end]);)
			end++;
		qsort_r(run, end - first, sizeof(*run), compare_places, sites);
	}
}

site_list site_list_ranked(struct model *model, struct sites *sites)
{
	const struct measure *sort = model_order_measure(model);
	site_list list = { 0 };
	ranking entries = { 0 };

	for (site_id id = TOTAL_SITE + 1; sort && id < sites->list.count; id++) {
		const struct function_value *value = &sites_values(sites, sort->metric)[id];

		if (is_listed(model, sites, id))
			vector_push(&entries,
				    (struct ranked){ value_of(sites, sort, id),
						     value->exclusive + value->inclusive,
						     sites->list.items[id].function, id });
	}
	model_rank(model, &entries);
	break_ties(model, sites, &entries);
	vector_push(&list, TOTAL_SITE);
	vector_for_each (entry, &entries)
		vector_push(&list, entry->item);
	vector_deinit(&entries);
	return list;
}

static const char *object_name(const struct function *function, struct table *table)
{
	if (!function->module)
		return function->name;
	const char *base = path_base(function->object_path);
	return *base == '<' ? table_text(table, "%s", base) : table_text(table, "<%s>", base);
}

const char *site_line_name(const char *name, struct source_line source, struct table *table)
{
	if (!source.file)
		return table_text(table, "<Function: %s, instructions without line numbers>", name);
	return table_text(table, "%s, line %" PRIu32 " in \"%s\"", name, source.line,
			  path_base(source.file));
}

const char *site_name(const struct model *model, const struct sites *sites, site_id id,
		      struct table *table)
{
	const struct site *site = &sites->list.items[id];
	const struct function *function = symbols_function(model->session->symbols, site->function);
	const char *name = model->labels[site->function];

	if (sites->kind == SITE_OBJECT)
		return object_name(function, table);
	/* A function's cold part may lie before it. */
	if (sites->kind == SITE_PC && function->module && site->address < function->address)
		name = table_text(table, "%s - 0x%08" PRIX64, name,
				  function->address - site->address);
	else if (sites->kind == SITE_PC && function->module)
		name = table_text(table, "%s + 0x%08" PRIX64, name,
				  site->address - function->address);
	if (site->source.file || (sites->kind != SITE_PC && function->module))
		return site_line_name(name, site->source, table);
	return name;
}

const struct row_frame *site_frame(struct source_line source, uint64_t offset, struct table *table)
{
	struct row_frame *frame = NEW(struct row_frame);

	*frame = (struct row_frame){ .file = source.file, .line = source.line, .offset = offset };
	vector_push(&table->strings, (char *)frame);
	return frame;
}

void site_add_row(struct model *model, struct sites *sites, site_id id, struct table *table)
{
	const struct site *site = &sites->list.items[id];
	const struct function *function = symbols_function(model->session->symbols, site->function);
	const struct row_frame *frame =
		function->module
			? site_frame(site->source, site->address - function->address, table)
			: NULL;
	struct cell *cells =
		table_add_row(table, (struct row){ .name = site_name(model, sites, id, table),
						   .function = site->function,
						   .frame = frame });

	vector_for_each (measure, &model->measures)
		cells = measure_fill(model, measure, value_of(sites, measure, id),
				     value_of(sites, measure, TOTAL_SITE), cells);
}
