#include "config.h"

#include "viewer/views/counts.h"

#include <inttypes.h>

#include "collector/base/file.h"
#include "viewer/analysis/instruction_mix.h"

static struct error *say_absent(struct table *table)
{
	table->style = TABLE_FIELDS;
	table_add_section(table, "The experiment has no instruction count data");
	return NULL;
}

static struct cell percent(double part, double whole)
{
	return (struct cell){ CELL_PERCENT, .real = whole > 0 ? 100 * part / whole : 0 };
}

static void add_entry(struct table *table, struct row row, const struct mix_entry *entry,
		      const struct mix_entry *total)
{
	struct cell *cell = table_add_row(table, row);

	*cell++ = cell_of_unit(UNIT_NUMBER, entry->count);
	*cell++ = percent((double)entry->count, (double)total->count);
	*cell++ = cell_of_unit(UNIT_NUMBER, (uint64_t)MIN(entry->cycles + 0.5, (double)INT64_MAX));
	*cell = percent(entry->cycles, total->cycles);
}

/* Of the first @shown mnemonics. */
static void add_class(struct table *table, const struct instruction_mix *mix, size_t index,
		      size_t shown)
{
	const struct mix_entry *class = &mix->classes[index];

	add_entry(
		table,
		(struct row){ operation_class_name(class->class), .depth = 1,
			      .has_sibling = index + 1 < OPERATION_CLASS_COUNT && class[1].count },
		class, &mix->total);
	for (size_t i = 0; i < shown; i++) {
		const struct mix_entry *entry = &mix->mnemonics.items[i];

		if (entry->class == class->class)
			add_entry(table,
				  (struct row){ table_text(table, "%s", entry->mnemonic),
						.depth = 2, .has_sibling = true },
				  entry, &mix->total);
	}
	if (vector_last(&table->rows).depth == 2)
		vector_last(&table->rows).has_sibling = false;
}

static struct error *read_ifreq(struct model *model, const struct view_request *request,
				struct table *table)
{
	static const struct column columns[] = {
		{ "executed", "Executed", "", true },
		{ "executed_percent", NULL, "%", false },
		{ "ideal_cycles", "Ideal Cycles", "", false },
		{ "ideal_percent", NULL, "%", false },
	};
	AUTO_DEINIT(instruction_mix_deinit) struct instruction_mix mix = { 0 };
	struct error *err = instruction_mix_read(model->session, &mix);

	if (err || !mix.has_counts)
		return err ?: say_absent(table);
	table->style = TABLE_TREE;
	table->title = "Instructions by class, the most frequent first";
	table_add_columns(table, columns, ARRAY_SIZE(columns));
	add_entry(table, (struct row){ .name = "<Total>" }, &mix.total, &mix.total);

	const size_t shown = view_limit(request, mix.mnemonics.count, table);
	for (size_t i = 0; i < OPERATION_CLASS_COUNT && mix.classes[i].count; i++)
		add_class(table, &mix, i, shown);
	add_entry(table, (struct row){ .name = "<All that load>" }, &mix.loads, &mix.total);
	add_entry(table, (struct row){ .name = "<All that store>" }, &mix.stores, &mix.total);
	return NULL;
}

static void add_text(struct table *table, const char *name, const struct object_text *text)
{
	struct cell *cell = table_add_row(table, (struct row){ .name = name });

	*cell++ = cell_of_unit(UNIT_NUMBER, text->pages);
	*cell++ = cell_of_unit(UNIT_NUMBER, text->packed_pages);
	*cell++ = cell_of_unit(UNIT_NUMBER, text->text_pages);
	*cell++ = cell_of_unit(UNIT_NUMBER, text->bytes);
	*cell++ = percent((double)text->bytes, (double)text->pages * TEXT_PAGE_SIZE);
	*cell++ = cell_of_unit(UNIT_NUMBER, text->lines);
	*cell = percent((double)text->bytes, (double)text->lines * TEXT_LINE_SIZE);
}

static struct error *read_workingset(struct model *model, const struct view_request *request,
				     struct table *table)
{
	static const struct column columns[] = {
		{ "pages", "Pages", "touched", true },
		{ "packed_pages", NULL, "packed", false },
		{ "text_pages", NULL, "all", false },
		{ "bytes", "Executed", "bytes", false },
		{ "page_use_percent", "Page use", "%", false },
		{ "lines", "Lines", "touched", false },
		{ "line_use_percent", "Line use", "%", false },
	};
	AUTO_DEINIT(working_set_deinit) struct working_set set = { 0 };
	struct error *err = working_set_read(model->session, &set);

	if (err || !set.has_counts)
		return err ?: say_absent(table);
	table->title = "Working set of code, in pages of 4096 bytes and cache lines of 64";
	table_add_columns(table, columns, ARRAY_SIZE(columns));
	add_text(table, "<Total>", &set.total);

	const size_t shown = view_limit(request, set.objects.count, table);
	for (size_t i = 0; i < shown; i++)
		add_text(table,
			 table_text(table, "%s",
				    path_base(symbols_object(set.objects.items[i].module)->path)),
			 &set.objects.items[i]);
	vector_push(&table->notes,
		    "Packed: the pages that the executed bytes would fill if they lay together.");
	if (set.unread)
		vector_push(&table->notes,
			    table_text(table,
				       "Left out, as their code cannot be read: %" PRIu64
				       " executions.",
				       set.unread));
	return NULL;
}

const struct view_ops ifreq_view = { .read = read_ifreq };
const struct view_ops workingset_view = { .read = read_workingset };
