/* Annotated source and disassembly, as tables. The first column marks the hot rows. */
#pragma once

#include "viewer/analysis/comparison.h"
#include "viewer/listing/listing.h"
#include "viewer/views/model.h"

/* What a table does not say of its listing. */
struct listing_parts {
	entry_list entries;		/* by row */
	uint32_t first_line, last_line; /* of the target function in its file, or 0 */
	bool lacks_text;		/* the target's file cannot be read */
	char *found_at;			/* where it was read, unless in the archive; or NULL */
};

void listing_parts_deinit(struct listing_parts *parts);

struct listing_request {
	enum listing_kind kind;
	struct listing_target target;
	const struct listing_settings *settings;
	struct comparison *comparison; /* for source: gives the values in place of a profile */
	bool has_fields;	     /* lines and addresses get columns, and stay out of the text */
	bool marks_one_metric;	     /* `##` goes by the metric that gives the order, not by any */
	struct listing_parts *parts; /* to be filled too, or NULL */
};

/* @profile is `by_location`; or NULL, and then the table has no metrics and no marks. */
MUST_CHECK struct error *listings_build(struct model *model, struct profile *profile,
					const struct listing_request *request, struct table *table);
