/* What runs at an address of the kernel, from /proc/kallsyms. It follows modules and BPF programs.
 */
#pragma once

#include <stdint.h>

#include "collector/base/error.h"
#include "collector/object/object.h"

/* The kernel proper, a module, or one piece of generated code such as a BPF program. */
struct kernel_image {
	char *path; /* "[kernel]", "[ext4]" */
	uint64_t start, size;
	uint8_t build_id[BUILD_ID_MAX_SIZE];
	size_t build_id_size;
	uint64_t identity; /* equal wherever and whenever the same code is loaded */
};

/* Valid until the next look-up. */
struct kernel_place {
	const struct kernel_image *image;
	const char *name;
	uint64_t offset, size; /* of the function, in the image */
};

struct kernel_names;

/*
 * Reads the symbols, which takes about 50 ms and 6 MB. @root is "" but in tests, where it holds a
 * proc and a sys. Hidden addresses are an error that says how to see them.
 */
MUST_CHECK struct error *kernel_names_create(const char *root, struct kernel_names **ret);
void kernel_names_destroy(struct kernel_names *names);
DEFINE_AUTO(struct kernel_names, kernel_names_destroy)

/* False where no name is known for sure. @now is monotonic, and paces the looks for new code. */
bool kernel_names_find(struct kernel_names *names, uint64_t address, uint64_t now,
		       struct kernel_place *ret);

/*
 * For one who hears every PERF_RECORD_KSYMBOL of the machine, in order with the samples: code with
 * a short life then gets its name. A NULL @name says that it is gone.
 */
void kernel_names_hear(struct kernel_names *names, uint64_t start, uint64_t size, const char *name);
/* Some were lost. */
void kernel_names_forget_heard(struct kernel_names *names);
