/* A panel of every metric and fact for each function, line or instruction. */
#include "config.h"

#include <inttypes.h>

#include "viewer/views/measures.h"
#include "viewer/views/site_list.h"

/* @values: by metric, then by entry, with <Total> first. */
static void add_metrics(const struct model *model, const struct function_value *const *values,
			size_t entry, struct table *table)
{
	for (size_t i = 0; i < model->session->metrics.count; i++) {
		const char *title = model->session->metrics.items[i].title;
		const struct measure measure = {
			.metric = i,
			.shows_value = true,
			.shows_percent = !model->session->metrics.items[i].is_ratio
		};
		struct row row = { .name = table_text(table, "Exclusive %s", title) };

		if (measure.shows_percent || values[i][entry].exclusive)
			measure_fill(model, &measure, values[i][entry].exclusive,
				     values[i]->inclusive, table_add_row(table, row));
		row.name = table_text(table, "Inclusive %s", title);
		if (measure.shows_percent || values[i][entry].inclusive)
			measure_fill(model, &measure, values[i][entry].inclusive,
				     values[i]->inclusive, table_add_row(table, row));
	}
}

static void add_text(struct table *table, const char *name, const char *text)
{
	if (text)
		table_add_field(table, name, cell_of_text(table_text(table, "%s", text)));
}

static void add_place(struct table *table, const struct function *function, uint64_t address,
		      struct source_line source)
{
	if (address)
		add_text(table, "PC Address", table_text(table, "0x%08" PRIX64, address));
	add_text(table, "Source File", source.file ? source.file : function->unit_name);
	if (source.line)
		table_add_field(table, "Line", cell_of_unit(UNIT_NUMBER, source.line));
	add_text(table, "Load Object", function->object_path);
	add_text(table, "Mangled Name", function->symbol);
}

static void add_function(struct model *model, function_id id, struct table *table)
{
	struct symbols *symbols = model->session->symbols;
	const struct source_line source = symbols_definition(symbols, id);
	const struct function *function = symbols_function(symbols, id);
	text_list aliases = symbols_aliases(symbols, id);

	if (function->size)
		table_add_field(table, "Size", cell_of_unit(UNIT_BYTES, function->size));
	add_place(table, function, function->address, source);
	vector_for_each (alias, &aliases)
		add_text(table, "Alias", *alias);
	vector_deinit(&aliases);
}

static void start(const struct model *model, const char *subject, struct table *table)
{
	table->style = TABLE_FIELDS;
	if (subject)
		table->title = table_text(table, "%s sorted by metric: %s", subject,
					  measures_sort_title(model, false, table));
	vector_push(&table->columns,
		    (struct column){ .key = "value", .heading = "Value", .unit = "" });
	vector_push(&table->columns,
		    (struct column){ .key = "percent", .heading = "Percent", .unit = "%" });
}

static void fill_functions(struct model *model, const struct view_request *request,
			   struct table *table)
{
	const size_t metrics = model->session->metrics.count;
	AUTO_FREE const struct function_value **values = xcalloc(metrics, sizeof(*values));
	function_list functions = { 0 };

	start(model, request->centre ? NULL : "Functions", table);
	if (request->centre)
		vector_push(&functions, *request->centre);
	else
		functions = model_functions(model);
	functions.count = view_limit(request, functions.count, table);
	for (size_t i = 0; i < metrics; i++)
		values[i] = model_values(model, i);
	vector_for_each (id, &functions) {
		table_add_section(table, model->labels[*id]);
		add_metrics(model, values, *id, table);
		add_function(model, *id, table);
	}
	vector_deinit(&functions);
}

static void fill_sites(struct model *model, const struct view_request *request, enum site_kind kind,
		       struct table *table)
{
	const size_t metrics = model->session->metrics.count;
	AUTO_FREE const struct function_value **values = xcalloc(metrics, sizeof(*values));
	AUTO(sites_destroy) struct sites *sites = sites_create(model->located, kind);
	site_list list = site_list_ranked(model, sites);

	start(model, kind == SITE_PC ? "PCs" : "Lines", table);
	list.count = view_limit(request, list.count, table);
	for (size_t i = 0; i < metrics; i++)
		values[i] = sites_values(sites, i);
	vector_for_each (id, &list) {
		const struct site *site = &sites->list.items[*id];

		table_add_section(table, site_name(model, sites, *id, table));
		add_metrics(model, values, *id, table);
		add_place(table, symbols_function(model->session->symbols, site->function),
			  site->address, site->source);
	}
	vector_deinit(&list);
}

static void fill_lines(struct model *model, const struct view_request *request, struct table *table)
{
	fill_sites(model, request, SITE_LINE, table);
}

static void fill_pcs(struct model *model, const struct view_request *request, struct table *table)
{
	fill_sites(model, request, SITE_PC, table);
}

const struct view_ops function_summary_view = { .needs_profile = true, .fill = fill_functions };
const struct view_ops line_summary_view = { .needs_locations = true, .fill = fill_lines };
const struct view_ops pc_summary_view = { .needs_locations = true, .fill = fill_pcs };
