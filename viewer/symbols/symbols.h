/*
 * Names the frames of any number of experiments. A build of a load object is one module, however
 * many experiments use it, so that its file is read once and its functions have one id.
 */
#pragma once

#include "collector/base/cursor.h"
#include "viewer/reader/experiment.h"
#include "viewer/symbols/source.h"

#define GENERATED_PATH "<generated>" /* the `object_path` of code that has no file */

typedef uint32_t function_id; /* from 0, without gaps */

enum {
	TOTAL_FUNCTION = 0,
	FIRST_ARTIFICIAL, /* plus an enum artificial_function */
};

struct debug_info;
struct image;
struct module;

struct function {
	char *name;		 /* demangled, and safe on a terminal */
	const char *symbol;	 /* as in the symbol table, or NULL */
	const char *object_path; /* NULL for an artificial function */
	const char *unit_name;	 /* the source file of a static function, or NULL */
	uint64_t address, size;	 /* in the load object; the size is 0 if unknown */
	bool is_stripped;	 /* named `<static>@0x...` */
	bool is_kernel;
	bool is_inlined;       /* all the inlined copies of a source function; it has no address */
	struct module *module; /* NULL for an artificial function */
};

typedef uint32_t location_id; /* from 0, without gaps; 0 is that of <Total> */

/* One frame at one address. Where calls were inlined, an address has several. */
struct location {
	function_id function;
	uint64_t address; /* in the function's module; for a caller, the call's last byte */
	struct source_line source; /* for a caller, the line of the call */
};

/* Consecutive ids: the function that owns the code, then what is inlined in it, going inwards. */
struct location_chain {
	location_id first;
	uint32_t count;
};

struct symbols;

struct symbols *symbols_create(void);
void symbols_destroy(struct symbols *symbols);

/*
 * The module for an object of @experiment, which must outlive @symbols; NULL for the artificial
 * object. Each call offers one more place to find the file, so make them all before resolving.
 */
struct module *symbols_module(struct symbols *symbols, const struct experiment *experiment,
			      uint32_t object);
/* Take over the files and the DWARF that @old has read. It can then only be destroyed. */
void symbols_inherit(struct symbols *symbols, struct symbols *old);
/* The function that owns the code, which takes no DWARF. */
function_id symbols_resolve(struct symbols *symbols, struct module *module,
			    const struct frame *frame);
/* Whether a resolved frame is in a part that was split off its function, which calls it. */
bool symbols_is_part(const struct module *module, const struct frame *frame);
/* Append the symbols of the code at a located @address, as a linker has them. Returns its size. */
uint64_t symbols_linker_names(struct module *module, uint64_t address, text_list *names);
/* The same with lines and inlined calls. There is at least one location. */
struct location_chain symbols_locate(struct symbols *symbols, struct module *module,
				     const struct frame *frame);
/*
 * The frames that a tail call removed between @caller, the last of its chain, and @callee, the
 * next function in the stack. The count is 0 unless DWARF proves them.
 */
struct location_chain symbols_tail_caller(struct symbols *symbols, location_id caller,
					  function_id callee);
size_t symbols_location_count(const struct symbols *symbols);
/* Valid until the next address is located. */
const struct location *symbols_location(const struct symbols *symbols, location_id id);

/* Where a whole load object is one frame, of the function `<NAME>`, which has no module. */
location_id symbols_object_location(struct symbols *symbols, const char *path);

/* The other symbols at its address. The caller frees the list but not the texts. */
text_list symbols_aliases(const struct symbols *symbols, function_id id);
/* The file and line of a function's heading. */
struct source_line symbols_definition(struct symbols *symbols, function_id id);
/*
 * The lines of the code from @start up to @end, by address; with a @file, only that file's.
 * 0 and UINT64_MAX take the whole module. The caller frees the table.
 */
line_table symbols_lines(struct symbols *symbols, struct module *module, const char *file,
			 uint64_t start, uint64_t end);
const struct load_object *symbols_object(const struct module *module);
/* NULL if the module's file is gone. Using these two adds no functions and no locations. */
struct image *symbols_image(struct symbols *symbols, struct module *module);
struct debug_info *symbols_debug_info(struct symbols *symbols, struct module *module);
/* The bytes from @address to the end of its segment; none if the module's file is gone. */
struct cursor symbols_code(struct symbols *symbols, struct module *module, uint64_t address);

size_t symbols_function_count(const struct symbols *symbols);
/* Valid until the next address is resolved. */
const struct function *symbols_function(const struct symbols *symbols, function_id id);
/* About the modules that were needed and have no names, or DWARF that cannot be read. */
const text_list *symbols_warnings(const struct symbols *symbols);
