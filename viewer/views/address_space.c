/* The segments at each sample point, and how they grew. */
#include "config.h"

#include "viewer/views/memory.h"

enum {
	COLUMN_EXPERIMENT,
	COLUMN_POINT,
	COLUMN_TIME,
	COLUMN_ADDRESS,
	COLUMN_SIZE,
	COLUMN_RESIDENT,
	COLUMN_GROWTH,
	COLUMN_REFERENCED,
	COLUMN_MODIFIED,
	COLUMN_SWAPPED,
	COLUMN_ACCESS,
	COLUMN_NAME,
};

static const struct column columns[] = {
	[COLUMN_EXPERIMENT] = { "experiment", "Exp", "", false },
	[COLUMN_POINT] = { "point", "Point", "", false },
	[COLUMN_TIME] = { "time", "Time", "sec.", false },
	[COLUMN_ADDRESS] = { "address", "Address", "", false },
	[COLUMN_SIZE] = { "size", "Size", "KiB", false },
	[COLUMN_RESIDENT] = { "resident", "Resident", "KiB", false },
	[COLUMN_GROWTH] = { "growth", "Growth", "KiB", false },
	[COLUMN_REFERENCED] = { "referenced", "Referenced", "KiB", false },
	[COLUMN_MODIFIED] = { "modified", "Modified", "KiB", false },
	[COLUMN_SWAPPED] = { "swapped", "Swapped", "KiB", false },
	[COLUMN_ACCESS] = { "protection", "Prot", "", false },
	[COLUMN_NAME] = { "segment", "Segment", "", false },
};

struct listing {
	struct table *table;
	const struct view_request *request;
	size_t experiment;
	const struct space_look *look, *before; /* the first has none before it */
	unsigned flags;				/* of all that is listed */
};

static struct cell kib_cell(uint64_t bytes)
{
	return cell_of_unit(UNIT_NUMBER, bytes >> 10);
}

static void add_segment(struct listing *listing, const struct seen_segment *segment)
{
	struct table *table = listing->table;
	const bool is_total = !segment->name;
	const char *name = is_total ? "<Total>"
				    : table_text(table, "%s%s", segment->name,
						 segment->size ? "" : " (unmapped)");
	struct cell *cells =
		table_add_row(table, (struct row){ .name = name, .opens_section = is_total });

	cells[COLUMN_EXPERIMENT] = cell_of_unit(UNIT_NUMBER, listing->experiment + 1);
	cells[COLUMN_POINT] = cell_of_unit(UNIT_NUMBER, listing->look->point);
	cells[COLUMN_TIME] = cell_of_unit(UNIT_NANOSECONDS, listing->look->time);
	if (!is_total) {
		cells[COLUMN_ADDRESS] = memory_address_cell(table, segment->start);
		cells[COLUMN_ACCESS] = memory_access_cell(table, segment->access);
	}
	cells[COLUMN_SIZE] = kib_cell(segment->size);
	cells[COLUMN_RESIDENT] = kib_cell(segment->resident);
	if (listing->before)
		cells[COLUMN_GROWTH] = (struct cell){ .type = CELL_CHANGE,
						      .change = segment->resident_growth / 1024 };
	cells[COLUMN_REFERENCED] = kib_cell(segment->referenced);
	cells[COLUMN_MODIFIED] = segment->flags & SEGMENT_MODIFIED_UNKNOWN
					 ? cell_of_text("unknown")
					 : kib_cell(segment->modified);
	cells[COLUMN_SWAPPED] = kib_cell(segment->swapped);
	cells[COLUMN_NAME] = cell_of_text(name);
	listing->flags |= segment->flags;
}

static struct seen_segment total_of(const struct space_look *look)
{
	struct seen_segment total = { 0 };

	vector_for_each (segment, &look->segments) {
		total.flags |= segment->flags;
		total.size += segment->size;
		total.resident += segment->resident;
		total.referenced += segment->referenced;
		total.modified += segment->modified;
		total.swapped += segment->swapped;
	}
	return total;
}

static int compare_segments(const void *left, const void *right)
{
	const struct seen_segment *a = left, *b = right;

	if (a->resident != b->resident)
		return a->resident < b->resident ? 1 : -1;
	return (a->start > b->start) - (a->start < b->start);
}

