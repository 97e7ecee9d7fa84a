/* The functions of one ELF file: its symbol tables, its debug file's, and its unwind tables. */
#pragma once

#include <libelf.h>

#include "viewer/reader/experiment.h"
#include "viewer/symbols/ranges.h"

struct image;
struct split_search;

/* Fails unless the file is the build that @object describes. @is_copy: it is in `archives/`. */
MUST_CHECK struct error *image_open(const char *path, const struct load_object *object,
				    bool is_copy, struct image **ret);
void image_destroy(struct image *image);
DEFINE_AUTO(struct image, image_destroy)
/* @object is the same build, in an experiment that is to outlive the present one. */
void image_hand_over(struct image *image, const struct load_object *object);

/*
 * The function that holds @address. Stripped code has no name. For a clone it is the original,
 * whose range then does not hold @address.
 */
struct code_range image_function_at(struct image *image, uint64_t address);
/* Each function, clone and cold part under its own symbol, sorted and disjoint. Free them. */
code_ranges image_pieces(struct image *image);
/* The symbol whose address the loader puts in the GOT at @address, or NULL. */
const char *image_slot_name(struct image *image, uint64_t address);
/* Append the other symbols of the function at @start, best first. */
void image_aliases(struct image *image, uint64_t start, text_list *symbols);
/* Append the symbols that hold @address, a clone's own too. Returns their size, or 0. */
uint64_t image_linker_names(struct image *image, uint64_t address, text_list *symbols);
/* What is damaged or was refused, as one warning, or NULL. Free it. */
char *image_warning(struct image *image);

/* Look for debug files in this `archives/` folder first. Call it straight after opening. */
void image_add_archives(struct image *image, const char *folder);
/* Add the places where split DWARF may be. @image must outlive @search. */
void image_add_split_places(const struct image *image, struct split_search *search);

/* All that these return lives as long as @image. */
Elf *image_elf(const struct image *image);
const char *image_path(const struct image *image);
/* The file that holds DWARF: the object itself or its separate debug file. NULL if none does. */
Elf *image_debug_elf(struct image *image);
const char *image_debug_path(struct image *image);
/* Another debug file, such as dwz's shared one, by its build ID in hexadecimal; or NULL. */
Elf *image_find_by_build_id(struct image *image, const char *build_id, const char **ret_path);
