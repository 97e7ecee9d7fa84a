#include "config.h"

#include "viewer/symbols/symbols.h"

#include <inttypes.h>

#include "collector/base/file.h"
#include "collector/base/text.h"
#include "viewer/symbols/debug_info.h"
#include "viewer/symbols/demangle.h"
#include "viewer/symbols/generated.h"
#include "viewer/symbols/image.h"
#include "viewer/symbols/segments.h"

struct module {
	char *identity;
	const struct load_object *object;
	VECTOR(const struct load_object *) namers; /* in the kernel, each names only what it saw */
	VECTOR(char *) copies;
	text_list originals, archives;
	bool is_loaded;
	struct image *image;
	code_ranges declared; /* by symbol records */
	line_table declared_lines;
	struct map by_address, by_start; /* function ids */
	struct debug_info *debug_info;	 /* on demand */
	struct map chains;		 /* by address */
	struct map parts;		 /* the addresses in them */
};

struct symbols {
	struct map modules; /* by the hash of their identity */
	VECTOR(struct function) functions;
	VECTOR(struct location) locations; /* the artificial functions' have their ids */
	struct map inlined;		   /* function ids, by source function */
	struct map definitions;		   /* source functions, by function id */
	struct map tail_callers;	   /* chains, by caller and callee */
	struct map generated;		   /* function ids, by the hash of their symbol */
	struct map objects;		   /* location ids, by the hash of a file's name */
	source_frames frames;		   /* for one address at a time */
	text_list warnings;
};

struct symbols *symbols_create(void)
{
	struct symbols *symbols = NEW(struct symbols);

	vector_push(&symbols->functions, (struct function){ .name = xstrdup("<Total>") });
	for (size_t i = 0; i < ARTIFICIAL_COUNT; i++)
		vector_push(&symbols->functions,
			    (struct function){ .name = xstrdup(artificial_names[i]) });
	for (function_id id = 0; id < symbols->functions.count; id++)
		vector_push(&symbols->locations, (struct location){ .function = id });
	return symbols;
}

static void module_destroy(struct module *module)
{
	vector_for_each (copy, &module->copies)
		free(*copy);
	vector_deinit(&module->copies);
	vector_deinit(&module->namers);
	vector_deinit(&module->originals);
	vector_deinit(&module->archives);
	map_deinit(&module->parts);
	vector_deinit(&module->declared);
	vector_deinit(&module->declared_lines);
	debug_info_destroy(module->debug_info);
	map_deinit(&module->chains);
	image_destroy(module->image);
	map_deinit(&module->by_address);
	map_deinit(&module->by_start);
	free(module->identity);
	free(module);
}

void symbols_destroy(struct symbols *symbols)
{
	if (!symbols)
		return;
	map_for_each (entry, &symbols->modules)
		module_destroy(entry->pointer);
	map_deinit(&symbols->modules);
	vector_for_each (function, &symbols->functions)
		free(function->name);
	vector_deinit(&symbols->functions);
	vector_deinit(&symbols->locations);
	vector_deinit(&symbols->frames);
	map_deinit(&symbols->inlined);
	map_deinit(&symbols->tail_callers);
	map_deinit(&symbols->definitions);
	map_deinit(&symbols->generated);
	map_deinit(&symbols->objects);
	vector_for_each (warning, &symbols->warnings)
		free((char *)*warning);
	vector_deinit(&symbols->warnings);
	free(symbols);
}

static char *identity_of(const struct load_object *object)
{
	if (object->type == STORED_KERNEL)
		return xasprintf("kernel %s %" PRIu64 " %s", object->build_id, object->size,
				 object->path);
	if (object->type == STORED_GENERATED || object->symbols.count)
		return xasprintf("generated %p", (const void *)object);
	if (*object->build_id)
		return xasprintf("%" PRIu64 " build %s", object->type, object->build_id);
	return xasprintf("%" PRIu64 " file %" PRIu64 " %" PRIu64 " %s", object->type, object->size,
			 object->mtime, object->path);
}

static void offer_files(struct module *module, const struct experiment *experiment,
			const struct load_object *object)
{
	/* Descendants come straight after their founder, whose archives they share. */
	if (*object->archive && !strchr(object->archive, '/') &&
	    !(experiment->is_descendant && module->copies.count &&
	      access(vector_last(&module->copies), R_OK) == 0))
		vector_push(&module->copies, path_join(experiment->archives, object->archive));
	if (!module->archives.count ||
	    !text_equal(vector_last(&module->archives), experiment->archives))
		vector_push(&module->archives, experiment->archives);
	if (!module->originals.count || !text_equal(vector_last(&module->originals), object->path))
		vector_push(&module->originals, object->path);
}

