/* The values of each side on the lines of one build's source listing. */
#pragma once

#include "viewer/listing/listing.h"
#include "viewer/views/compared.h"

/* Sum by the listing's lines. Code that has no place among them adds a warning to the listing. */
void compared_source_sum(struct comparison *comparison, struct listing *listing);
/* Fill a table that has a row for each entry, and a column for `##` before the compared ones. */
void compared_source_fill(const struct model *model, const struct comparison *comparison,
			  struct listing *listing, struct table *table);
/* A file is shown as the last side built it, which is likeliest to be what is on disk. */
void compared_source_retarget(const struct session *session, struct listing_target *target);
