/* The lists of source lines and of instructions. */
#include "config.h"

#include <inttypes.h>

#include "collector/base/file.h"
#include "viewer/views/compared.h"
#include "viewer/views/measures.h"
#include "viewer/views/site_list.h"

static struct cell address_cell(const struct model *model, const struct site *site,
				struct table *table)
{
	const struct function *function = symbols_function(model->session->symbols, site->function);

	if (!function->module)
		return (struct cell){ .type = CELL_BLANK };
	return cell_of_text(table_text(table, "%s:0x%08" PRIx64, path_base(function->object_path),
				       site->address));
}

static void fill(struct model *model, const struct view_request *request, enum site_kind kind,
		 struct table *table)
{
	AUTO(sites_destroy) struct sites *sites = sites_create(model->located, kind);
	site_list list = site_list_ranked(model, sites);
	const bool shows_address = model->statics.is_shown[STATIC_ADDRESS];

	table->title =
		table_text(table, "%s sorted by metric: %s", kind == SITE_PC ? "PCs" : "Lines",
			   measures_sort_title(model, false, table));
	measures_add_columns(model, &model->measures, table);
	if (shows_address)
		vector_push(
			&table->columns,
			(struct column){ .key = "address", .heading = "PC Address", .unit = "" });
	list.count = view_limit(request, list.count, table);
	vector_for_each (id, &list) {
		site_add_row(model, sites, *id, table);
		if (shows_address)
			vector_last(&table->cells) =
				address_cell(model, &sites->list.items[*id], table);
	}
	vector_deinit(&list);
}

static void fill_lines(struct model *model, const struct view_request *request, struct table *table)
{
	fill(model, request, SITE_LINE, table);
}

static void fill_pcs(struct model *model, const struct view_request *request, struct table *table)
{
	fill(model, request, SITE_PC, table);
}

const struct view_ops lines_view = { .needs_locations = true,
				     .fill = fill_lines,
				     .compare = compare_lines };
const struct view_ops pcs_view = { .needs_locations = true, .fill = fill_pcs };
