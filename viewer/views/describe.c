/* The names that an expression may use with the experiments at hand. */
#include "config.h"

#include "collector/base/clock.h"
#include "viewer/analysis/filter/keywords.h"
#include "viewer/views/filtering.h"

enum {
	MAX_RANGES_SHOWN = 4
};

static void add_row(struct table *table, const char *name, const char *type, const char *meaning)
{
	struct cell *cells = table_add_row(table, (struct row){ .name = "" });

	cells[0] = cell_of_text(table_text(table, "%s", name));
	cells[1] = cell_of_text(type);
	cells[2] = cell_of_text(table_text(table, "%s", meaning));
}

static void add_columns(struct table *table)
{
	table->style = TABLE_LIST;
	vector_push(&table->columns, (struct column){ "keyword", "Keyword", "", false });
	vector_push(&table->columns, (struct column){ "type", "Type", "", false });
	vector_push(&table->columns, (struct column){ "meaning", "Meaning", "", false });
}

static void add_fields(const struct session *session, const struct kind *kind, struct table *table)
{
	vector_for_each (field, &kind->fields) {
		AUTO_DEINIT(buffer_deinit) struct buffer text = { 0 };

		if (keyword_find_field(session, field->name) != field)
			continue;
		buffer_printf(&text, "%s%s", field->title,
			      field->unit == UNIT_NANOSECONDS ? ", in ns"
			      : field->unit == UNIT_BYTES     ? ", in bytes"
							      : "");
		const bool has_many = field->value_names.count > FIELD_MAX_CLASSES;
		for (size_t i = has_many; i < (has_many ? 4 : field->value_names.count); i++)
			buffer_printf(&text, "%s %zu %s", i > has_many ? "," : ":", i,
				      field->value_names.items[i]);
		if (has_many)
			buffer_append_string(&text, " and so on");
		add_row(table, field->name, "field", buffer_string(&text));
	}
}

static void add_indexes(const struct session *session, struct table *table)
{
	vector_for_each (index, &session->criteria->indexes)
		add_row(table, index->name, "index", index->expression);
}

static void add_label(const struct session *session, size_t experiment, const struct label *label,
		      struct table *table)
{
	AUTO(error_destroy) struct error *needs_quotes = keyword_check_new(session, label->name);
	AUTO_DEINIT(buffer_deinit) struct buffer text = { 0 };

	buffer_printf(&text, "Experiment %zu%s", experiment + 1,
		      label->times.count ? "" : ": never");
	for (size_t i = 0; i < MIN(label->times.count, MAX_RANGES_SHOWN); i++) {
		const struct interval *range = &label->times.items[i];

		buffer_printf(&text, "%s %.3f s to ", i ? "," : ":", seconds_from_ns(range->first));
		if (range->last == INT64_MAX)
			buffer_append_string(&text, "the end");
		else
			buffer_printf(&text, "%.3f s", seconds_from_ns(range->last + 1));
	}
	if (label->times.count > MAX_RANGES_SHOWN)
		buffer_printf(&text, " and %zu more", label->times.count - MAX_RANGES_SHOWN);
	if (label->comment)
		buffer_printf(&text, " (%s)", label->comment);
	add_row(table, needs_quotes ? table_text(table, "LABEL(\"%s\")", label->name) : label->name,
		"label", buffer_string(&text));
}

struct error *describe_fill(const struct session *session, struct table *table)
{
	struct error *err = criteria_load_labels(session);

	if (err)
		return err;
	add_columns(table);
	for (const struct keyword *keyword = keywords; keyword->name; keyword++)
		if (keyword->meaning)
			add_row(table, keyword->name, "built-in", keyword->meaning);
	vector_for_each (experiment, &session->experiments)
		vector_for_each (kind, &(*experiment)->kinds)
			add_fields(session, kind, table);
	add_indexes(session, table);
	for (size_t i = 0; i < session->experiments.count; i++)
		if (!i || !session->experiments.items[i]->is_descendant)
			vector_for_each (label, &session->criteria->labels[i].labels)
				add_label(session, i, label, table);
	return NULL;
}

static void fill_index_list(struct model *model, const struct view_request *request UNUSED,
			    struct table *table)
{
	add_columns(table);
	add_indexes(model->session, table);
}

const struct view_ops index_list_view = { .fill = fill_index_list };