/* *@ret_key is where it is, or would be. */
static struct module *find_module(const struct symbols *symbols, const char *identity,
				  uint64_t *ret_key)
{
	struct module *module;

	*ret_key = hash_bytes(identity, strlen(identity));
	while ((module = map_get(&symbols->modules, *ret_key)) &&
	       !text_equal(module->identity, identity))
		*ret_key = hash_next(*ret_key);
	return module;
}

void symbols_inherit(struct symbols *symbols, struct symbols *old)
{
	map_for_each (entry, &old->modules) {
		struct module *module = entry->pointer;
		uint64_t key;
		struct module *heir = find_module(symbols, module->identity, &key);

		if (!heir || heir->is_loaded || !module->image)
			continue;
		heir->image = TAKE(module->image);
		heir->debug_info = TAKE(module->debug_info);
		image_hand_over(heir->image, heir->object);
		if (heir->debug_info)
			debug_info_hand_over(heir->debug_info, path_base(heir->object->path),
					     &symbols->warnings);
	}
}

struct module *symbols_module(struct symbols *symbols, const struct experiment *experiment,
			      uint32_t object)
{
	if (object == ARTIFICIAL_OBJECT)
		return NULL;
	const struct load_object *stored = &experiment->objects.items[object];
	AUTO_FREE char *identity = identity_of(stored);
	uint64_t key;
	struct module *module = find_module(symbols, identity, &key);

	if (!module) {
		module = map_insert(&symbols->modules, key)->pointer = NEW(struct module);
		module->identity = TAKE(identity);
		module->object = stored;
	}
	if (stored->symbols.count)
		vector_push(&module->namers, stored);
	offer_files(module, experiment, stored);
	return module;
}

/* Of all the failures, a bad copy says most, and a copy that was never made least. */
static void try_file(struct module *module, const char *path, bool is_copy, struct error **cause)
{
	if (module->image)
		return;
	struct error *err = image_open(path, module->object, is_copy, &module->image);
	if (err && !*cause && !(is_copy && err->errnum == ENOENT))
		*cause = TAKE(err);
	error_destroy(err);
}

static void read_image(struct symbols *symbols, struct module *module)
{
	vector_for_each (folder, &module->archives)
		image_add_archives(module->image, *folder);
	const char *warning = image_warning(module->image);
	if (warning)
		vector_push(&symbols->warnings, warning);
}

static void load(struct symbols *symbols, struct module *module)
{
	const struct load_object *object = module->object;
	AUTO(error_destroy) struct error *cause = NULL;

	module->is_loaded = true;
	vector_for_each (namer, &module->namers)
		vector_for_each (symbol, &(*namer)->symbols)
			code_ranges_add(&module->declared, symbol->offset, symbol->size,
					symbol->name);
	code_ranges_sort(&module->declared);
	module->declared_lines = generated_lines(object);
	if (object->type == STORED_ELF) {
		vector_for_each (path, &module->copies)
			try_file(module, *path, true, &cause);
		vector_for_each (path, &module->originals)
			try_file(module, *path, false, &cause);
	}
	if (module->image)
		read_image(symbols, module);
	else if (object->type != STORED_GENERATED && object->type != STORED_KERNEL)
		vector_push(&symbols->warnings,
			    xasprintf("no function names for %s, only offsets: %s",
				      path_base(object->path),
				      cause ? cause->message : "it was unreadable when recorded"));
}

static function_id add_function(struct symbols *symbols, struct module *module,
				const struct code_range *range, bool is_declared)
{
	const char *path = *module->object->path ? module->object->path : GENERATED_PATH;
	AUTO_FREE char *name = NULL;

	if (range->name && is_declared && !text_starts_with(range->name, "_"))
		name = xstrdup(range->name);
	else if (range->name && text_ends_with(range->name, "_") &&
		 debug_info_has_fortran_suffix(symbols_debug_info(symbols, module), range->start,
					       range->name))
		name = xstrndup(range->name, strlen(range->name) - 1);
	else if (range->name)
		name = demangle_symbol(range->name);
	else if (module->image)
		name = xasprintf("<static>@0x%" PRIx64, range->start);
	else
		name = xasprintf("%s+0x%" PRIx64, path_base(path), range->start);
	const struct function function = {
		.name = text_printable(*name ? name : "<unnamed>"),
		.symbol = range->name,
		.object_path = path,
		.unit_name = range->source,
		.module = module,
		.address = range->start,
		.size = range->end - range->start,
		.is_kernel = module->object->type == STORED_KERNEL,
		.is_stripped = !range->name && module->image,
	};
	vector_push(&symbols->functions, function);
	return symbols->functions.count - 1;
}

