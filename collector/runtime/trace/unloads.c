#include "config.h"

#include "collector/runtime/trace/unloads.h"

#include "collector/runtime/trace/area.h"
#include "collector/runtime/trace/hooks.h"
#include "collector/runtime/trace/readable.h"
#include "collector/runtime/trace/symbols.h"

void *unloads_next_free;
static void **loader_slot;

/* The first of a link_map's private members points to the map itself. */
static __attribute__((noinline)) void inspect(const struct link_map *block)
{
	const void *const *self = (const void *const *)(block + 1);

	if (block && readable_probe((uint64_t)self) && *self == block)
		area_note_unload();
}

/* Ends in a jump, so that a hook on `free` sees the loader as its caller. */
static void loader_free(void *block)
{
	inspect(block);
	((void (*)(void *))unloads_next_free)(block);
}

/* To the loader, as to everyone, `free` may be a PLT entry of a program that is not a PIE. */
static bool find_slot(const struct loaded *object, void *context)
{
	const struct namesakes found = symbols_named(object, "free");
	void **address = context;

	if (!*address && found.count && found.items[0]->st_value)
		*address = symbols_address(object, found.items[0]);
	if (!*address || !symbols_is_loader(object))
		return false;
	for (void **slot = object->relro_start; slot < object->relro_end; slot++)
		if (*slot == *address)
			loader_slot = slot;
	return true;
}

void unloads_watch(void)
{
	void *address = NULL;

	if (loader_slot)
		return;
	/* Whatever went while nobody watched. */
	area_note_unload();
	symbols_for_each_object(find_slot, &address);
	unloads_next_free = address;
	if (loader_slot && !trace_swap_pointer(loader_slot, address, loader_free))
		loader_slot = NULL;
}

void unloads_unwatch(void)
{
	if (loader_slot && trace_swap_pointer(loader_slot, loader_free, unloads_next_free))
		loader_slot = NULL;
}

bool unloads_are_watched(void)
{
	return loader_slot;
}
