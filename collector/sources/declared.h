/*
 * Generated code that a program has named. Each declaration gets offsets of its own in one stored
 * object, so an address that is used twice keeps the name that it had at the time of each event.
 */
#pragma once

#include "collector/base/buffer.h"
#include "collector/base/map.h"
#include "collector/base/vector.h"
#include "collector/writer/stack_table.h"

struct process;
struct unwound_frame;

enum declaration_origin {
	DECLARED_BY_CALL,
	DECLARED_IN_OBJECT, /* these two name only code that has no file */
	DECLARED_IN_MAP,
};

struct declaration {
	enum declaration_origin origin;
	uint64_t address, size;
	const char *name, *alias, *source; /* any may be NULL */
	const void *lines;		   /* as SYMBOL_LINES has them */
	size_t lines_size;
	void *detail; /* NULL, or a block from malloc that is taken over, even if it is refused */
};

struct declared_code {
	VECTOR(struct declared_function *) functions; /* by object and start, without overlaps */
	uint32_t stored_object;			      /* 0 until it is needed */
	uint64_t stored_size;
	uint64_t serial; /* of the latest declaration */
	bool is_full;
	uint32_t unnamed_object; /* holds code without a name, by address; 0 until it is needed */
	struct map unnamed;	 /* the addresses in it that wait for a name */
};

void declared_deinit(struct declared_code *code);
/* For the child of a fork. */
void declared_inherit(struct declared_code *code, const struct declared_code *parent);

/* Replaces whatever it overlaps. Returns a serial number, or 0 if it is refused. */
uint64_t declared_load(struct process *process, const struct declaration *declaration);
void declared_unload(struct process *process, uint64_t address);
/* Unload the declaration with this number, unless it has been replaced. */
void declared_withdraw(struct process *process, uint64_t address, uint64_t serial);
/* The detail of the code without a file at @address, or NULL. */
void *declared_detail(const struct process *process, uint64_t address);
/* After some lines of a map: they also name the events that came before them. */
void declared_name_earlier(struct process *process);

/* If @frame is in generated code, fill in the object and offset of @ret, and its function. */
bool declared_place(struct process *process, const struct unwound_frame *frame,
		    struct stored_frame *ret, uint64_t *ret_function);