/* A function may be compiled many times. Without a source file, its name identifies it. */
static struct map_entry *generated_entry(struct symbols *symbols, const char *name)
{
	for (uint64_t key = hash_bytes(name, strlen(name));; key = hash_next(key)) {
		struct map_entry *entry = map_insert(&symbols->generated, key);

		if (!entry->value ||
		    text_equal(symbols->functions.items[entry->value].symbol, name))
			return entry;
	}
}

static function_id look_up(struct symbols *symbols, struct module *module, uint64_t address)
{
	struct code_range range = { .start = address, .end = address };

	if (!module->is_loaded)
		load(symbols, module);
	const struct code_range *declared = code_ranges_find(&module->declared, address);
	if (declared)
		range = *declared;
	else if (module->image)
		range = image_function_at(module->image, address);
	if (range.is_part)
		map_insert(&module->parts, address);

	const bool goes_by_name = declared && module->object->type == STORED_GENERATED &&
				  !generated_line_at(&module->declared_lines, address).file;
	struct map_entry *entry = goes_by_name ? generated_entry(symbols, range.name)
					       : map_insert(&module->by_start, range.start);
	if (!entry->value)
		entry->value = add_function(symbols, module, &range, declared);
	return entry->value;
}

static uint64_t address_of(const struct frame *frame)
{
	return frame->offset - !!(frame->flags & FRAME_RETURN);
}

function_id symbols_resolve(struct symbols *symbols, struct module *module,
			    const struct frame *frame)
{
	const uint64_t address = address_of(frame);

	if (!module && frame->offset < ARTIFICIAL_COUNT)
		return FIRST_ARTIFICIAL + frame->offset;
	if (!module || address == MAP_NO_KEY)
		return FIRST_ARTIFICIAL + ARTIFICIAL_UNKNOWN;
	struct map_entry *entry = map_insert(&module->by_address, address);
	if (!entry->value)
		entry->value = look_up(symbols, module, address);
	return entry->value;
}

uint64_t symbols_linker_names(struct module *module, uint64_t address, text_list *names)
{
	return module->image ? image_linker_names(module->image, address, names) : 0;
}

bool symbols_is_part(const struct module *module, const struct frame *frame)
{
	return module && map_find(&module->parts, address_of(frame));
}

const struct load_object *symbols_object(const struct module *module)
{
	return module->object;
}

struct image *symbols_image(struct symbols *symbols, struct module *module)
{
	if (!module->is_loaded)
		load(symbols, module);
	return module->image;
}

struct debug_info *symbols_debug_info(struct symbols *symbols, struct module *module)
{
	if (!module->is_loaded)
		load(symbols, module);
	if (!module->debug_info)
		module->debug_info = debug_info_create(
			module->image, path_base(module->object->path), &symbols->warnings);
	return module->debug_info;
}

static function_id inlined_function(struct symbols *symbols, struct module *module,
				    const struct source_function *source)
{
	struct map_entry *entry = map_insert(&symbols->inlined, (uintptr_t)source);

	if (entry->value)
		return entry->value;
	AUTO_FREE char *readable = source->is_symbol ? demangle_symbol(source->name) : NULL;
	const struct function function = {
		.name = text_printable(readable ? readable : source->name),
		.symbol = source->is_symbol ? source->name : NULL,
		.object_path = module->object->path,
		.is_inlined = true,
		.module = module,
	};
	entry->value = symbols->functions.count;
	vector_push(&symbols->functions, function);
	map_insert(&symbols->definitions, entry->value)->pointer = (void *)source;
	return entry->value;
}

static uint64_t packed(uint32_t high, uint32_t low)
{
	return (uint64_t)high << 32 | low;
}

static struct location_chain unpacked(uint64_t chain)
{
	return (struct location_chain){ chain >> 32, (uint32_t)chain };
}

struct location_chain symbols_locate(struct symbols *symbols, struct module *module,
				     const struct frame *frame)
{
	const function_id owner = symbols_resolve(symbols, module, frame);
	const uint64_t address = address_of(frame);

	if (owner < FIRST_ARTIFICIAL + ARTIFICIAL_COUNT)
		return (struct location_chain){ owner, 1 };
	struct map_entry *entry = map_insert(&module->chains, address);
	if (!entry->value) {
		debug_info_frames(symbols_debug_info(symbols, module), address, &symbols->frames);
		if (module->declared_lines.count)
			vector_last(&symbols->frames).source =
				generated_line_at(&module->declared_lines, address);
		entry->value = packed(symbols->locations.count, symbols->frames.count);
		vector_for_each (found, &symbols->frames) {
			const function_id function =
				found->inlined ? inlined_function(symbols, module, found->inlined)
					       : owner;

			vector_push(&symbols->locations,
				    (struct location){ function, address, found->source });
		}
	}
	return unpacked(entry->value);
}

