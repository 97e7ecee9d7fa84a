/* Annotated source and disassembly, as tables. The first column marks the hot rows. */
#pragma once

#include "viewer/analysis/comparison.h"
#include "viewer/listing/listing.h"
#include "viewer/views/model.h"

struct listing_request {
	enum listing_kind kind;
	struct listing_target target;
	const struct listing_settings *settings;
	struct comparison *comparison; /* for source: gives the values in place of a profile */
	bool has_fields; /* lines and addresses get columns, and stay out of the text */
};

/* @profile is `by_location`; or NULL, and then the table has no metrics and no marks. */
MUST_CHECK struct error *listings_build(struct model *model, struct profile *profile,
					const struct listing_request *request, struct table *table);
