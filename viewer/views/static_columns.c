#include "config.h"

#include "viewer/views/static_columns.h"

#include <inttypes.h>

#include "collector/base/file.h"

static struct cell cell_of(enum static_metric metric, const struct function *function,
			   struct table *table)
{
	if (!function->module || function->is_inlined)
		return (struct cell){ .type = CELL_BLANK };
	if (metric == STATIC_SIZE)
		return cell_of_unit(UNIT_BYTES, function->size);
	return cell_of_text(table_text(table, "%s:0x%08" PRIx64, path_base(function->object_path),
				       function->address));
}

static void add_column(const struct model *model, enum static_metric metric, struct column column,
		       struct table *table)
{
	const size_t before = table->columns.count;

	vector_push(&table->columns, column);
	vector_extend(&table->cells, table->rows.count * (before + 1));
	for (size_t row = table->rows.count; row-- > 0;) {
		struct cell *cells = &table->cells.items[row * (before + 1)];

		memmove(cells, &table->cells.items[row * before], before * sizeof(*cells));
		cells[before] = cell_of(
			metric,
			symbols_function(model->session->symbols, table->rows.items[row].function),
			table);
	}
}

void static_columns_add(const struct model *model, struct table *table)
{
	if (model->statics.is_shown[STATIC_SIZE])
		add_column(model, STATIC_SIZE,
			   (struct column){ .key = "size", .heading = "Size", .unit = "bytes" },
			   table);
	if (model->statics.is_shown[STATIC_ADDRESS])
		add_column(model, STATIC_ADDRESS,
			   (struct column){ .key = "address", .heading = "PC Address", .unit = "" },
			   table);
}

int static_columns_compare(const struct model *model, function_id left, function_id right)
{
	if (model->sort < model->measures.count || model->statics.sort == STATIC_NAME)
		return 0;
	const struct function *a = symbols_function(model->session->symbols, left);
	const struct function *b = symbols_function(model->session->symbols, right);
	if (model->statics.sort == STATIC_SIZE)
		return COMPARE(b->size, a->size);
	return strcmp(a->object_path ?: "", b->object_path ?: "")
		       ?: COMPARE(a->address, b->address);
}
