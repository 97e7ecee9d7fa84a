#include "config.h"

#include "viewer/views/flat.h"

#include <inttypes.h>

#include "collector/base/file.h"
#include "viewer/views/compared.h"
#include "viewer/views/measures.h"

enum {
	ELSEWHERE = TOTAL_SITE + 1, /* the entry of all that is in none of the places */
};

struct entry {
	site_id id;
	function_id function;
	uint64_t address, rank;
};

struct flat {
	const struct flat_request *request;
	struct model shown; /* the user's, with only exclusive columns */
	struct comparison *comparison;
	bool compares, by_address;
	VECTOR(struct entry) entries;
	struct map ids; /* by hash */
	uint64_t ranks; /* summed over the entries */
};

static void flat_deinit(struct flat *flat)
{
	vector_deinit(&flat->shown.measures);
	comparison_destroy(flat->comparison);
	vector_deinit(&flat->entries);
	map_deinit(&flat->ids);
}

static const struct function *function_of(const struct flat *flat, function_id id)
{
	return symbols_function(flat->shown.session->symbols, id);
}

/* The metric that gives the order comes first. */
static void choose_columns(struct flat *flat, const struct model *model)
{
	const size_t metric = model_sort_measure(model)->metric;

	flat->shown = *model;
	flat->shown.measures = (measure_list){ 0 };
	flat->shown.sort = 0;
	vector_push(&flat->shown.measures,
		    (struct measure){ metric, FLAVOR_EXCLUSIVE, true, true });
	vector_for_each (measure, &model->measures)
		if (measure->flavor == FLAVOR_EXCLUSIVE && measure->metric != metric)
			vector_push(&flat->shown.measures, *measure);
}

static bool is_wanted(const struct flat *flat, const struct function *function, uint64_t address)
{
	vector_for_each (place, &flat->request->places)
		if (place_has_address(place, address) && place_has_function(place, function))
			return true;
	return !flat->request->places.count;
}

static site_id find_entry(void *context, const struct node *node)
{
	struct flat *flat = context;
	const struct symbols *symbols = flat->shown.session->symbols;
	const struct function *function = function_of(flat, node->function);
	const enum flat_kind kind = flat->request->kind;
	const struct entry entry = {
		.id = flat->entries.count,
		.function = flat->compares && kind == FLAT_PROCEDURES
				    ? flat->comparison->matches[node->function]
				    : node->function,
		.address =
			flat->by_address ? symbols_location(symbols, node->location)->address : 0,
	};
	uint64_t key[] = { entry.function, kind == FLAT_ADDRESSES ? entry.address : 0 };

	if (!is_wanted(flat, function, entry.address))
		return ELSEWHERE;
	if (kind == FLAT_IMAGES && function->object_path)
		key[0] = hash_bytes(function->object_path, strlen(function->object_path));

	struct map_entry *found = map_insert(&flat->ids, hash_bytes(key, sizeof(key)));
	if (!found->value) {
		found->value = entry.id;
		vector_push(&flat->entries, entry);
	}
	return found->value;
}

/* A procedure is all its code, with what was inlined there. */
static struct error *load(struct flat *flat, struct model *model)
{
	const bool folded = model->session->folds_inlines;

	flat->compares = compare_is_active(model);
	flat->by_address = flat->request->kind == FLAT_ADDRESSES;
	vector_for_each (place, &flat->request->places)
		flat->by_address |= place->has_range;
	model->session->folds_inlines = true;
	struct error *err = compare_load(model, flat->by_address, &flat->comparison);
	model->session->folds_inlines = folded;
	if (err)
		return err;
	choose_columns(flat, model);
	vector_extend(&flat->entries, ELSEWHERE + 1);
	comparison_sum(flat->comparison, find_entry, flat);
	return NULL;
}

static uint64_t sum_of(const struct flat *flat, site_id id, size_t metric, bool counts_samples)
{
	uint64_t sum = 0;

	vector_for_each (side, &flat->comparison->sides)
		sum += sites_values(counts_samples ? side->samples : side->values, metric)[id]
			       .exclusive;
	return sum;
}

