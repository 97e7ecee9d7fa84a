/* Puts metrics beside the lines that GDB has listed. */
#include "config.h"

#include "viewer/cli/gdb_reports.h"

#include <ctype.h>
#include <string.h>

#include "collector/base/file.h"
#include "collector/base/text.h"
#include "viewer/print/defaults.h"
#include "viewer/views/listings.h"
#include "viewer/views/measures.h"

/* Before each part, where a location is in several places. */
#define PART_HEADING "file: \""

enum {
	MAX_LISTING_SIZE = 64 << 20,
	TAB_WIDTH = 8,
	/* Counted from the last column of a listing that has fields. */
	KIND_FIELD = 4,
	LINE_FIELD = 2,
};

struct annotation {
	struct printer *printer;
	const char *source_info;
	struct table table; /* GDB's lines */

	/* The file that they are from. */
	char *name;
	struct table whole;
	struct map rows; /* of `whole`, by line */
	bool is_stale;
};

/* The rest of the line of @text that starts with @label, or NULL. */
static char *told_after(const char *text, const char *label)
{
	for (const char *line = text; *line; line += strcspn(line, "\n"), line += !!*line)
		if (text_starts_with(line, label))
			return xstrndup(line + strlen(label), strcspn(line + strlen(label), "\n"));
	return NULL;
}

/* Without `.` and `..`, as the paths of symbols are. A relative one loses its leading `..`. */
static char *normalised(const char *path)
{
	AUTO_FREE char *copy = xstrdup(path);
	struct buffer result = { 0 };

	for (char *rest = copy, *part; (part = strsep(&rest, "/"));) {
		const char *slash = strrchr(buffer_string(&result), '/');

		if (text_equal(part, ".."))
			result.size = slash ? (size_t)(slash - buffer_string(&result)) : 0;
		else if (*part && !text_equal(part, "."))
			buffer_printf(&result, "/%s", part);
	}
	return buffer_take_string(&result);
}

/* The one file with events whose path is @path, or ends in it unless @is_whole. */
static bool find_file(struct symbols *symbols, const char *path, bool is_whole,
		      struct listing_target *ret)
{
	AUTO_FREE char *wanted = normalised(path);
	const char *last = NULL;

	*ret = (struct listing_target){ 0 };
	for (location_id id = 0; id < symbols_location_count(symbols); id++) {
		const struct location *location = symbols_location(symbols, id);
		const char *file = location->source.file;

		if (!file || file == last || !text_equal(path_base(last = file), path_base(wanted)))
			continue;
		AUTO_FREE char *own = normalised(file);
		if (is_whole ? !text_equal(own, wanted) : !text_ends_with(own, wanted))
			continue;
		if (ret->file && !same_file(ret->file, file))
			return false;
		ret->module = ret->module ?: symbols_function(symbols, location->function)->module;
		ret->file = file;
	}
	return ret->file;
}

static bool find_target(const struct annotation *annotation, struct listing_target *ret)
{
	struct symbols *symbols = annotation->printer->model->session->symbols;
	const char *name = annotation->name;
	AUTO_FREE char *current = told_after(annotation->source_info, "Current source file is ");
	AUTO_FREE char *folder = told_after(annotation->source_info, "Compilation directory is ");
	AUTO_FREE char *located = told_after(annotation->source_info, "Located in ");
	AUTO_FREE char *compiled = path_join(folder, name);

	if (!current || !text_equal(current, name))
		return find_file(symbols, name, *name == '/', ret);
	/* With a relative directory, GDB's name has it already. */
	return find_file(symbols, compiled, true, ret) || find_file(symbols, name, true, ret) ||
	       (located && find_file(symbols, located, true, ret));
}

static void add_note(struct annotation *annotation, const char *text)
{
	struct table *table = &annotation->table;

	vector_push(&table->notes, table_text(table, "%s %s.", annotation->name, text));
}

static struct error *open_file(struct annotation *annotation, const char *name)
{
	struct model *model = annotation->printer->model;
	struct listing_request request = { LISTING_SOURCE,
					   .settings = &annotation->printer->listings,
					   .has_fields = true };
	const struct table *whole = &annotation->whole;

	if (annotation->name && text_equal(annotation->name, name))
		return NULL;
	string_replace(&annotation->name, name);
	map_deinit(&annotation->rows);
	annotation->is_stale = false;
	if (!find_target(annotation, &request.target)) {
		add_note(annotation, "has no events in this experiment");
		return NULL;
	}

	struct error *err = listings_build(model, model->located, &request, &annotation->whole);
	for (size_t row = 0; !err && row < whole->rows.count; row++) {
		const struct cell *end = table_cells(whole, row) + whole->columns.count;

		if (text_equal(end[-KIND_FIELD].text, "source"))
			map_insert(&annotation->rows, end[-LINE_FIELD].number)->value = row;
	}
	for (const char *warning = err ? "" : whole->title;
	     (warning = strstr(warning, "\nWarning: ")); warning++)
		vector_push(&annotation->table.notes,
			    table_text(&annotation->table, "%.*s", (int)strcspn(warning + 1, "\n"),
				       warning + 1));
	return err;
}

