#include "config.h"

#include "viewer/analysis/data/allocations.h"

#include <inttypes.h>
#include <strings.h>

#include "collector/base/file.h"
#include "collector/base/text.h"
#include "viewer/analysis/stack_list.h"
#include "viewer/symbols/instructions.h"
#include "viewer/symbols/pointers.h"

enum {
	RESULT_REACH = 48, /* bytes after a call in which its result is followed */
};

struct site {
	struct data_object *object;
	const struct type_layout *layout;
};

/* Wrappers such as `xmalloc` would be the site of everything. */
static bool is_allocator(const struct function *function)
{
	static const char *const parts[] = { "malloc", "calloc", "realloc", "memalign",
					     "operator new" };
	AUTO_FREE char *name = xstrndup(function->name, strcspn(function->name, "(<"));

	for (size_t i = 0; i < ARRAY_SIZE(parts); i++)
		if (strcasestr(name, parts[i]))
			return true;
	return text_ends_with(name, "alloc") || text_ends_with(name, "Alloc") ||
	       text_equal(name, "mmap") || text_equal(name, "mmap64");
}

static const struct type_layout *global_target(struct catalog *catalog, struct module *module,
					       uint64_t address)
{
	struct variables *variables = catalog_variables(catalog, module);
	struct variable variable;
	Dwarf_Die type;

	return variables && variables_find(variables, address, &variable) && variable.entry &&
			       type_of_entry(variable.entry, &type)
		       ? layouts_of_target(&catalog->layouts, &type)
		       : NULL;
}

/* For `mov %rax, PLACE`: what the variable in that place points to. This is x86-64. */
static const struct type_layout *stored_target(struct catalog *catalog, struct module *module,
					       const struct instruction *instruction)
{
	static const uint8_t numbers[] = { 0, 2, 1, 3, 7, 6, 4, 5, 8, 9, 10, 11, 12, 13, 14, 15 };
	struct cursor code = cursor_over(instruction->bytes, instruction->size);
	const uint8_t prefix = cursor_u8(&code), opcode = cursor_u8(&code),
		      modrm = cursor_u8(&code);
	const uint64_t next = instruction->address + instruction->size;
	struct pointer_home home = { .is_in_frame = true };

	if ((prefix & ~1) != 0x48 || opcode != 0x89)
		return NULL;
	if (modrm == 0x05)
		return global_target(catalog, module, next + (uint64_t)(int32_t)cursor_u32(&code));
	if ((modrm & ~7) == 0xc0)
		home = (struct pointer_home){ .number = numbers[(modrm & 7) | (prefix & 1) << 3] };
	else if (prefix == 0x48 && modrm == 0x45)
		home.offset = (cursor_u8(&code) ^ 0x80) - 0x80;
	else if (prefix == 0x48 && modrm == 0x85)
		home.offset = (int32_t)cursor_u32(&code);
	else
		return NULL;
	return pointer_target(&catalog->layouts,
			      symbols_debug_info(catalog->session->symbols, module), next, home);
}

/* Only instructions that name all that they write, with the destination last, are passed. */
static bool keeps_result(const char *text)
{
	static const char *const readers[] = { "test", "cmpq", "je ", "jne ", "nop" };
	static const char *const writers[] = { "mov", "lea", "add", "sub", "xor", "pxor", "vmov" };

	for (size_t i = 0; i < ARRAY_SIZE(readers); i++)
		if (text_starts_with(text, readers[i]))
			return true;
	for (size_t i = 0; i < ARRAY_SIZE(writers); i++)
		if (text_starts_with(text, writers[i]))
			return !text_ends_with(text, "ax") && !text_ends_with(text, "%al");
	return false;
}

