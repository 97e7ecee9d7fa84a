#include "config.h"

#include "viewer/listing/listing.h"

#include "collector/base/file.h"
#include "collector/base/text.h"
#include "viewer/symbols/clones.h"

enum {
	TAB_WIDTH = 8
};

struct listing listing_start(const struct session *session, const struct listing_target *target,
			     const struct listing_settings *settings, enum listing_kind kind)
{
	return (struct listing){ .session = session,
				 .target = target,
				 .style = &settings->styles[kind],
				 .search = search_places_of(settings, session),
				 .map = code_map_of(session->symbols, target) };
}

void entries_deinit(entry_list *entries)
{
	vector_for_each (entry, entries)
		free(entry->text);
	vector_deinit(entries);
}

void listing_deinit(struct listing *listing)
{
	map_for_each (entry, &listing->files) {
		struct listed_file *file = entry->pointer;

		source_file_deinit(&file->file);
		vector_deinit(&file->lines);
		remarks_deinit(&file->remarks);
		free(file);
	}
	map_deinit(&listing->files);
	entries_deinit(&listing->entries);
	vector_for_each (heading, &listing->headings)
		free(*heading);
	vector_deinit(&listing->headings);
	code_map_deinit(&listing->map);
	search_places_deinit(&listing->search);
}

void listing_heading(struct listing *listing, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	AUTO_FREE char *text = xvasprintf(format, args);
	va_end(args);
	vector_for_each (heading, &listing->headings)
		if (text_equal(*heading, text))
			return;
	vector_push(&listing->headings, TAKE(text));
}

/* Any experiment that has the module may have archived the file. */
static struct error *open_source(struct listing *listing, struct module *module, const char *path,
				 struct source_file *ret)
{
	const struct session *session = listing->session;
	uint8_t md5[MD5_SIZE];
	const bool has_md5 =
		debug_info_find_md5(symbols_debug_info(session->symbols, module), path, md5);
	struct source_query query = { NULL, symbols_object(module), path, has_md5 ? md5 : NULL };
	struct error *err = NULL;

	*ret = (struct source_file){ 0 };
	for (size_t i = 0; i < session->experiments.count; i++) {
		const struct experiment *experiment = session->experiments.items[i];
		bool has_module = false;

		for (size_t object = 0; object < experiment->objects.count; object++)
			has_module |= session->modules.items[i][object] == module;
		if (!has_module || (query.experiment &&
				    text_equal(query.experiment->archives, experiment->archives)))
			continue;
		query.experiment = experiment;
		error_destroy(err);
		source_file_deinit(ret);
		err = source_file_open(&query, &listing->search.places, ret);
		if (!err && ret->state <= SOURCE_OLDER)
			break;
	}
	return err;
}

static void split_lines(struct listed_file *file)
{
	char *next = buffer_string(&file->file.text);
	char *const end = next + file->file.text.size;

	next += text_byte_order_mark(next);
	while (next < end) {
		char *stop = memchr(next, '\n', end - next) ?: end;

		*stop = '\0';
		if (stop > next && stop[-1] == '\r')
			stop[-1] = '\0';
		vector_push(&file->lines, next);
		next = stop + 1;
	}
}

static void read_remarks(struct listing *listing, struct listed_file *file)
{
	struct remark_query query = { .source = file->path,
				      .found_at =
					      file->file.is_archived ? NULL : file->file.found_at,
				      .object = symbols_object(listing->target->module),
				      .folders = &listing->search.places.folders };

	vector_for_each (piece, &listing->map.pieces)
		if (piece->definition.file && !listing->target->is_whole)
			vector_push(&query.units, piece->definition.file);
	remarks_find(&query, &file->remarks);
	vector_deinit(&query.units);
	vector_for_each (warning, &file->remarks.warnings)
		listing_heading(listing, "Warning: %s", *warning);
	if (file->remarks.compiler && !(listing->style->hidden_classes & REMARK_VERSION))
		listing_heading(listing, "Compiler: %s", file->remarks.compiler);
}