static size_t main_metric(const struct flat *flat)
{
	return flat->shown.measures.items[0].metric;
}

static bool is_listed(const struct flat *flat, site_id id)
{
	vector_for_each (measure, &flat->shown.measures)
		if (sum_of(flat, id, measure->metric, false))
			return true;
	return false;
}

static int compare_entries(const void *left, const void *right, void *context)
{
	const struct flat *flat = context;
	const struct entry *a = left, *b = right;
	const struct function *f = function_of(flat, a->function),
			      *g = function_of(flat, b->function);
	const int by_image = strcmp(f->object_path ?: "", g->object_path ?: "");

	if (flat->request->kind == FLAT_ADDRESSES)
		return by_image ?: COMPARE(a->address, b->address) ?: COMPARE(a->id, b->id);
	return COMPARE(b->rank, a->rank) ?: by_image ?: strcmp(f->name, g->name) ?: COMPARE(a->id, b->id);
}

/* Leaves <Total>, and then the entries to show. A comparison goes by the highest of its sides. */
static void rank_entries(struct flat *flat)
{
	const size_t metric = main_metric(flat);
	size_t kept = TOTAL_SITE + 1;

	for (site_id id = ELSEWHERE + 1; id < flat->entries.count; id++) {
		struct entry entry = flat->entries.items[id];

		entry.rank = flat->compares
				     ? compared_largest(flat->comparison,
							(struct quantity){ id, metric, false })
				     : sum_of(flat, id, metric, false);
		flat->ranks += entry.rank;
		if (is_listed(flat, id))
			flat->entries.items[kept++] = entry;
	}
	flat->entries.count = kept;
	qsort_r(flat->entries.items + 1, kept - 1, sizeof(struct entry), compare_entries, flat);
}

static size_t count_kept(const struct flat *flat)
{
	const double keep = flat->request->keep;
	size_t count = 1;

	if (!keep || keep >= 100 || flat->request->kind == FLAT_ADDRESSES)
		return flat->entries.count;
	for (uint64_t sum = 0;
	     count < flat->entries.count && 100 * (double)sum < keep * (double)flat->ranks;)
		sum += flat->entries.items[count++].rank;
	return count;
}

/* For a metric that counts, its samples would say nothing more. */
static bool shows_samples(const struct flat *flat)
{
	return flat->shown.session->metrics.items[main_metric(flat)].unit == UNIT_NANOSECONDS;
}

static void add_columns(const struct flat *flat, struct table *table)
{
	const enum flat_kind kind = flat->request->kind;

	if (flat->compares)
		compared_add_columns(&flat->shown, flat->comparison, table);
	if (!flat->compares && shows_samples(flat))
		vector_push(&table->columns, (struct column){ "samples", "Samples", "#", false });
	for (size_t i = 0; !flat->compares && i < flat->shown.measures.count; i++) {
		measures_add_columns(&flat->shown,
				     &(measure_list){ &flat->shown.measures.items[i], 1, 1 },
				     table);
		if (!i && kind != FLAT_ADDRESSES)
			vector_push(&table->columns,
				    (struct column){ "cumulative", "Cum.", "%", false });
	}
	if (kind != FLAT_IMAGES)
		vector_push(&table->columns, (struct column){ "image", "Image", "", false });
	if (kind == FLAT_ADDRESSES)
		vector_push(&table->columns, (struct column){ "address", "Address", "", false });
}

