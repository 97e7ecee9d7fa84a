/* The code that was added to the running kernel, as far as that is cheap to ask. */
#pragma once

#include "collector/base/map.h"
#include "collector/base/vector.h"
#include "collector/sources/kernel/names.h"

typedef VECTOR(struct kernel_image) kernel_images;

/* Append the modules. */
void kernel_loaded_modules(const char *root, kernel_images *images);
/* Fill in the build ID of the kernel, or of @module unless that is NULL. */
void kernel_loaded_build_id(const char *root, const char *module, struct kernel_image *image);
/* The size of each BPF function, by its address. Only root is told. */
void kernel_loaded_program_sizes(struct map *sizes);

/* These change with the set of modules, and of BPF programs. The second is 0 but for root. */
uint64_t kernel_loaded_module_stamp(const char *root);
uint64_t kernel_loaded_program_stamp(void);

void kernel_images_deinit(kernel_images *images);
