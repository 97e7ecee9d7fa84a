/* Flat profiles, as DCPI gives them: where the samples fell, whoever the callers were. */
#pragma once

#include "viewer/views/place.h"
#include "viewer/views/view.h"

enum flat_kind {
	FLAT_IMAGES,
	FLAT_PROCEDURES,
	FLAT_ADDRESSES,
};

struct flat_request {
	enum flat_kind kind;
	place_list places; /* none for everywhere */
	double keep;	   /* stop at this percentage of what is in them; 0 for all */
	size_t limit;
};

MUST_CHECK struct error *flat_build(struct model *model, const struct flat_request *request,
				    struct table *table);
/* What the addresses of @modules are to be read with: a title of several lines. */
const char *flat_describe(const struct session *session, const struct map *modules,
			  struct table *table);

extern const struct view_ops images_view, procedures_view, epoch_list_view;
