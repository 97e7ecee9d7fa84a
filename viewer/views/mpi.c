#include "config.h"

#include "viewer/views/mpi.h"

#include <inttypes.h>

#include "viewer/analysis/mpi.h"
#include "viewer/analysis/ranks.h"

enum {
	MAIN_PARTS = 8,
	MOST_BLOCKS = 32,
	BAR_WIDTH = 12,
};

struct chart {
	bool is_by_rank, is_of_bytes;
};

struct bar {
	int64_t key; /* a function or a rank */
	uint64_t weight;
	struct mpi_sums sums;
	struct bars *parts;
};

struct bars {
	VECTOR(struct bar) list;
	struct map indexes; /* from 1, by key + 1 */
};

void mpi_add_notes(const struct session *session, struct table *table)
{
	size_t loaded;
	const size_t size = ranks_count(session, &loaded);
	uint64_t correction = 0, margin = 0;
	bool is_unchecked = false;

	vector_for_each (experiment, &session->experiments) {
		const struct host_clock *clock = &(*experiment)->clock;

		correction = MAX(correction, clock->correction < 0 ? -(uint64_t)clock->correction
								   : (uint64_t)clock->correction);
		margin = MAX(margin, clock->margin);
		is_unchecked |=
			clock->is_foreign && !clock->is_checked && (*experiment)->rank != NO_RANK;
	}
	if (loaded < size)
		vector_push(&table->notes, table_text(table, "Only %zu of the %zu ranks %s loaded.",
						      loaded, size, loaded == 1 ? "is" : "are"));
	if (margin || correction)
		vector_push(
			&table->notes,
			table_text(
				table,
				"The hosts' clocks were corrected by up to %.6f s, and agree within %.6f s.",
				(double)correction / 1e9, (double)margin / 1e9));
	if (is_unchecked)
		vector_push(
			&table->notes,
			"Some hosts' clocks could not be compared, and are taken as they were.");
}

static struct bar *add_to(struct bars *bars, int64_t key, const struct mpi_sums *sums,
			  struct chart chart)
{
	struct map_entry *known = map_insert(&bars->indexes, (uint64_t)(key + 1));

	if (!known->value) {
		vector_push(&bars->list, (struct bar){ .key = key });
		known->value = bars->list.count;
	}

	struct bar *bar = &bars->list.items[known->value - 1];
	mpi_sums_add(&bar->sums, sums);
	bar->weight = chart.is_of_bytes
			      ? bar->sums.bytes[MESSAGE_SENT] + bar->sums.bytes[MESSAGE_RECEIVED]
			      : bar->sums.time;
	return bar;
}

static int compare_bars(const void *left, const void *right)
{
	const struct bar *a = left, *b = right;

	return COMPARE(b->weight, a->weight) ?: COMPARE(a->key, b->key);
}

static void bars_deinit(struct bars *bars)
{
	vector_deinit(&bars->list);
	map_deinit(&bars->indexes);
}

static const char *name_of(struct table *table, int64_t key, bool is_rank)
{
	if (!is_rank)
		return mpi_kind.fields[MPI_FIELD_FUNCTION].value_names[key];
	return key == NO_RANK ? artificial_names[ARTIFICIAL_UNKNOWN]
			      : table_text(table, "Rank %" PRId64, key);
}

static void add_row(struct table *table, struct row row, const struct mpi_sums *sums, double share)
{
	struct cell *cell = table_add_row(table, row);
	const int length = (int)(MIN(share, 1) * BAR_WIDTH + 0.5);

	*cell++ = cell_of_unit(UNIT_NANOSECONDS, sums->time);
	*cell++ = cell_of_unit(UNIT_NUMBER, sums->calls);
	for (size_t way = 0; way < MESSAGE_WAY_COUNT; way++)
		*cell++ = cell_of_unit(UNIT_BYTES, sums->bytes[way]);
	*cell = cell_of_text(table_text(table, "%-*.*s", BAR_WIDTH, length, "############"));
}