/* A function, its clones and its PLT stubs. */
static bool are_namesakes(const char *a, const char *b)
{
	const size_t length = strcspn(a, ".@");

	return length == strcspn(b, ".@") && strncmp(a, b, length) == 0;
}

static struct location_chain find_tail_caller(struct symbols *symbols, struct location caller,
					      struct function callee)
{
	const struct location_chain none = { 0 };
	struct module *module = symbols_function(symbols, caller.function)->module;
	const uint64_t target = callee.module == module ? callee.address : 0;
	struct frame entry = { .offset =
				       debug_info_call_target(module->debug_info, caller.address) };
	struct frame site = { 0 };

	if (!entry.offset || entry.offset == target ||
	    !debug_info_jumps_to(module->debug_info, entry.offset, callee.symbol, target,
				 &site.offset))
		return none;
	const function_id called = symbols_resolve(symbols, module, &entry);
	const char *symbol = symbols_function(symbols, called)->symbol;
	if (!symbol || are_namesakes(symbol, callee.symbol))
		return none;
	if (site.offset)
		return symbols_locate(symbols, module, &site);
	vector_push(&symbols->locations,
		    (struct location){ .function = called, .address = entry.offset });
	return (struct location_chain){ symbols->locations.count - 1, 1 };
}

struct location_chain symbols_tail_caller(struct symbols *symbols, location_id caller,
					  function_id callee)
{
	const struct location *call = symbols_location(symbols, caller);
	const struct function *function = symbols_function(symbols, callee);

	if (!call->source.file || !function->symbol)
		return (struct location_chain){ 0 };
	struct map_entry *entry = map_find(&symbols->tail_callers, packed(caller, callee));
	if (!entry) {
		const struct location_chain chain = find_tail_caller(symbols, *call, *function);

		entry = map_insert(&symbols->tail_callers, packed(caller, callee));
		entry->value = packed(chain.first, chain.count);
	}
	return unpacked(entry->value);
}

size_t symbols_location_count(const struct symbols *symbols)
{
	return symbols->locations.count;
}

const struct location *symbols_location(const struct symbols *symbols, location_id id)
{
	return &symbols->locations.items[id];
}

location_id symbols_object_location(struct symbols *symbols, const char *path)
{
	const char *base = path_base(path);
	struct map_entry *entry = map_insert(&symbols->objects, hash_bytes(base, strlen(base)));

	if (entry->value)
		return entry->value;
	AUTO_FREE char *name = *base == '<' ? xstrdup(base) : xasprintf("<%s>", base);
	entry->value = symbols->locations.count;
	vector_push(&symbols->locations, (struct location){ .function = symbols->functions.count });
	vector_push(&symbols->functions,
		    (struct function){ .name = text_printable(name), .object_path = path });
	return entry->value;
}

text_list symbols_aliases(const struct symbols *symbols, function_id id)
{
	const struct function *function = symbols_function(symbols, id);
	text_list aliases = { 0 };

	if (function->symbol && !function->is_inlined && function->module->image)
		image_aliases(function->module->image, function->address, &aliases);
	return aliases;
}

struct source_line symbols_definition(struct symbols *symbols, function_id id)
{
	const struct function *function = symbols_function(symbols, id);
	const struct source_function *inlined = map_get(&symbols->definitions, id);

	if (inlined)
		return inlined->declared;
	if (!function->module)
		return (struct source_line){ 0 };
	if (function->module->declared_lines.count)
		return generated_line_at(&function->module->declared_lines, function->address);
	return debug_info_definition(symbols_debug_info(symbols, function->module),
				     function->address);
}

line_table symbols_lines(struct symbols *symbols, struct module *module, const char *file,
			 uint64_t start, uint64_t end)
{
	struct debug_info *debug_info = symbols_debug_info(symbols, module);

	if (module->declared_lines.count)
		return generated_lines_within(&module->declared_lines, file, start, end);
	return debug_info_lines(debug_info, file, start, end);
}

struct cursor symbols_code(struct symbols *symbols, struct module *module, uint64_t address)
{
	if (!module->is_loaded)
		load(symbols, module);
	return segments_bytes_at(module->image ? image_elf(module->image) : NULL, address);
}

size_t symbols_function_count(const struct symbols *symbols)
{
	return symbols->functions.count;
}

const struct function *symbols_function(const struct symbols *symbols, function_id id)
{
	return &symbols->functions.items[id];
}

const text_list *symbols_warnings(const struct symbols *symbols)
{
	return &symbols->warnings;
}