static char *with_tabs_expanded(const char *text)
{
	struct buffer line = { 0 };

	for (; *text; text++) {
		do
			buffer_append_byte(&line, *text == '\t' ? ' ' : (uint8_t)*text);
		while (*text == '\t' && line.size % TAB_WIDTH);
	}
	return buffer_take_string(&line);
}

/* Blanks aside, and only up to a byte that the two may escape differently. */
static bool read_alike(const char *a, const char *b)
{
	for (;; a++, b++) {
		a += strspn(a, " \t\r");
		b += strspn(b, " \t\r");
		if (*a == '\\' || *b == '\\')
			return true;
		if (*a != *b || !*a)
			return *a == *b;
	}
}

/* @text follows the number and its tab. */
static void add_line(struct annotation *annotation, uint32_t number, const char *text)
{
	struct table *table = &annotation->table;
	const struct map_entry *row = map_find(&annotation->rows, number);
	AUTO_FREE char *expanded = with_tabs_expanded(text);
	const char *name = table_text(table, "%*u%s%s", 4, number, *text ? "  " : "", expanded);
	struct cell *cells = table_add_row(table, (struct row){ .name = name });

	if (!row)
		return;
	/* It is empty where only GDB finds the file. */
	const char *recorded = annotation->whole.rows.items[row->value].name;
	if (*recorded && !read_alike(recorded, text)) {
		if (!annotation->is_stale)
			add_note(annotation,
				 "is not as it was recorded, so some lines have no values");
		annotation->is_stale = true;
		return;
	}
	memcpy(cells, table_cells(&annotation->whole, row->value),
	       table->columns.count * sizeof(*cells));
}

static struct error *add_lines(struct annotation *annotation, char *listing)
{
	struct table *table = &annotation->table;
	AUTO_FREE char *name = told_after(annotation->source_info, "Current source file is ");
	struct error *err = NULL;

	for (char *line, *end; !err && (line = strsep(&listing, "\n"));) {
		const uint32_t number = (uint32_t)strtoul(line, &end, 10);

		if (name && isdigit((unsigned char)*line) && *end == '\t') {
			if (!(err = open_file(annotation, name)))
				add_line(annotation, number, end + 1);
			continue;
		}
		if (text_starts_with(line, PART_HEADING) &&
		    (end = strstr(line, "\", line number"))) {
			free(name);
			name = xstrndup(line + strlen(PART_HEADING),
					(size_t)(end - line) - strlen(PART_HEADING));
		}
		if (*line)
			table_add_row(table, (struct row){ .name = table_text(table, "%s", line) });
	}
	return err;
}

static bool has_only_zeroes(const struct table *table, size_t column)
{
	for (size_t row = 0; row < table->rows.count; row++)
		if (table_cells(table, row)[column].number)
			return false;
	return true;
}

/* The source needs the room. A column without a heading goes with the one before it. */
static void drop_idle_columns(struct table *table)
{
	const size_t count = table->columns.count;
	AUTO_FREE bool *is_kept = xcalloc(count, sizeof(*is_kept));
	const struct column *columns = table->columns.items;
	size_t kept = 0;

	for (size_t i = 0; i < count; i++)
		is_kept[i] = !i || (columns[i].heading
					    ? columns[i].is_sort_key || !has_only_zeroes(table, i)
					    : is_kept[i - 1]);
	for (size_t row = 0; row < table->rows.count; row++)
		for (size_t i = 0; i < count; i++)
			if (is_kept[i])
				table->cells.items[kept++] = table_cells(table, row)[i];
	table->cells.count = kept;
	table->columns.count = 0;
	for (size_t i = 0; i < count; i++)
		if (is_kept[i])
			table->columns.items[table->columns.count++] = columns[i];
}

static struct error *annotate(struct printer *printer, char *listing, const char *source_info)
{
	struct annotation annotation = { .printer = printer, .source_info = source_info };
	struct model *model = printer->model;
	struct error *err = model_load_locations(model);

	if (err)
		return err;
	vector_push(&annotation.table.columns, (struct column){ "hot", "", "", false });
	measures_add_columns(model, &model->measures, &annotation.table);
	err = add_lines(&annotation, listing);
	drop_idle_columns(&annotation.table);
	if (!err)
		printer_table(printer, &annotation.table);
	table_deinit(&annotation.table);
	table_deinit(&annotation.whole);
	map_deinit(&annotation.rows);
	free(annotation.name);
	return err;
}

struct error *gdb_list_main(const char *program UNUSED, int argc, char **argv)
{
	struct printer printer = { .program = "dwell print", .out = stdout };
	AUTO_DEINIT(buffer_deinit) struct buffer listing = { 0 }, source_info = { 0 };
	struct error *err;

	if (argc != 4)
		return error_new("only GDB runs this");
	if (!(err = file_read(argv[2], MAX_LISTING_SIZE, &listing)) &&
	    !(err = file_read(argv[3], MAX_LISTING_SIZE, &source_info)) &&
	    !(err = defaults_open(&printer, &(text_list){ (const char *[]){ argv[1] }, 1, 1 })))
		err = annotate(&printer, buffer_string(&listing), buffer_string(&source_info));
	printer_fail(&printer, err);
	return printer_finish(&printer);
}
