/* Strip charts of what a process, or the machine, used from sample to sample. */
#include "config.h"

#include "viewer/analysis/usage.h"

#include "collector/base/clock.h"
#include "viewer/tui/pages.h"
#include "viewer/tui/pages/sample_page.h"

#define ITEM(name) (UINT32_C(1) << USAGE_##name)
#define MACHINE_BUSY (ITEM(MACHINE_USER_TIME) | ITEM(MACHINE_SYSTEM_TIME))
#define MACHINE_TIME \
	(MACHINE_BUSY | ITEM(MACHINE_IDLE_TIME) | ITEM(MACHINE_IOWAIT_TIME) | \
	 ITEM(MACHINE_STOLEN_TIME))

enum {
	MARGIN = 1,
	LABEL_WIDTH = 26,
	TALLEST_STRIP = 6,
};

enum reading {
	READ_LEVEL,
	READ_HUNDREDTHS,
	READ_RATE,
	READ_SHARE_OF_CPU, /* of one */
	READ_SHARE_OF_MACHINE,
};

/* It shows the sum of its items. */
struct strip {
	const char *title;
	uint32_t items;
	enum reading reading;
	enum hue hue;
};

static const struct strip process_strips[] = {
	{ "CPU", ITEM(USER_TIME) | ITEM(SYSTEM_TIME), READ_SHARE_OF_CPU, HUE_GREEN },
	{ "System CPU", ITEM(SYSTEM_TIME), READ_SHARE_OF_CPU, HUE_BLUE },
	{ "Resident", ITEM(RSS), READ_LEVEL, HUE_MAGENTA },
	{ "Page faults", ITEM(MINOR_FAULTS) | ITEM(MAJOR_FAULTS), READ_RATE, HUE_ORANGE },
	{ "Switches", ITEM(VOLUNTARY_SWITCHES) | ITEM(FORCED_SWITCHES), READ_RATE, HUE_YELLOW },
	{ "Read", ITEM(BYTES_READ), READ_RATE, HUE_CYAN },
	{ "Written", ITEM(BYTES_WRITTEN), READ_RATE, HUE_BLUE },
	{ "Disk", ITEM(DISK_BYTES_READ) | ITEM(DISK_BYTES_WRITTEN), READ_RATE, HUE_CYAN },
	{ "Major faults", ITEM(MAJOR_FAULTS), READ_RATE, HUE_RED },
	{ "Preemptions", ITEM(FORCED_SWITCHES), READ_RATE, HUE_YELLOW },
	{ "Threads", ITEM(THREADS), READ_LEVEL, HUE_GREEN },
	{ "Mapped", ITEM(ADDRESS_SPACE), READ_LEVEL, HUE_MAGENTA },
	{ 0 },
};

static const struct strip machine_strips[] = {
	{ "All CPUs", MACHINE_BUSY, READ_SHARE_OF_MACHINE, HUE_GREEN },
	{ "Load", ITEM(MACHINE_LOAD), READ_HUNDREDTHS, HUE_YELLOW },
	{ "Memory used", ITEM(MACHINE_MEMORY), READ_LEVEL, HUE_MAGENTA },
	{ "Switches", ITEM(MACHINE_SWITCHES), READ_RATE, HUE_YELLOW },
	{ "Disk input", ITEM(MACHINE_PAGED_IN), READ_RATE, HUE_CYAN },
	{ "Disk output", ITEM(MACHINE_PAGED_OUT), READ_RATE, HUE_BLUE },
	{ "I/O wait", ITEM(MACHINE_IOWAIT_TIME), READ_SHARE_OF_MACHINE, HUE_CYAN },
	{ "Stolen", ITEM(MACHINE_STOLEN_TIME), READ_SHARE_OF_MACHINE, HUE_RED },
	{ "Swapping", ITEM(MACHINE_SWAPPED_IN) | ITEM(MACHINE_SWAPPED_OUT), READ_RATE, HUE_RED },
	{ "Run queue", ITEM(MACHINE_RUNNABLE), READ_LEVEL, HUE_GREEN },
	{ "Interrupts", ITEM(MACHINE_INTERRUPTS), READ_RATE, HUE_ORANGE },
	{ "New tasks", ITEM(MACHINE_FORKS), READ_RATE, HUE_BLUE },
	{ 0 },
};

struct usage_page {
	struct sample_page base;
	bool shows_machine;
	size_t top;
};

/* These return -1 for what was not recorded. */
static double sum_of(uint32_t items, const struct point *start, const struct point *end)
{
	double sum = -1;
	uint64_t value;

	for (size_t item = 0; item < USAGE_ITEM_COUNT; item++)
		if (items >> item & 1 && usage_between(start, end, item, &value))
			sum = MAX(sum, 0) + (double)value;
	return sum;
}

static double value_in(const struct strip *strip, const struct point *points,
		       struct sample_range range)
{
	const struct point *start = &points[range.first - 1], *end = &points[range.last];
	double sum = sum_of(strip->items, start, end), whole = (double)time_between(start, end);

	if (strip->reading <= READ_HUNDREDTHS) {
		for (const struct point *point = start + 1; point < end; point++)
			sum = MAX(sum, sum_of(strip->items, point, point));
		return sum;
	}
	if (strip->reading == READ_SHARE_OF_MACHINE)
		whole = sum_of(MACHINE_TIME, start, end);
	if (sum < 0 || whole <= 0)
		return -1;
	return sum / whole * (strip->reading == READ_RATE ? (double)NS_PER_SECOND : 100);
}

