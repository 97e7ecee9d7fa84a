/*
 * Names the frames of any number of experiments. A build of a load object is one module, however
 * many experiments use it, so that its file is read once and its functions have one id.
 */
#pragma once

#include "viewer/reader/experiment.h"

typedef uint32_t function_id; /* from 0, without gaps */

enum {
	TOTAL_FUNCTION = 0
};

struct function {
	char *name;		 /* demangled, and safe on a terminal */
	const char *symbol;	 /* as in the symbol table, or NULL */
	const char *object_path; /* NULL for an artificial function */
	uint64_t address, size;	 /* in the load object; the size is 0 if unknown */
	bool is_stripped;	 /* named `<static>@0x...` */
};

struct symbols;
struct module;

struct symbols *symbols_create(void);
void symbols_destroy(struct symbols *symbols);

/*
 * The module for an object of @experiment, which must outlive @symbols; NULL for the artificial
 * object. Each call offers one more place to find the file, so make them all before resolving.
 */
struct module *symbols_module(struct symbols *symbols, const struct experiment *experiment,
			      uint32_t object);
function_id symbols_resolve(struct symbols *symbols, struct module *module,
			    const struct frame *frame);

size_t symbols_function_count(const struct symbols *symbols);
/* Valid until the next address is resolved. */
const struct function *symbols_function(const struct symbols *symbols, function_id id);
/* One for each module that was needed and has no names. */
const text_list *symbols_warnings(const struct symbols *symbols);
