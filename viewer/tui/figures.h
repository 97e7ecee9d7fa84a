/* Values of metrics outside of tables. */
#pragma once

#include "viewer/views/model.h"

struct figure {
	char text[40];
};

/* Such as "1.250 s". */
struct figure figure_of(const struct model *model, size_t metric, uint64_t value);
/* Such as "12.5%". Only none is 0% and only all is 100%. */
struct figure figure_of_share(double share);

static inline double share_of(uint64_t part, uint64_t whole)
{
	return whole ? (double)part / (double)whole : 0;
}
