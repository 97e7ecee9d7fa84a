#include "config.h"

#include "viewer/tui/pages/trace_family.h"

#include <inttypes.h>

#include "collector/format/kind_count.h"
#include "collector/format/kind_deadlock.h"
#include "collector/format/kind_fpe.h"
#include "collector/format/kind_heap.h"
#include "collector/format/kind_io.h"
#include "collector/format/kind_mpi.h"
#include "collector/format/kind_race.h"
#include "collector/format/kind_sync.h"
#include "collector/format/kind_syscall.h"
#include "viewer/analysis/faults.h"
#include "viewer/tui/pages.h"

enum {
	MOST_MEMBERS = 12,
	GAP = 2,
};

struct member {
	char key;
	const char *label;
	const struct page_ops *ops;
};

struct trace_family {
	const struct kind_spec *kind;
	const char *metric_prefix;
	struct member members[MOST_MEMBERS]; /* the first has the tab */
};

static const struct trace_family families[] = {
	{ &heap_kind,
	  "heap",
	  { { 'K', "Leaks", &leaks_page },
	    { 'J', "Allocs", &allocs_page },
	    { 'P', "Peak", &heappeak_page },
	    { 'B', "Brief", &heapshort_page },
	    { 'V', "Errors", &heaperrors_page },
	    { 'H', "Chart", &heapsize_page },
	    { 'M', "Map", &heapmap_page },
	    { 'I', "Stats", &heapstat_page },
	    { 'Z', "Sizes", &datasize_page },
	    { 'Y', "Runtime's", &heapruntime_page },
	    { 'U', "Unknown", &heapunknown_page },
	    { 'W', "Mappings", &mmaps_page } } },
	{ &sync_kind,
	  "sync",
	  { { 'J', "Locks", &locks_page },
	    { 'K', "Holders and waiters", &lock_stacks_page },
	    { 'U', "Durations", &duration_page } } },
	{ &mpi_kind,
	  "mpi",
	  { { 'J', "Functions", &mpi_functions_page },
	    { 'K', "Ranks", &mpi_ranks_page },
	    { 'M', "Matrix", &mpi_matrix_page },
	    { 'P', "Pairs", &mpi_pairs_page } } },
	{ &race_kind,
	  "raccess",
	  { { 'J', "Races", &races_page }, { 'K', "Dual source", &dual_source_page } } },
	{ &deadlock_kind, "deadlocks", { { 'J', "Deadlocks", &deadlocks_page } } },
	{ &io_kind,
	  "io",
	  { { 'J', "Files", &io_files_page },
	    { 'V', "Descriptors", &io_descriptors_page },
	    { 'K', "Stacks", &io_stacks_page },
	    { 'I', "Stats", &io_statistics_page },
	    { 'Z', "Sizes", &datasize_page },
	    { 'U', "Durations", &duration_page } } },
	{ &syscall_kind,
	  "syscall",
	  { { 'J', "Calls", &syscalls_page }, { 'U', "Durations", &duration_page } } },
	{ &count_kind,
	  "",
	  { { 'J', "Instructions", &ifreq_page }, { 'W', "Working set", &workingset_page } } },
	{ &fault_kind,
	  "fault",
	  { { 'J', "By segment", &faults_page }, { 'K', "By caller", &fault_callers_page } } },
	{ &segment_kind,
	  "",
	  { { 'J', "Segments", &addrspace_page }, { 'M', "Page map", &pagemap_page } } },
	{ &fpe_kind, "fpe", { { 'J', "Exceptions", &fpe_page } } },
};

static size_t member_count(const struct trace_family *family)
{
	size_t count = 1;

	while (count < MOST_MEMBERS && family->members[count].ops)
		count++;
	return count;
}

/* MOST_MEMBERS if it is none. */
static size_t index_in(const struct trace_family *family, const struct page_ops *ops)
{
	size_t index = 0;

	while (index < MOST_MEMBERS && family->members[index].ops != ops)
		index++;
	return index;
}

static const struct trace_family *family_of(const struct page_ops *ops, const struct model *model)
{
	for (size_t i = 0; i < ARRAY_SIZE(families); i++)
		if (index_in(&families[i], ops) < MOST_MEMBERS &&
		    memory_kind_is_present(model->session, families[i].kind))
			return &families[i];
	return NULL;
}

