#include "config.h"

#include "collector/runtime/trace/openmp_guest.h"

#include <dlfcn.h>
#include <limits.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

ompt_callback_t volatile guest_callbacks[OMPT_EVENT_LIMIT];

static ompt_start_tool_result_t *guest;
static ompt_function_lookup_t real_lookup;
static ompt_set_callback_t real_set;
static ompt_get_callback_t real_get;
static uint64_t shared_events;

static void try_library(const char *path, unsigned version, const char *runtime)
{
	void *library = dlopen(path, RTLD_LAZY);
	tool_starter *start = library ? (tool_starter *)dlsym(library, "ompt_start_tool") : NULL;

	guest = start ? start(version, runtime) : NULL;
	if (library && !guest)
		dlclose(library);
}

void guest_find(tool_starter *next, unsigned version, const char *runtime)
{
	guest = next ? next(version, runtime) : NULL;
	for (const char *list = getenv("OMP_TOOL_LIBRARIES"); !guest && list && *list;) {
		const size_t length = strcspn(list, ":");
		char path[PATH_MAX];

		if (length && length < sizeof(path)) {
			*(char *)mempcpy(path, list, length) = '\0';
			try_library(path, version, runtime);
		}
		list += length + (list[length] == ':');
	}
}

static bool is_shared(ompt_callbacks_t event)
{
	return (unsigned)event < OMPT_EVENT_LIMIT && shared_events >> event & 1;
}

static ompt_set_result_t set_callback(ompt_callbacks_t event, ompt_callback_t callback)
{
	if (!is_shared(event))
		return real_set(event, callback);
	guest_callbacks[event] = callback;
	return ompt_set_always;
}

static int get_callback(ompt_callbacks_t event, ompt_callback_t *ret)
{
	if (!is_shared(event))
		return real_get(event, ret);
	*ret = guest_callbacks[event];
	return *ret != NULL;
}

static ompt_interface_fn_t look_up(const char *name)
{
	if (!strcmp(name, "ompt_set_callback"))
		return (ompt_interface_fn_t)set_callback;
	if (!strcmp(name, "ompt_get_callback"))
		return (ompt_interface_fn_t)get_callback;
	return real_lookup(name);
}

void guest_initialize(ompt_function_lookup_t lookup, int device, uint64_t shared)
{
	real_lookup = lookup;
	real_set = (ompt_set_callback_t)lookup("ompt_set_callback");
	real_get = (ompt_get_callback_t)lookup("ompt_get_callback");
	shared_events = shared;
	if (!guest || guest->initialize(look_up, device, &guest->tool_data))
		return;
	/* It has declined, and must hear no more. */
	guest = NULL;
	for (unsigned event = 1; event < OMPT_EVENT_LIMIT; event++)
		set_callback((ompt_callbacks_t)event, NULL);
}

void guest_finalize(void)
{
	if (guest && guest->finalize)
		guest->finalize(&guest->tool_data);
}
