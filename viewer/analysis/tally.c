#include "config.h"

#include "viewer/analysis/tally.h"

#include <strings.h>

#include "collector/base/text.h"

enum {
	GROUP = 512,		/* rows whose cells are found before any is changed */
	PREFETCH_DISTANCE = 32, /* in rows */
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

/* NULL if no metric counts the class. */
static uint64_t *cells_of(const struct tally *tally, struct kind_tally *kind, uint64_t class)
{
	if (!kind->cells[class] && kind->counted >> class & 1)
		kind->cells[class] =
			xcalloc(tally->experiment->stacks.count, kind->width * sizeof(uint64_t));
	return kind->cells[class];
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

/* Short loops, since the processor then has more cache misses under way at once. */
static void add_group(const struct tally *tally, struct kind_tally *kind,
		      const struct event_batch *batch, size_t first, size_t count)
{
	uint64_t *cells[GROUP], uncounted[ARRAY_SIZE(kind->columns)] = { 0 };
	const uint64_t *stacks = batch->stacks + first;
	const size_t width = kind->width;
	bool *is_used = tally->is_used;

	for (size_t i = 0; i < count; i++) {
		uint64_t *all = cells_of(tally, kind, class_of(batch, first + i));

		cells[i] = all ? all + stacks[i] * width : uncounted;
		if (all)
			is_used[stacks[i]] = true;
	}
	for (size_t i = 0; tally->counts_samples && i < count; i++)
		count_samples(kind, batch, first + i, cells[i]);
	for (size_t column = 0; !tally->counts_samples && column < width; column++) {
		const uint64_t *values = event_batch_values(batch, kind->columns[column]);

		for (size_t i = 0; i < count; i++) {
			__builtin_prefetch(cells[MIN(i + PREFETCH_DISTANCE, count - 1)], true);
			cells[i][column] += values ? values[first + i] : 1;
		}
	}
}

void tally_add(void *context, const struct event_batch *batch)
{
	const struct tally *tally = context;
	struct kind_tally *kind = &tally->kinds[batch->kind - tally->experiment->kinds.items];

	for (size_t first = 0; first < batch->rows; first += GROUP)
		add_group(tally, kind, batch, first, MIN(batch->rows - first, GROUP));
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
