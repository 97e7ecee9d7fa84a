/* The functions of one ELF file: its symbol tables, its debug file's, and its unwind tables. */
#pragma once

#include "viewer/reader/experiment.h"
#include "viewer/symbols/ranges.h"

struct image;

/* Fails unless the file is the build that @object describes. @is_copy: it is in `archives/`. */
MUST_CHECK struct error *image_open(const char *path, const struct load_object *object,
				    bool is_copy, struct image **ret);
void image_destroy(struct image *image);
DEFINE_AUTO(struct image, image_destroy)

/* The function that holds @address. Stripped code has no name. */
struct code_range image_function_at(struct image *image, uint64_t address);
