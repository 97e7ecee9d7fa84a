/*
 * Puts wrappers in front of functions by rewriting pointers, never code. Objects that are loaded
 * later, lazy binding and dlsym get the wrapper too; the runtime's own calls do not. Nothing here
 * allocates, or is safe in a signal handler.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>

struct loaded;

struct trace_hook {
	const char *name;
	const char
		*version; /* NULL for the default; an older one with other code needs its own row */
	void *wrapper;

	/* Set by trace_hooks_resolve, from the first object that defines the name. */
	void *real;	  /* NULL if none does: the row is then left out */
	const char *file; /* of that object; "" for the program, whose own calls pass no pointer */
};

#define TRACE_REAL(hook, function) ((__typeof__(&(function)))(hook).real)

/* Changes nothing in the process. */
void trace_hooks_resolve(struct trace_hook *hooks, size_t count);
/* Resolves them too. It may be repeated. */
void trace_hooks_install(struct trace_hook *hooks, size_t count);
void trace_hooks_remove(const struct trace_hook *hooks, size_t count);

/* Preloaded, we are initialised first of all, when no code of the program or of libc has run. */
bool trace_is_before_libc(void);

/* What a name means to the program, or NULL. Unlike dlsym, it allocates nothing when it fails. */
void *trace_find_symbol(const char *name, const char *version);
/* If *@slot, in a loaded object, is @from, make it @to, also if it is read-only. */
bool trace_swap_pointer(void **slot, const void *from, void *to);
/* The same where the object is known. False if it is not @from, or cannot be written. */
bool trace_swap_word(const struct loaded *object, void **slot, const void *from, void *to);