bool trace_is_offered(const struct page_ops *ops, const struct model *model)
{
	return family_of(ops, model);
}

void trace_join_family(struct trace_page *trace)
{
	trace->family = trace->family ?: family_of(trace->page.ops, app_model(trace->page.app));
	trace->page.tab = trace->family->members[0].ops;
}

const char *trace_metric_prefix(const struct trace_page *trace)
{
	return trace->family->metric_prefix;
}

struct trace_page *trace_open(struct trace_page *trace, const struct page_ops *ops)
{
	struct trace_page *opened = (struct trace_page *)app_open(trace->page.app, ops);

	if (opened)
		opened->family = trace->family;
	return opened;
}

void trace_fill_again(struct page *page)
{
	app_focus(page->app);
	page->version = page->app->version - 1;
}

static int width_of(const struct member *member)
{
	return (int)strlen(member->label) + 2 + GAP;
}

struct canvas trace_draw_family(struct trace_page *trace, const struct canvas *canvas)
{
	const struct member *members = trace->family->members;
	const size_t count = member_count(trace->family);
	const size_t active = index_in(trace->family, trace->page.ops);
	const struct canvas *line = &trace->line;
	struct canvas rest = *canvas;
	int x = 1 + width_of(&members[active]);

	trace->line = canvas_take_top(&rest, count > 1 && rest.height > 4);
	for (trace->first = active; trace->first; trace->first--)
		if ((x += width_of(&members[trace->first - 1])) > line->width)
			break;
	x = canvas_put(line, 0, 0, theme_style(STYLE_KEY),
		       trace->first ? glyph("\u2039", "<") : " ");
	for (size_t i = trace->first; i < count; i++) {
		struct paint paint = theme_style(i == active ? STYLE_STRONG : STYLE_FAINT);

		if (i > active && x + width_of(&members[i]) - GAP > line->width - 1) {
			canvas_put(line, 0, line->width - 1, theme_style(STYLE_KEY),
				   glyph("\u203a", ">"));
			break;
		}
		paint.attributes |= i == active ? PAINT_UNDERLINE : 0;
		x = canvas_printf(line, 0, x, theme_style(STYLE_KEY), "%c ", members[i].key);
		x = canvas_put(line, 0, x, paint, members[i].label) + GAP;
	}
	return rest;
}

/* MOST_MEMBERS if @input asks for none. */
static size_t wanted_member(const struct trace_page *trace, const struct input *input)
{
	const struct member *members = trace->family->members;
	const size_t count = member_count(trace->family);
	const size_t active = index_in(trace->family, trace->page.ops);
	int y, x;

	if (input->key == 'x' || input->key == 'X')
		return (active + (input->key == 'x' ? 1 : count - 1)) % count;
	if (input->key == INPUT_CLICK && canvas_holds(&trace->line, input, &y, &x)) {
		if (!x && trace->first)
			return trace->first - 1;
		for (size_t i = trace->first; i < count; i++)
			if ((x -= width_of(&members[i])) <= 0)
				return i;
	}
	for (size_t i = 0; i < count; i++)
		if (members[i].key == input->key)
			return i;
	return MOST_MEMBERS;
}

bool trace_handle_family(struct trace_page *trace, const struct input *input)
{
	const size_t wanted = wanted_member(trace, input);

	if (wanted < MOST_MEMBERS && trace->family->members[wanted].ops != trace->page.ops)
		trace_open(trace, trace->family->members[wanted].ops);
	return wanted < MOST_MEMBERS;
}

static struct short_text scaled(uint64_t amount, double step, const char *const *units)
{
	struct short_text result;
	double value = (double)amount;
	size_t unit = 0;

	for (; value >= step && units[unit + 1]; unit++)
		value /= step;
	if (unit)
		snprintf(result.text, sizeof(result.text), "%.*f %s",
			 (value < 99.95) + (value < 9.995), value, units[unit]);
	else
		snprintf(result.text, sizeof(result.text), "%" PRIu64 " %s", amount, *units);
	return result;
}

struct short_text trace_bytes(uint64_t bytes)
{
	static const char *const units[] = { "B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB", NULL };

	return scaled(bytes, 1024, units);
}

struct short_text trace_time(uint64_t nanoseconds)
{
	return scaled(nanoseconds, 1000,
		      (const char *const[]){ "ns", glyph("\u00b5s", "us"), "ms", "s", NULL });
}
