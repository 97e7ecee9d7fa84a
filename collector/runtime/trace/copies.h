/* Finds the pointers to functions that a program has copied into its variables. */
#pragma once

#include "collector/runtime/trace/symbols.h"

/*
 * Calls @visit for each word of @object's variables that lies between @low and @high. The word may
 * have changed since, and may be read-only. One thread at a time may be in here.
 */
void copies_for_each(const struct loaded *object, uintptr_t low, uintptr_t high,
		     void (*visit)(void **word, void *value, void *context), void *context);
