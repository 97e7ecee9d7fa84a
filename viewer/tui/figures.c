#include "config.h"

#include "viewer/tui/figures.h"

#include <stdio.h>

#include "viewer/views/measures.h"
#include "viewer/views/plain_rows.h"

struct figure figure_of(const struct model *model, size_t metric, uint64_t value)
{
	const struct cell cell = metric_cell(&model->session->metrics.items[metric], value);
	AUTO_DEINIT(buffer_deinit) struct buffer text = { 0 };
	struct figure figure;

	plain_value(&cell, &text);
	snprintf(figure.text, sizeof(figure.text), "%s", value ? buffer_string(&text) : "0");
	return figure;
}

struct figure figure_of_share(double share)
{
	struct figure figure;

	if (share > 0 && share < 0.001)
		return (struct figure){ "<0.1%" };
	snprintf(figure.text, sizeof(figure.text), "%.*f%%", share > 0 && share < 1,
		 share < 1 ? MIN(100 * share, 99.9) : 100 * share);
	return figure;
}
