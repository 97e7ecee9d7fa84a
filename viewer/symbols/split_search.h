/* Finds the split units of one load object. A unit is used only if it has its skeleton's id. */
#pragma once

#include "viewer/reader/experiment.h"
#include "viewer/symbols/split_file.h"

struct split_package {
	char *path;
	bool is_tried, exists;
	struct split_file file;
};

/* Start with all zeroes, and add places in the order in which they are to be tried. */
struct split_search {
	text_list archives;
	char *home; /* the object's folder; NULL to look only in archives */
	VECTOR(struct split_package) packages;
};

/* @folder must outlive @search. */
void split_search_add_archives(struct split_search *search, const struct load_object *object,
			       const char *folder);
/* Where the build left its files. */
void split_search_add_originals(struct split_search *search, const struct load_object *object);
void split_search_deinit(struct split_search *search);

/* The names of copies in archives/. The caller frees them. */
char *split_unit_archive_name(uint64_t id);
char *split_package_archive_name(const struct load_object *object);

struct found_split {
	uint64_t id;
	struct split_unit unit;
	struct split_file own;		  /* its .dwo file, or else */
	const struct split_file *package; /* one of the search's */
};

bool split_is_skeleton(Dwarf_Die *unit);
/* @search must outlive @ret, which is all zeroes before. */
MUST_CHECK struct error *split_search_find(struct split_search *search, Dwarf_Die *skeleton,
					   struct found_split *ret);
void found_split_deinit(struct found_split *found);