static bool has_changed(const struct seen_segment *segment)
{
	return segment->size_growth || segment->resident_growth ||
	       (segment->flags & SEGMENT_SINCE_CLEARED && segment->referenced);
}

static void add_look(struct listing *listing, bool lists_all)
{
	struct seen_segment total = total_of(listing->look);
	VECTOR(struct seen_segment) listed = { 0 };

	vector_for_each (segment, &listing->look->segments)
		if (lists_all || has_changed(segment))
			vector_push(&listed, *segment);
	if (listing->before) {
		total.resident_growth =
			(int64_t)(total.resident - total_of(listing->before).resident);
		vector_for_each (old, &listing->before->segments)
			if (old->is_gone)
				vector_push(&listed,
					    (struct seen_segment){
						    .name = old->name,
						    .access = old->access,
						    .start = old->start,
						    .resident_growth = (int64_t)-old->resident });
	}
	vector_sort(&listed, compare_segments);
	add_segment(listing, &total);

	const size_t omitted = listing->table->omitted;
	listing->table->omitted = 0;
	listed.count = view_limit(listing->request, listed.count, listing->table);
	listing->table->omitted += omitted;
	vector_for_each (segment, &listed)
		add_segment(listing, segment);
	vector_deinit(&listed);
}

static void add_flag_notes(struct table *table, unsigned flags)
{
	vector_push(&table->notes,
		    flags & SEGMENT_SINCE_CLEARED
			    ? "Referenced and modified count from the last point that cleared them"
			    : "Referenced and modified are running totals; 'pagebits clear' "
			      "records them by sample");
	if (flags & SEGMENT_MODIFIED_UNKNOWN)
		vector_push(&table->notes, "Modified is unknown where the kernel has no soft-dirty "
					   "bits, or they were not read in time");
	if (flags & SEGMENT_LOOKED_EARLY)
		vector_push(&table->notes, "Time is that of the look. The last one of a process "
					   "that ended was taken shortly before");
}

static void add_notes(struct table *table, unsigned flags)
{
	if (!table->rows.count) {
		vector_push(&table->notes, "No selected sample has a look at the address space");
		return;
	}
	vector_push(&table->notes, "Between a process's first and last point, only the segments "
				   "that changed are listed");
	add_flag_notes(table, flags);
}

void address_space_fill_look(size_t experiment, const struct space_look *look,
			     const struct space_look *before, struct table *table)
{
	struct listing listing = {
		table, &(struct view_request){ 0 }, experiment, look, before, 0
	};

	memory_add_columns(table, columns, ARRAY_SIZE(columns));
	add_look(&listing, true);
	add_flag_notes(table, listing.flags);
}

static int compare_start(const void *start, const void *segment)
{
	return COMPARE(*(const uint64_t *)start, ((const struct seen_segment *)segment)->start);
}

const struct seen_segment *address_space_segment_in(const struct space_look *look,
						    const struct table *table, size_t row)
{
	const struct cell *cells = table_cells(table, row);

	if (cells[COLUMN_ADDRESS].type != CELL_TEXT || !cells[COLUMN_SIZE].number)
		return NULL;
	const uint64_t start = strtoull(cells[COLUMN_ADDRESS].text, NULL, 16);
	return bsearch(&start, look->segments.items, look->segments.count,
		       sizeof(*look->segments.items), compare_start);
}

static struct error *read_looks(struct model *model, const struct view_request *request,
				struct table *table)
{
	struct listing listing = { .table = table, .request = request };

	table->title = "Address space by sample point, in KiB";
	memory_add_columns(table, columns, ARRAY_SIZE(columns));
	for (; listing.experiment < model->session->experiments.count; listing.experiment++) {
		if (!view_wants_experiment(request, listing.experiment))
			continue;

		AUTO_DEINIT(space_history_deinit) space_history history;
		struct error *err =
			space_history_init(model->session, listing.experiment, &history);
		if (err)
			return err;
		for (size_t i = 0; i < history.count; i++) {
			listing.look = &history.items[i];
			listing.before = i ? listing.look - 1 : NULL;
			add_look(&listing, !i || i + 1 == history.count);
		}
	}
	add_notes(table, listing.flags);
	return NULL;
}

const struct view_ops address_space_view = { .read = read_looks };