static struct cell *fill_sums(const struct flat *flat, site_id id, uint64_t so_far,
			      struct cell *cells)
{
	if (shows_samples(flat))
		*cells++ = cell_of_unit(UNIT_NUMBER, sum_of(flat, id, main_metric(flat), true));
	vector_for_each (measure, &flat->shown.measures) {
		const uint64_t total = sum_of(flat, TOTAL_SITE, measure->metric, false);

		cells = measure_fill(&flat->shown, measure,
				     METRIC_VALUE(flat->shown.session, measure->metric, part,
						  sum_of(flat, id, part, false)),
				     total, cells);
		if (measure != flat->shown.measures.items || flat->request->kind == FLAT_ADDRESSES)
			continue;
		if (id != TOTAL_SITE)
			*cells = (struct cell){ CELL_PERCENT, .real = 100 * (double)so_far /
								      (double)MAX(total, 1) };
		cells++;
	}
	return cells;
}

static const char *name_of(const struct flat *flat, const struct entry *entry, struct table *table)
{
	const struct function *function = function_of(flat, entry->function);
	AUTO_FREE char *name = naming_name(&flat->shown.session->naming, function);

	if (flat->request->kind == FLAT_IMAGES && function->object_path)
		return table_text(table, "%s", function->object_path);
	/* A function's cold part may lie before it. */
	if (flat->request->kind == FLAT_ADDRESSES && function->module &&
	    entry->address >= function->address)
		return table_text(table, "%s + 0x%" PRIx64, name,
				  entry->address - function->address);
	return table_text(table, "%s", name);
}

static void add_row(const struct flat *flat, const struct entry *entry, uint64_t so_far,
		    struct table *table)
{
	const struct function *function = function_of(flat, entry->function);
	struct cell *cells = table_add_row(
		table, (struct row){ name_of(flat, entry, table), .function = entry->function });

	cells = flat->compares ? compared_fill(&flat->shown, flat->comparison, entry->id, cells)
			       : fill_sums(flat, entry->id, so_far, cells);
	if (flat->request->kind != FLAT_IMAGES && function->object_path)
		cells[0] = cell_of_text(table_text(table, "%s", path_base(function->object_path)));
	if (flat->request->kind == FLAT_ADDRESSES && function->module)
		cells[1] = cell_of_text(table_text(table, "0x%" PRIx64, entry->address));
}

static const char *title_of(const struct flat *flat, struct table *table)
{
	AUTO_DEINIT(map_deinit) struct map modules = { 0 };

	if (flat->request->kind != FLAT_ADDRESSES)
		return table_text(table, "%s sorted by metric: %s",
				  flat->request->kind == FLAT_IMAGES ? "Images" : "Procedures",
				  measures_sort_title(&flat->shown, false, table));
	vector_for_each (entry, &flat->entries)
		map_insert(&modules, (uintptr_t)function_of(flat, entry->function)->module);
	return flat_describe(flat->shown.session, &modules, table);
}

struct error *flat_build(struct model *model, const struct flat_request *request,
			 struct table *table)
{
	AUTO_DEINIT(flat_deinit) struct flat flat = { .request = request };
	uint64_t so_far = 0;

	if (!model->measures.count)
		return error_new("no metric is shown; choose one with `metrics`");

	struct error *err = load(&flat, model);
	if (err)
		return err;
	rank_entries(&flat);
	add_columns(&flat, table);
	flat.entries.count = view_limit(&(struct view_request){ .limit = request->limit },
					count_kept(&flat), table);
	table->title = title_of(&flat, table);
	vector_for_each (entry, &flat.entries)
		add_row(&flat, entry, so_far += entry->rank, table);
	if (request->places.count)
		vector_push(&table->notes,
			    "Only some of the code is listed. Percentages are of all.");
	return NULL;
}

static struct error *read_images(struct model *model, const struct view_request *request,
				 struct table *table)
{
	return flat_build(model, &(struct flat_request){ FLAT_IMAGES, .limit = request->limit },
			  table)
		       ?: model_load_profile(model);
}

static struct error *read_procedures(struct model *model, const struct view_request *request,
				     struct table *table)
{
	return flat_build(model, &(struct flat_request){ FLAT_PROCEDURES, .limit = request->limit },
			  table)
		       ?: model_load_profile(model);
}

const struct view_ops images_view = { .read = read_images };
const struct view_ops procedures_view = { .read = read_procedures };
