/* The data objects of a session: variables, allocation sites, stacks and what else holds data. */
#pragma once

#include "viewer/analysis/profile.h"
#include "viewer/symbols/layouts.h"
#include "viewer/symbols/variables.h"

enum data_class {
	DATA_VARIABLE,
	DATA_HEAP,
	DATA_MAPPING, /* from a traced mmap */
	DATA_STACK,
	DATA_SEGMENT,
	DATA_UNKNOWN,
};

extern const char *const data_class_names[];

struct data_object {
	size_t number; /* its position */
	enum data_class class;
	char *name;
	char *type;		 /* or NULL */
	const char *module_path; /* or NULL */
	uint64_t size;		 /* of a variable, or the largest block that had events; or 0 */
};

/* Where in a data object an address lies. */
struct data_position {
	struct data_object *object;
	const struct type_layout *layout; /* of the object or its elements; or NULL */
	uint64_t offset;
};

struct catalog {
	const struct session *session;
	VECTOR(struct data_object *) objects;
	struct map by_key, variables_by_module, sites, pointers;
	struct layouts layouts;
	struct placer *placer;
};

void catalog_deinit(struct catalog *catalog);

/* Found by @key, or else made with @name. */
struct data_object *catalog_object(struct catalog *catalog, enum data_class class, uint64_t key,
				   const char *name);
/* The same where the name is the key. */
struct data_position catalog_named(struct catalog *catalog, enum data_class class,
				   const char *name);
/* @address is the module's own. */
struct data_position catalog_static(struct catalog *catalog, struct module *module,
				    uint64_t address);
/* NULL if the module's file is gone. */
struct variables *catalog_variables(struct catalog *catalog, struct module *module);
/* What the variable in a register points to, at the innermost frame of @stack; or NULL. */
const struct type_layout *catalog_pointee(struct catalog *catalog, size_t experiment,
					  uint64_t stack, unsigned register_number);
