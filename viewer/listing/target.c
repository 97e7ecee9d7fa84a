#include "config.h"

#include "viewer/listing/target.h"

#include <inttypes.h>

#include "collector/base/file.h"
#include "collector/base/text.h"
#include "viewer/listing/stem.h"

static struct listing_target function_at(struct module *module, uint64_t address, uint64_t size,
					 struct source_line definition)
{
	return (struct listing_target){ .module = module,
					.file = definition.file,
					.is_function = true,
					.address = address,
					.size = size,
					.definition = definition };
}

struct error *target_of_function(struct symbols *symbols, function_id id,
				 struct listing_target *ret)
{
	const struct function *function = symbols_function(symbols, id);

	if (!function->module)
		return error_new("%s has no code of its own", function->name);
	*ret = function_at(function->module, function->address, function->size,
			   symbols_definition(symbols, id));
	ret->is_inlined = function->is_inlined;
	return NULL;
}

static char *full_name(const struct code_range *function)
{
	return function->name ? demangle_symbol(function->name)
			      : xasprintf("<static>@0x%" PRIx64, function->start);
}

static bool is_called(const struct code_range *function, const char *name, bool by_stem)
{
	AUTO_FREE char *full = full_name(function);

	if (by_stem)
		return name_has_stem(full, name);
	return text_equal(full, name) || (function->name && text_equal(function->name, name));
}

/* With no @name, all of them. */
static void add_functions(struct symbols *symbols, struct module *module, const char *name,
			  bool by_stem, target_list *found)
{
	struct image *image = symbols_image(symbols, module);
	code_ranges pieces = image ? image_pieces(image) : (code_ranges){ 0 };

	vector_for_each (piece, &pieces) {
		const struct code_range function = image_function_at(image, piece->start);
		const bool is_fortran_name =
			name && function.name && is_with_underscore(function.name, name) &&
			debug_info_has_fortran_suffix(symbols_debug_info(symbols, module),
						      function.start, function.name);

		if (function.start != piece->start ||
		    (name && !is_fortran_name && !is_called(&function, name, by_stem)))
			continue;
		vector_push(found,
			    function_at(module, piece->start, piece->end - piece->start,
					debug_info_definition(symbols_debug_info(symbols, module),
							      piece->start)));
	}
	vector_deinit(&pieces);
}

static void add_by_name(struct symbols *symbols, struct module *module, const char *name,
			target_list *found)
{
	add_functions(symbols, module, name, false, found);
}

static void add_by_stem(struct symbols *symbols, struct module *module, const char *name,
			target_list *found)
{
	add_functions(symbols, module, name, true, found);
}

target_list targets_of_module(struct symbols *symbols, struct module *module)
{
	target_list all = { 0 };

	add_functions(symbols, module, NULL, false, &all);
	return all;
}

static bool path_ends_in(const char *path, const char *name)
{
	while (text_starts_with(name, "./"))
		name += strlen("./");
	return path && *name && text_ends_with(path, name) &&
	       (text_equal(path, name) || path[strlen(path) - strlen(name) - 1] == '/');
}

static void add_file(struct module *module, const char *path, const char *name, target_list *found)
{
	if (!path_ends_in(path, name))
		return;
	vector_for_each (target, found)
		if (same_file(target->file, path))
			return;
	vector_push(found, (struct listing_target){ .module = module, .file = path });
}

static void add_files(struct symbols *symbols, struct module *module, const char *name,
		      target_list *found)
{
	line_table lines = symbols_lines(symbols, module, NULL, 0, UINT64_MAX);

	for (size_t i = 0; i < lines.count; i++)
		if (!i || lines.items[i].source.file != lines.items[i - 1].source.file)
			add_file(module, lines.items[i].source.file, name, found);
	vector_deinit(&lines);
}

static void search_modules(const struct session *session, const char *name, target_list *found,
			   void (*add)(struct symbols *, struct module *, const char *,
				       target_list *))
{
	struct map seen = { 0 };

	for (size_t i = 0; i < session->experiments.count; i++) {
		for (size_t object = 0; object < session->experiments.items[i]->objects.count;
		     object++) {
			struct module *module = session->modules.items[i][object];

			if (module && !map_insert(&seen, (uintptr_t)module)->value++)
				add(session->symbols, module, name, found);
		}
	}
	map_deinit(&seen);
}

static int by_file(const void *left, const void *right)
{
	return strcmp(((const struct listing_target *)left)->file,
		      ((const struct listing_target *)right)->file);
}

static void describe(struct symbols *symbols, const struct listing_target *target,
		     struct buffer *out)
{
	const char *place = target->file ?: symbols_object(target->module)->path;

	if (!target->is_function) {
		buffer_append_string(out, place);
		return;
	}
	const struct code_range function =
		image_function_at(symbols_image(symbols, target->module), target->address);
	AUTO_FREE char *name = full_name(&function);
	buffer_printf(out, "%s in %s at 0x%" PRIx64, name, place, target->address);
}

static struct error *choose(struct symbols *symbols, const target_list *found, const char *name,
			    const char *choice, struct listing_target *ret)
{
	AUTO_DEINIT(buffer_deinit) struct buffer list = { 0 };
	const bool is_address = choice && text_starts_with(choice, "0x");

	if (!found->count)
		return error_from_errno(ENOENT, "%s", name);
	for (size_t i = 0; i < found->count; i++) {
		*ret = found->items[i];
		if (found->count == 1 || (choice && strtoull(choice, NULL, is_address ? 16 : 10) ==
							    (is_address ? ret->address : i + 1)))
			return NULL;
		buffer_printf(&list, "%s %zu for ", i ? ";" : "", i + 1);
		describe(symbols, ret, &list);
	}
	return error_new("'%s' names %zu %s, so put a number after it:%s", name, found->count,
			 ret->is_function ? "functions" : "files", buffer_string(&list));
}

struct error *target_find(const struct session *session, const char *name, const char *choice,
			  struct listing_target *ret)
{
	struct symbols *symbols = session->symbols;
	target_list found = { 0 };

	/* Files with recorded code first: finding the others takes every line table. */
	for (location_id id = 0; id < symbols_location_count(symbols); id++) {
		const struct location *location = symbols_location(symbols, id);

		add_file(symbols_function(symbols, location->function)->module,
			 location->source.file, name, &found);
	}
	if (!found.count)
		search_modules(session, name, &found, add_by_name);
	if (!found.count)
		search_modules(session, name, &found, add_by_stem);
	if (!found.count)
		search_modules(session, name, &found, add_files);
	if (found.count && !found.items[0].is_function)
		vector_sort(&found, by_file);
	struct error *err = choose(symbols, &found, name, choice, ret);
	vector_deinit(&found);
	return err;
}

struct error *target_set_context(struct symbols *symbols, struct listing_target *target,
				 const char *name)
{
	target_list found = { 0 };
	struct listing_target file = { 0 };

	add_files(symbols, target->module, name, &found);
	vector_sort(&found, by_file);
	struct error *err = NULL;
	if (found.count == 1)
		file = found.items[0];
	else if (found.count)
		err = error_new("'%s' could be %s or %s: give more of its path", name,
				found.items[0].file, found.items[1].file);
	else
		err = error_new("%s has no code from a file '%s'",
				path_base(symbols_object(target->module)->path), name);
	vector_deinit(&found);
	target->file = file.file;
	return err;
}

const char *target_split_context(char *name)
{
	char *last = strrchr(name, '"');
	char *first = last && !last[1] ? memrchr(name, '"', last - name) : NULL;

	if (!first || first == name || first + 1 == last)
		return NULL;
	*first = *last = '\0';
	return first + 1;
}
