/* Names the addresses of a module's static variables, down to a member or element. */
#pragma once

#include <elfutils/libdw.h>

#include "viewer/symbols/symbols.h"

struct variables;

/* NULL if the module's file is gone. */
struct variables *variables_create(struct symbols *symbols, struct module *module);
void variables_destroy(struct variables *variables);

struct variable {
	uint64_t start, size;
	const char *symbol;
	Dwarf_Die *entry; /* or NULL */
};

/* False if no symbol holds @address. */
bool variables_find(struct variables *variables, uint64_t address, struct variable *ret);
/* As in the source. Free it. */
char *variable_name(const struct variable *variable);

/*
 * The thing of @size bytes at @address, such as `queues[2].lock`, or `queues+0x68` without DWARF.
 * NULL if no symbol holds it. Free it.
 */
char *variables_name(struct variables *variables, uint64_t address, uint64_t size);