const struct listed_file *listing_file(struct listing *listing, const char *path)
{
	uint64_t key = hash_bytes(path, strlen(path));
	struct listed_file *file;

	for (; (file = map_get(&listing->files, key)); key = hash_next(key))
		if (same_file(file->path, path))
			return file;
	file = map_insert(&listing->files, key)->pointer = NEW(struct listed_file);
	const bool is_main = same_file(path, listing->target->file);
	AUTO(error_destroy)
	struct error *err = open_source(listing, listing->target->module, path, &file->file);

	file->path = path;
	if (err && is_main)
		listing_heading(listing, "Warning: %s; addpath or pathmap can say where it is",
				err->message);
	if (file->file.warning)
		listing_heading(listing, "Warning: %s", file->file.warning);
	if (is_main && file->file.found_at && !text_equal(file->file.found_at, path))
		listing_heading(listing, "Read from: %s", file->file.found_at);
	split_lines(file);
	if ((is_main || (listing->target->is_whole && !err)) &&
	    listing->style->hidden_classes != REMARK_ALL)
		read_remarks(listing, file);
	return file;
}

void listing_name_module(struct listing *listing, struct module *module)
{
	const char *path =
		*symbols_object(module)->path ? symbols_object(module)->path : "<generated>";
	const char *source = listing->target->file;

	if (module == listing->target->module) {
		const struct image *image = symbols_image(listing->session->symbols, module);

		listing_heading(listing, "Source file: %s",
				source
					?: listing->target->is_whole ? "(all)"
								     : "(unknown)");
		listing_heading(listing, "Object file: %s", image ? image_path(image) : path);
	}
	listing_heading(listing, "Load Object: %s", path);
	if (!source || module == listing->target->module)
		return;
	const struct source_file *shown = &listing_file(listing, source)->file;
	AUTO_DEINIT(source_file_deinit) struct source_file own = { 0 };
	AUTO(error_destroy) struct error *err = open_source(listing, module, source, &own);
	if (own.warning)
		listing_heading(listing, "Warning: %s", own.warning);
	else if (!err && shown->found_at && own.text.size != shown->text.size)
		listing_heading(listing, "Warning: %s was built from another version of this file",
				path);
}

void listing_add_line(struct listing *listing, const struct listed_file *file, uint32_t line,
		      bool has_values)
{
	struct buffer text = { 0 };
	size_t column = 0;

	for (const char *at = line <= file->lines.count ? file->lines.items[line - 1] : ""; *at;
	     at++) {
		const size_t width = *at == '\t' ? TAB_WIDTH - column % TAB_WIDTH : 1;

		for (size_t i = 0; i < width; i++)
			buffer_append_byte(&text, *at == '\t' ? ' ' : *at);
		column += (*at & 0xc0) == 0x80 ? 0 : width;
	}
	vector_push(&listing->entries, (struct entry){ ENTRY_SOURCE,
						       has_values,
						       { file->path, line },
						       .text = buffer_take_string(&text) });
}

void listing_add_remarks(struct listing *listing, const struct listed_file *file, uint32_t line)
{
	const struct map_entry *first = map_find(&file->remarks.by_line, line);

	for (size_t i = first ? first->value : SIZE_MAX;
	     i < file->remarks.list.count && file->remarks.list.items[i].line == line; i++)
		if (file->remarks.list.items[i].classes & ~listing->style->hidden_classes)
			vector_push(&listing->entries,
				    (struct entry){
					    ENTRY_REMARK,
					    false,
					    { file->path, line },
					    .text = xstrdup(file->remarks.list.items[i].text) });
}

void listing_add_index(struct listing *listing, const struct piece *piece, const char *other_file)
{
	struct image *image = symbols_image(listing->session->symbols, listing->target->module);
	AUTO_FREE char *name = code_name_at(image, &listing->session->naming, piece->start);
	struct buffer text = { 0 };
	size_t length = 0;
	const char *suffix = piece->symbol ? clone_source_name(piece->symbol, &length) : "";

	buffer_printf(&text, "<Function: %s", name);
	if (suffix[length] == '.')
		buffer_printf(&text, " [%s]", suffix + length + 1);
	if (other_file)
		buffer_printf(&text, ", instructions from source file %s", path_base(other_file));
	buffer_append_byte(&text, '>');
	vector_push(&listing->entries,
		    (struct entry){ ENTRY_INDEX, .text = buffer_take_string(&text) });
}
