/* A stretch of code as the user names it: IMAGE, FUNCTION, IMAGE:FUNCTION or IMAGE:0xFROM-0xTO. */
#pragma once

#include "viewer/analysis/session.h"

#define PLACE_SYNOPSIS "IMAGE, FUNCTION, IMAGE:FUNCTION or IMAGE:0xFROM-0xTO"

struct place {
	char *image, *function; /* NULL for any */
	bool has_range;
	uint64_t first, last; /* addresses in the image, both included */
};

typedef VECTOR(struct place) place_list;

/* A bare name is an image if the session has one so called. Call place_deinit also after errors. */
MUST_CHECK struct error *place_parse(const struct session *session, const char *text,
				     struct place *ret);
void place_deinit(struct place *place);
void places_deinit(place_list *places);

/* Whether the names fit. */
bool place_has_function(const struct place *place, const struct function *function);

static inline bool place_has_address(const struct place *place, uint64_t address)
{
	return !place->has_range || (address >= place->first && address <= place->last);
}
