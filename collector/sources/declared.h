/*
 * Generated code that a program has named. Each declaration gets offsets of its own in one stored
 * object, so an address that is used twice keeps the name that it had at the time of each event.
 */
#pragma once

#include "collector/base/buffer.h"
#include "collector/base/vector.h"
#include "collector/writer/stack_table.h"

struct process;
struct unwound_frame;

struct declaration {
	uint64_t address, size;
	const char *name, *alias, *source; /* any may be NULL */
	const void *lines;		   /* as SYMBOL_LINES has them */
	size_t lines_size;
};

struct declared_code {
	VECTOR(struct declared_function *) functions; /* by object and start, without overlaps */
	uint32_t stored_object;			      /* 0 until it is needed */
	uint64_t stored_size;
};

void declared_deinit(struct declared_code *code);
/* For the child of a fork. */
void declared_inherit(struct declared_code *code, const struct declared_code *parent);

/* Replaces whatever it overlaps. */
void declared_load(struct process *process, const struct declaration *declaration);
void declared_unload(struct process *process, uint64_t address);

/* If @frame is in declared code, fill in the object and offset of @ret, and its function's start.
 */
bool declared_place(struct process *process, const struct unwound_frame *frame,
		    struct stored_frame *ret, uint64_t *ret_function);
