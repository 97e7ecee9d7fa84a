/* The pages of one segment, as a line of text for each look. */
#include "config.h"

#include "viewer/views/memory.h"

#include <inttypes.h>

#include "collector/base/text.h"

enum {
	MAP_WIDTH = 64,
	SMALLEST_PAGE = 4096,
};

static const struct column columns[] = {
	{ "point", "Point", "", false },
	{ "time", "Time", "sec.", false },
	{ "pages", "Pages", "", false },
};

struct choice {
	size_t experiment;
	struct seen_segment segment;
};

static bool is_meant(const struct seen_segment *segment, const char *wanted)
{
	if (!wanted || !text_starts_with(wanted, "0x"))
		return !wanted || strstr(segment->name, wanted);

	char *end;
	const uint64_t address = strtoull(wanted, &end, 16);
	return !*end && address - segment->start < segment->size;
}

static struct error *choose(const struct session *session, size_t experiment, const char *wanted,
			    struct choice *best)
{
	AUTO_DEINIT(space_history_deinit) space_history history;
	struct error *err = space_history_init(session, experiment, &history);

	vector_for_each (look, &history)
		vector_for_each (segment, &look->segments)
			if (is_meant(segment, wanted) &&
			    segment->resident >= best->segment.resident)
				*best = (struct choice){ experiment, *segment };
	return err;
}

char page_map_symbol(const struct page_cell *cell)
{
	if (!cell->mapped)
		return ' ';
	if (cell->unknown)
		return '?';
	if (cell->modified)
		return cell->modified >= cell->mapped ? 'M' : 'm';
	if (cell->resident)
		return cell->resident >= cell->mapped ? '#' : '+';
	return cell->swapped ? 's' : '.';
}

static void add_line(struct table *table, const struct space_look *look,
		     const struct seen_segment *segment, uint64_t cell_size)
{
	const size_t count = MIN((segment->size + cell_size - 1) / cell_size, MAP_WIDTH);
	struct page_cell pages[MAP_WIDTH];
	char line[MAP_WIDTH + 1] = "";
	const uint64_t whole = (MAX(count, 1) - 1) * cell_size;

	/* The last cell stops where the segment does. */
	space_look_cells(look, segment->start, cell_size, pages, count);
	if (count)
		space_look_cells(look, segment->start + whole, segment->size - whole,
				 &pages[count - 1], 1);
	for (size_t i = 0; i < count; i++)
		line[i] = page_map_symbol(&pages[i]);

	struct cell *cells = table_add_row(table, (struct row){ .name = "" });
	cells[0] = cell_of_unit(UNIT_NUMBER, look->point);
	cells[1] = cell_of_unit(UNIT_NANOSECONDS, look->time);
	cells[2] = cell_of_text(table_text(table, "|%s|", line));
}

struct error *page_map_fill(const struct session *session, const char *wanted, struct table *table)
{
	struct choice best = { 0 };
	const struct seen_segment *segment = &best.segment;
	struct error *err = NULL;

	for (size_t i = 0; i < session->experiments.count && !err; i++)
		err = choose(session, i, wanted, &best);
	if (!err && !segment->name && wanted)
		err = error_new("no segment has the address or name '%s'; see 'addrspace'", wanted);
	if (err || !segment->name)
		return err;

	const uint64_t cell_size =
		((MAX(segment->size, 1) - 1) / SMALLEST_PAGE / MAP_WIDTH + 1) * SMALLEST_PAGE;
	AUTO_DEINIT(space_history_deinit) space_history history;
	err = space_history_init(session, best.experiment, &history);
	table->title = table_text(
		table,
		"Page map of %s at 0x%" PRIx64 " in experiment %zu, %" PRIu64 " KiB a character",
		segment->name, segment->start, best.experiment + 1, cell_size >> 10);
	memory_add_columns(table, columns, ARRAY_SIZE(columns));
	vector_for_each (look, &history)
		add_line(table, look, segment, cell_size);
	vector_push(&table->notes, "# resident, + partly, . not at all, s swapped out, ? unknown, "
				   "blank not mapped");
	vector_push(&table->notes,
		    segment->flags & SEGMENT_RUNS_TELL_MODIFIED
			    ? "M modified since the point before, m partly"
			    : "Which pages were modified is not known without 'pagebits clear' "
			      "and soft-dirty bits");
	return err;
}
