/* What a profile says of each entry of a listing. */
#pragma once

#include "viewer/analysis/sites.h"
#include "viewer/listing/listing.h"

struct listing_values {
	const struct listing *listing;
	struct sites *lines, *instructions; /* NULL where no entry needs them */
	site_id *by_entry;		    /* TOTAL_SITE for one without events */
};

/* @profile must be `by_location`. Both must outlive the result. */
struct listing_values listing_values_of(const struct listing *listing, struct profile *profile);
void listing_values_deinit(struct listing_values *values);

struct function_value listing_value(const struct listing_values *values, size_t entry,
				    size_t metric);