static void add_parts(struct table *table, struct bars *parts, bool are_ranks, double scale)
{
	const size_t count = parts->list.count, shown = count > MAIN_PARTS + 1 ? MAIN_PARTS : count;
	struct mpi_sums rest = { 0 };

	vector_sort(&parts->list, compare_bars);
	for (size_t i = 0; i < count; i++) {
		const struct bar *part = &parts->list.items[i];

		if (i < shown)
			add_row(table,
				(struct row){ name_of(table, part->key, are_ranks), .depth = 2,
					      .has_sibling = i + 1 < count },
				&part->sums, (double)part->weight * scale);
		else
			mpi_sums_add(&rest, &part->sums);
	}
	if (shown < count)
		add_row(table,
			(struct row){ table_text(table, "(%zu other %s)", count - shown,
						 are_ranks ? "ranks" : "functions"),
				      .depth = 2 },
			&rest, 0);
}

static struct error *read_chart(struct model *model, const struct view_request *request,
				struct table *table, struct chart chart)
{
	const struct column columns[] = {
		{ "mpitime", "Time", "sec.", !chart.is_of_bytes },
		{ "mpicalls", "Calls", "", false },
		{ "mpibytessent", "Bytes", "sent", chart.is_of_bytes },
		{ "mpibytesrcvd", NULL, "received", false },
		{ "chart", "Chart", "", false },
	};
	AUTO_DEINIT(mpi_summary_deinit) struct mpi_summary summary = { 0 };
	AUTO_DEINIT(bars_deinit) struct bars bars = { 0 };
	struct error *err = mpi_summary_read(model->session, &summary);

	if (err)
		return err;
	vector_for_each (cell, &summary.cells) {
		struct bar *bar = add_to(&bars, chart.is_by_rank ? cell->rank : cell->function,
					 &cell->sums, chart);

		bar->parts = bar->parts ?: NEW(struct bars);
		add_to(bar->parts, chart.is_by_rank ? cell->function : cell->rank, &cell->sums,
		       chart);
	}
	vector_sort(&bars.list, compare_bars);
	table->style = TABLE_TREE;
	table->title = table_text(table,
				  chart.is_by_rank
					  ? "Ranks sorted by MPI %s, each with its main functions"
					  : "MPI functions sorted by %s, each with its main ranks",
				  chart.is_of_bytes ? "bytes" : "time");
	table_add_columns(table, columns, ARRAY_SIZE(columns));
	add_row(table, (struct row){ .name = "<Total>" }, &summary.total, 0);

	const size_t shown = view_limit(request, bars.list.count, table);
	for (size_t i = 0; i < bars.list.count; i++) {
		const struct bar *bar = &bars.list.items[i];
		const double scale = 1 / (double)MAX(bars.list.items[0].weight, 1);

		if (i < shown) {
			add_row(table,
				(struct row){ name_of(table, bar->key, chart.is_by_rank),
					      .depth = 1, .has_sibling = i + 1 < shown },
				&bar->sums, (double)bar->weight * scale);
			add_parts(table, bar->parts, !chart.is_by_rank, scale);
		}
		bars_deinit(bar->parts);
		free(bar->parts);
	}
	mpi_add_notes(model->session, table);
	return NULL;
}

static void add_pair_notes(const struct model *model, const struct mpi_summary *summary,
			   struct table *table)
{
	if (summary->unpaired_bytes)
		vector_push(&table->notes, table_text(table,
						      "Collective calls sent %" PRIu64
						      " more bytes, which have no one receiver.",
						      summary->unpaired_bytes));
	mpi_add_notes(model->session, table);
}

static const char *block_name(struct table *table, size_t block, size_t width, size_t size)
{
	const size_t first = block * width, last = MIN(first + width, size) - 1;

	return first == last ? table_text(table, "%zu", first)
			     : table_text(table, "%zu-%zu", first, last);
}

static struct error *read_matrix(struct model *model, struct table *table, bool is_of_bytes)
{
	AUTO_DEINIT(mpi_summary_deinit) struct mpi_summary summary = { 0 };
	struct error *err = mpi_summary_read(model->session, &summary);
	size_t loaded, size = ranks_count(model->session, &loaded);
	uint64_t sums[MOST_BLOCKS][MOST_BLOCKS] = { 0 };