static char *value_text(const struct strip *strip, double value)
{
	const enum unit unit = usage_specs[__builtin_ctz(strip->items)].unit;

	if (value < 0)
		return xstrdup("unknown");
	if (strip->reading >= READ_SHARE_OF_CPU)
		return xasprintf("%.0f%%", value);
	if (strip->reading == READ_HUNDREDTHS)
		return xasprintf("%.2f", value / 100);
	return xasprintf("%s%s", chart_amount(unit, value).text,
			 strip->reading == READ_RATE ? "/s" : "");
}

static void put_value(const struct canvas *label, int y, struct paint paint,
		      const struct strip *strip, double value)
{
	AUTO_FREE char *text = value_text(strip, value);

	canvas_put(label, y, label->width - 1 - canvas_measure(text), paint, text);
}

static void draw_strip(const struct sample_page *base, const struct strip *strip,
		       const struct canvas *area)
{
	const struct point *points = sample_page_experiment(base)->points.items;
	const struct canvas label = canvas_part(area, 0, 0, area->height, base->plot.x - area->x);
	AUTO_FREE double *values = xcalloc(base->columns.count + 1, sizeof(*values));
	double most = strip->reading >= READ_SHARE_OF_CPU ? 100 : 0;

	for (size_t x = 0; x < base->columns.count; x++) {
		values[x] = value_in(strip, points, base->columns.items[x]);
		most = MAX(most, values[x]);
	}
	canvas_put(&label, 0, MARGIN, theme_ink(strip->hue), strip->title);
	put_value(&label, 0, theme_style(STYLE_STRONG), strip,
		  value_in(strip, points, sample_page_selection(base)));
	canvas_put(&label, 1, MARGIN, theme_style(STYLE_FAINT), " full height");
	put_value(&label, 1, theme_style(STYLE_FAINT), strip, most);
	for (int x = 0; x < (int)base->columns.count; x++) {
		/* Half a line stays free, so that strips stay apart. */
		const double height = most > 0 ? values[x] / most * (area->height - 0.5) : 0;

		if (values[x] == 0)
			canvas_fill(area, area->height - 1, label.width + x, 1,
				    theme_style(STYLE_FAINT), glyph("_", "-"));
		for (int y = 0; y < height; y++)
			canvas_fill(area, area->height - 1 - y, label.width + x, 1,
				    theme_ink(strip->hue), chart_level(height - y));
	}
}

static bool is_recorded(const struct strip *strip, const struct experiment *experiment)
{
	vector_for_each (point, &experiment->points)
		if (point->known_usage & strip->items)
			return true;
	return false;
}

static void draw(struct page *page, const struct canvas *canvas)
{
	struct usage_page *self = (struct usage_page *)page;
	AUTO_FREE const struct strip **shown =
		xcalloc(ARRAY_SIZE(process_strips) + ARRAY_SIZE(machine_strips), sizeof(*shown));
	struct canvas area = *canvas;
	size_t count = 0;

	for (const struct strip *strip = self->shows_machine ? machine_strips : process_strips;
	     strip->title; strip++)
		if (is_recorded(strip, sample_page_experiment(&self->base)))
			shown[count++] = strip;
	sample_page_draw(&self->base, &area, canvas->width >= 2 * LABEL_WIDTH ? LABEL_WIDTH : 0);
	if (canvas->height > area.height + 1)
		canvas_put(canvas, 1, MARGIN, theme_style(STYLE_HEADING),
			   self->base.plot.x == canvas->x ? ""
			   : self->shows_machine	  ? "The whole machine"
							  : "This process");
	if (!count) {
		canvas_put(&area, 0, MARGIN, theme_style(STYLE_FAINT),
			   "Not recorded with this process");
		return;
	}

	const int height = MIN(MAX(area.height / (int)count, 2), TALLEST_STRIP);
	const size_t fitting = MIN((size_t)MAX(area.height / height, 1), count);
	self->top = MIN(self->top, count - fitting);
	for (size_t i = 0; i < fitting; i++) {
		const struct canvas part = canvas_take_top(&area, height);

		draw_strip(&self->base, shown[self->top + i], &part);
	}
	if (self->top + fitting < count && self->base.plot.x > canvas->x)
		canvas_printf(canvas, canvas->height - 1, MARGIN, theme_style(STYLE_FAINT),
			      "%s %zu more", glyph("\u25be", "v"), count - fitting - self->top);
}

static struct error *fill(struct page *page)
{
	struct sample_page *base = (struct sample_page *)page;

	base->is_proportional = true;
	sample_page_fill(base);
	return NULL;
}

static void deinit(struct page *page)
{
	sample_page_deinit((struct sample_page *)page);
}

static bool handle(struct page *page, const struct input *input)
{
	struct usage_page *self = (struct usage_page *)page;
	const enum motion motion = input_motion(input->key);

	if (input->key == 'x')
		self->shows_machine = !self->shows_machine;
	else if (motion == MOTION_UP || input->key == INPUT_WHEEL_UP)
		self->top -= self->top > 0;
	else if (motion == MOTION_DOWN || input->key == INPUT_WHEEL_DOWN)
		self->top++;
	else if (motion == MOTION_PAGE_UP || motion == MOTION_PAGE_DOWN)
		self->top = motion == MOTION_PAGE_UP ? 0 : INT32_MAX;
	else
		return sample_page_handle(&self->base, input);
	return true;
}

const struct page_ops usage_page = {
	.name = "usage",
	.title = "Usage",
	.summary = "CPU, memory, faults, switches and I/O over time, whatever the filter",
	.has_no_tab = true,
	.keys =
		(const struct key_help[]){
			SAMPLE_PAGE_KEYS,
			{ "x", "show the whole machine, or the process", "machine" },
			{ 0 },
		},
	.size = sizeof(struct usage_page),
	.is_offered = sample_page_is_offered,
	.fill = fill,
	.deinit = deinit,
	.draw = draw,
	.handle = handle,
	.search = sample_page_search,
	.tell_focus = sample_page_tell_focus,
};
