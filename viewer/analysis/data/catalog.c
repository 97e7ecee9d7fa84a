#include "config.h"

#include "viewer/analysis/data/catalog.h"

#include "collector/base/file.h"
#include "collector/base/text.h"
#include "viewer/symbols/pointers.h"

const char *const data_class_names[] = {
	[DATA_VARIABLE] = "variable", [DATA_HEAP] = "heap",	  [DATA_MAPPING] = "mmap",
	[DATA_STACK] = "stack",	      [DATA_SEGMENT] = "segment", [DATA_UNKNOWN] = "unknown",
};

void catalog_deinit(struct catalog *catalog)
{
	vector_for_each (object, &catalog->objects) {
		free((*object)->name);
		free((*object)->type);
		free(*object);
	}
	map_for_each (entry, &catalog->variables_by_module)
		variables_destroy(entry->pointer);
	map_for_each (entry, &catalog->sites)
		free(entry->pointer);
	vector_deinit(&catalog->objects);
	map_deinit(&catalog->by_key);
	map_deinit(&catalog->variables_by_module);
	map_deinit(&catalog->sites);
	map_deinit(&catalog->pointers);
	layouts_deinit(&catalog->layouts);
	if (catalog->placer)
		placer_destroy(catalog->placer);
}

static uint64_t hash_pair(uint64_t a, uint64_t b)
{
	return hash_bytes((const uint64_t[]){ a, b }, 2 * sizeof(uint64_t));
}

struct data_object *catalog_object(struct catalog *catalog, enum data_class class, uint64_t key,
				   const char *name)
{
	struct map_entry *entry = map_insert(&catalog->by_key, hash_pair(class, key));

	if (!entry->pointer) {
		struct data_object *object = entry->pointer = NEW(struct data_object);

		*object = (struct data_object){ catalog->objects.count, class,
						.name = xstrdup(name) };
		vector_push(&catalog->objects, object);
	}
	return entry->pointer;
}

struct data_position catalog_named(struct catalog *catalog, enum data_class class, const char *name)
{
	return (struct data_position){
		.object = catalog_object(catalog, class, hash_bytes(name, strlen(name)), name)
	};
}

struct variables *catalog_variables(struct catalog *catalog, struct module *module)
{
	if (!map_find(&catalog->variables_by_module, (uintptr_t)module))
		map_insert(&catalog->variables_by_module, (uintptr_t)module)->pointer =
			variables_create(catalog->session->symbols, module);
	return map_get(&catalog->variables_by_module, (uintptr_t)module);
}

struct data_position catalog_static(struct catalog *catalog, struct module *module,
				    uint64_t address)
{
	struct variables *variables = catalog_variables(catalog, module);
	const char *path = symbols_object(module)->path;
	struct variable variable;
	Dwarf_Die type;

	if (!variables || !variables_find(variables, address, &variable)) {
		AUTO_FREE char *name = xasprintf("%s, outside any variable", path_base(path));

		return catalog_named(catalog, DATA_SEGMENT, name);
	}
	const bool has_type = variable.entry && type_of_entry(variable.entry, &type);
	struct data_object *object = catalog_object(
		catalog, DATA_VARIABLE, hash_pair((uintptr_t)module, variable.start), "");
	if (!object->module_path) {
		free(object->name);
		object->name = variable_name(&variable);
		object->type = has_type ? type_name(&type) : NULL;
		object->module_path = path;
		object->size = variable.size;
	}
	return (struct data_position){ object,
				       has_type ? layouts_of(&catalog->layouts, &type) : NULL,
				       address - variable.start };
}

const struct type_layout *catalog_pointee(struct catalog *catalog, size_t experiment,
					  uint64_t stack, unsigned register_number)
{
	const struct session *session = catalog->session;
	const struct experiment *source = session->experiments.items[experiment];
	const struct frame *frame = &source->frames.items[source->stacks.items[stack].frame];
	struct module *module = session->modules.items[experiment][frame->object];
	const uint64_t key =
		hash_pair(hash_pair((uintptr_t)module, frame->offset), register_number);

	if (module && !map_find(&catalog->pointers, key))
		map_insert(&catalog->pointers, key)->value = (uintptr_t)pointer_target(
			&catalog->layouts, symbols_debug_info(session->symbols, module),
			frame->offset, (struct pointer_home){ .number = register_number });
	return map_get(&catalog->pointers, key);
}
