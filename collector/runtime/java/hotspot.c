#include "config.h"

#include "collector/runtime/java/hotspot.h"

#include <dlfcn.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

/* In these releases an id points to the method's address, and frames are as arch/hotspot.h says. */
enum {
	FIRST_KNOWN_RELEASE = 9,
	LAST_KNOWN_RELEASE = 25,
};

static uint64_t constants_offset, constants_size;

/* The variable gHotSpotVM@table@suffix. */
static uint64_t exported(void *jvm, const char *table, const char *suffix)
{
	char name[64];

	snprintf(name, sizeof(name), "gHotSpotVM%s%s", table, suffix);

	const uint64_t *variable = dlsym(jvm, name);
	return variable ? *variable : 0;
}

static uint64_t word_at(uint64_t address)
{
	return *(const uint64_t *)address;
}

static bool is_named(uint64_t address, const char *name)
{
	const char *text = (const char *)word_at(address);

	return text && strcmp(text, name) == 0;
}

/* The @column of the row for @type, and for its @field if that is not NULL; or 0. */
static uint64_t look_up(void *jvm, const char *type, const char *field, const char *column)
{
	const char *table = field ? "Struct" : "Type";
	const uint64_t stride = exported(jvm, table, "EntryArrayStride");
	const uint64_t type_at = exported(jvm, table, "EntryTypeNameOffset");
	const uint64_t field_at = exported(jvm, table, "EntryFieldNameOffset");
	const uint64_t column_at = exported(jvm, table, column);

	for (uint64_t row = exported(jvm, table, "s");
	     row && stride && column_at && word_at(row + type_at); row += stride)
		if (is_named(row + type_at, type) && (!field || is_named(row + field_at, field)))
			return word_at(row + column_at);
	return 0;
}

void hotspot_init(JavaVM *vm, jvmtiEnv *jvmti)
{
	jint version = 0;
	Dl_info library;

	(*jvmti)->GetVersionNumber(jvmti, &version);

	const int release = (version & JVMTI_VERSION_MASK_MAJOR) >> JVMTI_VERSION_SHIFT_MAJOR;
	if (release < FIRST_KNOWN_RELEASE || release > LAST_KNOWN_RELEASE || !dladdr(*vm, &library))
		return;

	void *jvm = dlopen(library.dli_fname, RTLD_LAZY | RTLD_NOLOAD);
	if (!jvm)
		return;
	constants_offset = look_up(jvm, "Method", "_constMethod", "EntryOffsetOffset");
	constants_size = look_up(jvm, "ConstMethod", NULL, "EntrySizeOffset");
	dlclose(jvm);
}

struct method_place hotspot_place(jmethodID id)
{
	const uint64_t method =
		id && constants_offset && constants_size ? word_at((uintptr_t)id) : 0;

	if (!method)
		return (struct method_place){ 0 };
	return (struct method_place){
		(const void *)method,
		(const void *)(word_at(method + constants_offset) + constants_size),
	};
}
