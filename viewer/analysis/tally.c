#include "config.h"

#include "viewer/analysis/tally.h"

#include <strings.h>

#include "collector/base/text.h"

enum {
	PREFETCH_DISTANCE = 24 /* in rows */
};

struct kind_tally {
	size_t width;
	/* A metric for each distinct field, which gives the values of that column. */
	const struct stored_metric *columns[KIND_MAX_FIELDS + 1];
	uint64_t counted;		    /* a bit for each class */
	uint64_t *cells[FIELD_MAX_CLASSES]; /* by class, stack and column; NULL until needed */
};

static size_t column_of(const struct kind_tally *kind, const struct stored_metric *metric)
{
	size_t column = 0;

	while (column < kind->width && kind->columns[column]->field != metric->field)
		column++;
	return column;
}

struct tally tally_start(const struct experiment *experiment, bool counts_samples)
{
	struct kind_tally *kinds = xcalloc(experiment->kinds.count, sizeof(*kinds));

	for (size_t i = 0; i < experiment->kinds.count; i++) {
		vector_for_each (metric, &experiment->kinds.items[i].metrics) {
			kinds[i].counted |= metric->classes;
			if (column_of(&kinds[i], metric) == kinds[i].width)
				kinds[i].columns[kinds[i].width++] = metric;
		}
	}
	return (struct tally){ experiment, counts_samples,
			       xcalloc(experiment->stacks.count, sizeof(bool)), kinds };
}

void tally_deinit(struct tally *tally)
{
	for (size_t i = 0; i < tally->experiment->kinds.count; i++)
		for (size_t class = 0; class < FIELD_MAX_CLASSES; class ++)
			free(tally->kinds[i].cells[class]);
	free(tally->kinds);
	free(tally->is_used);
}

static inline uint64_t class_of(const struct event_batch *batch, size_t row)
{
	return batch->classes ? batch->classes[row] : 0;
}

static void make_cells(const struct tally *tally, struct kind_tally *kind,
		       const struct event_batch *batch)
{
	uint64_t present = 0;

	for (size_t row = 0; row < batch->rows; row++)
		present |= UINT64_C(1) << class_of(batch, row);
	present &= kind->counted;
	for (size_t class = 0; class < FIELD_MAX_CLASSES; class ++)
		if (present >> class & 1 && !kind->cells[class])
			kind->cells[class] = xcalloc(tally->experiment->stacks.count,
						     kind->width * sizeof(uint64_t));
}

static void count_samples(const struct kind_tally *kind, const struct event_batch *batch,
			  size_t row, uint64_t *cell)
{
	for (size_t i = 0; i < kind->width; i++) {
		const uint64_t *values = event_batch_values(batch, kind->columns[i]);

		/* Imported stacks come summed, and this metric's values are their counts. */
		if (values && text_equal(kind->columns[i]->name, "samples"))
			cell[i] += values[row];
		else if (!values || values[row])
			cell[i] += batch->counts ? batch->counts[row] : 1;
	}
}

void tally_add(void *context, const struct event_batch *batch)
{
	const struct tally *tally = context;
	struct kind_tally *kind = &tally->kinds[batch->kind - tally->experiment->kinds.items];
	const uint64_t *stacks = batch->stacks;
	const uint64_t *values[ARRAY_SIZE(kind->columns)];
	const size_t width = kind->width, rows = batch->rows;

	make_cells(tally, kind, batch);
	for (size_t i = 0; i < width; i++)
		values[i] = event_batch_values(batch, kind->columns[i]);
	for (size_t row = 0; row < rows; row++) {
		const size_t ahead = MIN(row + PREFETCH_DISTANCE, rows - 1);
		const uint64_t class = class_of(batch, row),
			       *later = kind->cells[class_of(batch, ahead)];

		if (later)
			__builtin_prefetch(later + stacks[ahead] * width, true);
		if (!kind->cells[class])
			continue;
		uint64_t *cell = kind->cells[class] + stacks[row] * width;
		tally->is_used[stacks[row]] = true;
		if (tally->counts_samples)
			count_samples(kind, batch, row, cell);
		else
			for (size_t i = 0; i < width; i++)
				cell[i] += values[i] ? values[i][row] : 1;
	}
}

static uint64_t spread(const struct tally *tally, const struct kind_tally *kind,
		       const struct stored_metric *metric, const uint32_t *places, uint64_t *sums)
{
	const size_t column = column_of(kind, metric), stacks = tally->experiment->stacks.count;
	uint64_t total = 0;

	for (size_t class = 0; class < FIELD_MAX_CLASSES; class ++) {
		const uint64_t *cells = metric->classes >> class & 1 ? kind->cells[class] : NULL;

		for (size_t stack = 0; cells && stack < stacks; stack++) {
			const uint64_t value = cells[stack * kind->width + column];

			if (value)
				sums[places[stack]] += value;
			total += value;
		}
	}
	return total;
}

uint64_t tally_spread(const struct tally *tally, const char *name, const uint32_t *places,
		      uint64_t *sums)
{
	uint64_t total = 0;

	for (size_t i = 0; i < tally->experiment->kinds.count; i++)
		vector_for_each (metric, &tally->experiment->kinds.items[i].metrics)
			if (strcasecmp(metric->name, name) == 0)
				total += spread(tally, &tally->kinds[i], metric, places, sums);
	return total;
}
