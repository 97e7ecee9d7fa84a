/* The methods of one JVM. Each is described in the experiment when a stack first has it. */
#pragma once

#include "collector/base/cursor.h"
#include "collector/sources/process.h"

#define NO_BYTECODE UINT32_MAX

struct java_method {
	uint64_t bytecodes; /* their address */
	uint32_t size;
	uint32_t class_at, name_at; /* in `descriptions` */
	uint64_t stored_offset;	    /* 0 until it is stored */
};

/* All zeroes is an empty table. */
struct java_methods {
	VECTOR(struct java_method) list;
	struct map by_id, by_address; /* to an index plus one */
	struct buffer descriptions;
	uint32_t stored_object;
	uint64_t stored_size;
};

void java_methods_deinit(struct java_methods *methods);
/* @body is that of a JAVA_CLASS record. False if it is damaged. */
bool java_methods_add_class(struct java_methods *methods, struct cursor body);
/* NULL if it is not known. Valid until the next class is added. */
struct java_method *java_methods_find(const struct java_methods *methods, const struct map *index,
				      uint64_t key);
/* Such as java.util.HashMap.put(Object, Object). The caller frees it. */
char *java_method_name(const struct java_methods *methods, const struct java_method *method);
/* The frame at the bytecode with this @index, and where its function starts. */
struct stored_frame java_method_frame(struct java_methods *methods, struct java_method *method,
				      struct process *process, uint32_t index,
				      uint64_t *ret_function);