	if (err)
		return err;
	vector_for_each (pair, &summary.pairs)
		size = MAX(size, (size_t)pair->receiver + 1);

	const size_t width = size ? (size - 1) / MOST_BLOCKS + 1 : 1,
		     blocks = (size + width - 1) / width;
	vector_for_each (pair, &summary.pairs)
		sums[pair->sender / width][pair->receiver / width] +=
			is_of_bytes ? pair->bytes : pair->messages;
	table->style = TABLE_LIST;
	table->title = table_text(table, "%s sent, from the rank of the row to that of the column",
				  is_of_bytes ? "Bytes" : "Messages");
	vector_push(&table->columns, (struct column){ "from", "From", "", false });
	for (size_t block = 0; block < blocks; block++) {
		const char *name = block_name(table, block, width, size);

		vector_push(&table->columns, (struct column){ name, name, "", false });
	}
	for (size_t from = 0; from < blocks; from++) {
		struct cell *cells = table_add_row(table, (struct row){ .name = "" });

		cells[0] = cell_of_text(table->columns.items[from + 1].heading);
		for (size_t to = 0; to < blocks; to++)
			cells[to + 1] = cell_of_unit(is_of_bytes ? UNIT_BYTES : UNIT_NUMBER,
						     sums[from][to]);
	}
	if (width > 1)
		vector_push(&table->notes, "Ranks are shown in blocks; `mpi_pairs` has each pair.");
	add_pair_notes(model, &summary, table);
	return NULL;
}

static struct error *read_pairs(struct model *model, const struct view_request *request,
				struct table *table)
{
	static const struct column columns[] = {
		{ "bytes", "Bytes", "", true },
		{ "messages", "Messages", "", false },
		{ "from", "From", "", false },
		{ "to", "To", "", false },
	};
	AUTO_DEINIT(mpi_summary_deinit) struct mpi_summary summary = { 0 };
	struct error *err = mpi_summary_read(model->session, &summary);

	if (err)
		return err;
	table->style = TABLE_METRICS;
	table->title = "Pairs of ranks sorted by bytes sent";
	table_add_columns(table, columns, ARRAY_SIZE(columns));

	const size_t shown = view_limit(request, summary.pairs.count, table);
	for (size_t i = 0; i < shown; i++) {
		const struct mpi_pair *pair = &summary.pairs.items[i];
		struct cell *cells = table_add_row(
			table,
			(struct row){ .name = table_text(table, "Rank %" PRIu32 " to rank %" PRIu32,
							 pair->sender, pair->receiver) });

		cells[0] = cell_of_unit(UNIT_BYTES, pair->bytes);
		cells[1] = cell_of_unit(UNIT_NUMBER, pair->messages);
		cells[2] = cell_of_unit(UNIT_NUMBER, pair->sender);
		cells[3] = cell_of_unit(UNIT_NUMBER, pair->receiver);
	}
	add_pair_notes(model, &summary, table);
	return NULL;
}

#define DEFINE_VIEW(name, call) \
	static struct error *read_##name(struct model *model, \
					 const struct view_request *request UNUSED, \
					 struct table *table) \
	{ \
		return call; \
	} \
	const struct view_ops name = { .read = read_##name };

DEFINE_VIEW(mpi_functions_view, read_chart(model, request, table, (struct chart){ 0 }))
DEFINE_VIEW(mpi_function_bytes_view,
	    read_chart(model, request, table, (struct chart){ .is_of_bytes = true }))
DEFINE_VIEW(mpi_ranks_view, read_chart(model, request, table, (struct chart){ .is_by_rank = true }))
DEFINE_VIEW(mpi_rank_bytes_view, read_chart(model, request, table, (struct chart){ true, true }))
DEFINE_VIEW(mpi_matrix_view, read_matrix(model, table, true))
DEFINE_VIEW(mpi_message_matrix_view, read_matrix(model, table, false))
const struct view_ops mpi_pairs_view = { .read = read_pairs };
