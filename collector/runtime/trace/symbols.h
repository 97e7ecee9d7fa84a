/* The dynamic symbols of the loaded objects, read as the loader would, but with no allocation. */
#pragma once

#include <link.h>
#include <stdbool.h>
#include <time.h>

struct loaded {
	const struct dl_phdr_info *info;
	ElfW(Sym) * symbols;
	const char *names;
	const uint32_t *gnu_hash, *hash;
	const ElfW(Versym) * versions;
	const ElfW(Verdef) * definitions;
	struct relocations {
		const ElfW(Rela) * items;
		size_t count;
	} relocations[2];
	void **relro_start, **relro_end;
};

enum {
	MAX_NAMESAKES = 8
};

/* The symbols of one name in one object: its versions. */
struct namesakes {
	ElfW(Sym) * items[MAX_NAMESAKES];
	size_t count;
};

/* NULL until symbols_find_vdso_clock, and where there is none. */
extern int (*symbols_vdso_clock)(clockid_t clock, struct timespec *ret);
void symbols_find_vdso_clock(void);

/* In the order of loading, until @visit returns true. The runtime and the vDSO are left out. */
void symbols_for_each_object(bool (*visit)(const struct loaded *object, void *context),
			     void *context);
struct namesakes symbols_named(const struct loaded *object, const char *name);
/* NULL unless @object defines it. @version may be NULL. */
const ElfW(Sym) *
	symbols_definition(const struct loaded *object, const char *name, const char *version);
/* An indirect function is resolved. */
void *symbols_address(const struct loaded *object, const ElfW(Sym) * symbol);
/* The flags of the segment that holds @address, or 0. */
unsigned symbols_segment_flags(const struct dl_phdr_info *info, const void *address);
bool symbols_is_loader(const struct loaded *object);

/* The linker's names for the ends of the runtime's own code. */
extern const char __ehdr_start[] __attribute__((visibility("hidden")));
extern const char __etext[] __attribute__((visibility("hidden")));

static inline bool symbols_is_ours(const void *address)
{
	return (uintptr_t)address - (uintptr_t)__ehdr_start <
	       (uintptr_t)__etext - (uintptr_t)__ehdr_start;
}
