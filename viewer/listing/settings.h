/* What the user chose for listings. All zeroes is the default. */
#pragma once

#include "viewer/analysis/session.h"
#include "viewer/symbols/source_file.h"

#define DEFAULT_SEARCH_PATH "$expts:."

enum listing_kind {
	LISTING_SOURCE,
	LISTING_DISASSEMBLY,
	LISTING_KIND_COUNT,
};

enum remark_class {
	REMARK_BASIC = 1 << 0, /* whatever was done */
	REMARK_VERSION = 1 << 1,
	REMARK_PARALLEL = 1 << 2,
	REMARK_QUERY = 1 << 3, /* whatever was not done, and why */
	REMARK_LOOP = 1 << 4,
	REMARK_PIPE = 1 << 5,
	REMARK_INLINE = 1 << 6,
	REMARK_MEMOPS = 1 << 7,
	REMARK_FRONT_END = 1 << 8,
	REMARK_CODEGEN = 1 << 9,
	REMARK_CONTROL_FLOW = 1 << 10,
	REMARK_ALL = (1 << 11) - 1,
};

struct listing_style {
	unsigned hidden_classes; /* enum remark_class */
	bool has_threshold;
	unsigned threshold;
	bool hides_source, annotates_source, shows_bytes; /* in a disassembly */
};

struct listing_settings {
	struct listing_style styles[LISTING_KIND_COUNT];
	char *search_path;	 /* NULL for the default */
	VECTOR(char *) prefixes; /* old, new, old, new... */
};

void listing_settings_deinit(struct listing_settings *settings);
void listing_settings_add_path(struct listing_settings *settings, const char *folders);

/* These change nothing if they fail. */
MUST_CHECK struct error *listing_style_parse(struct listing_style *style, const char *spec);
MUST_CHECK struct error *listing_style_set_threshold(struct listing_style *style, const char *text);
/* In percent. */
unsigned listing_style_threshold(const struct listing_style *style);

/* The settings as places to look in, with `$expts` spelled out. */
struct search_places {
	struct source_places places;
	char *text;
};

struct search_places search_places_of(const struct listing_settings *settings,
				      const struct session *session);
void search_places_deinit(struct search_places *search);