/* What the variable that takes the result of the call before @address points to. */
static const struct type_layout *result_target(struct catalog *catalog, struct module *module,
					       uint64_t address)
{
	struct symbols *symbols = catalog->session->symbols;
	const struct cursor code = symbols_code(symbols, module, address);
	AUTO_DEINIT(instructions_deinit) instruction_list list = { 0 };

	error_destroy(instructions_decode(
		&list, cursor_over(code.next, MIN(cursor_left(&code), RESULT_REACH)), address));
	vector_for_each (instruction, &list) {
		const struct type_layout *layout =
			pointer_target(&catalog->layouts, symbols_debug_info(symbols, module),
				       instruction->address, (struct pointer_home){ 0 })
				?: stored_target(catalog, module, instruction);

		if (layout || !keeps_result(instruction->text))
			return layout;
	}
	return NULL;
}

static const struct function *function_at(const struct profile *profile, node_id node)
{
	return symbols_function(profile->session->symbols, profile->nodes.items[node].function);
}

static const struct type_layout *layout_of_site(struct catalog *catalog, node_id node)
{
	const struct profile *profile = placer_profile(catalog->placer);
	const struct type_layout *layout = NULL;

	while (!layout && node != ROOT_NODE && is_allocator(function_at(profile, node))) {
		const bool is_inlined = function_at(profile, node)->is_inlined;

		node = profile->nodes.items[node].parent;
		const struct function *caller = function_at(profile, node);
		const struct location *call = symbols_location(catalog->session->symbols,
							       profile->nodes.items[node].location);
		if (!is_inlined && caller->module && !object_is_runtime(caller->object_path))
			layout = result_target(catalog, caller->module, call->address + 1);
	}
	return layout;
}

static node_id asking_node(const struct profile *profile, node_id node)
{
	node = stack_program_node(profile, node);
	while (profile->nodes.items[node].parent != ROOT_NODE &&
	       is_allocator(function_at(profile, node)))
		node = stack_program_node(profile, profile->nodes.items[node].parent);
	return node;
}

static char *name_site(const struct profile *profile, node_id node)
{
	const struct function *function = function_at(profile, node);
	const struct location *call =
		symbols_location(profile->session->symbols, profile->nodes.items[node].location);
	AUTO_FREE char *name = naming_name(&profile->session->naming, function);

	if (node == ROOT_NODE)
		return xstrdup("blocks without a stack");
	if (call->source.file && call->source.line)
		return xasprintf("%s, line %" PRIu32 " in \"%s\"", name, call->source.line,
				 path_base(call->source.file));
	return xasprintf("%s + 0x%" PRIx64, name, call->address + 1 - function->address);
}

static struct site *make_site(struct catalog *catalog, enum data_class class, size_t experiment,
			      uint64_t stack)
{
	if (!catalog->placer)
		catalog->placer = placer_create(catalog->session);

	const node_id leaf = placer_node(catalog->placer, experiment, (uint32_t)stack);
	const struct profile *profile = placer_profile(catalog->placer);
	const node_id node = asking_node(profile, leaf);
	AUTO_FREE char *name = name_site(profile, node);
	struct site *site = NEW(struct site);

	*site = (struct site){ catalog_named(catalog, class, name).object,
			       layout_of_site(catalog, leaf) };
	site->object->module_path = function_at(profile, node)->object_path;
	if (site->layout && !site->object->type)
		site->object->type = xstrdup(site->layout->name);
	return site;
}

struct data_position allocation_position(struct catalog *catalog, enum data_class class,
					 size_t experiment, const struct indexed_block *block,
					 uint64_t address)
{
	const uint64_t key = (uint64_t)experiment << 33 | block->stack << 1 | (class == DATA_HEAP);
	struct site *site = map_get(&catalog->sites, key);

	if (!site) {
		site = make_site(catalog, class, experiment, block->stack);
		map_insert(&catalog->sites, key)->pointer = site;
	}
	site->object->size = MAX(site->object->size, block->size);

	/* A block that is no array of the type has at most its head of that type. */
	const struct type_layout *layout = site->layout;
	const uint64_t offset = address - block->start;
	const bool fits = layout && (layout->is_open_ended || offset < layout->size ||
				     block->size % layout->size == 0);
	return (struct data_position){ site->object, fits ? layout : NULL, offset };
}
