/* The intervals between sample points, each as a bar of its threads' states. */
#include "config.h"

#include "viewer/analysis/indexes.h"
#include "viewer/tui/list.h"
#include "viewer/tui/pages.h"
#include "viewer/tui/pages/sample_page.h"
#include "viewer/views/sample_detail.h"

enum {
	MARGIN = 1,
	SCALE_WIDTH = 6,
	STATES_WIDTH = 32,
	LINES_FOR_DETAILS = 14,
};

struct state_times {
	uint64_t of[STATE_COUNT], sum;
};

struct samples_page {
	struct sample_page base;
	index_entries entries;
	size_t summed;			  /* the experiment that `times` are of */
	VECTOR(struct state_times) times; /* by point: the sums of all samples up to it */
	struct list details;
};

/* From the bottom of a bar up: work, then what held it up, then sleep. */
static const enum thread_state stacking[STATE_COUNT] = {
	STATE_USER,   STATE_SYSTEM, STATE_WAIT,	 STATE_TEXT_FAULT, STATE_DATA_FAULT,
	STATE_IOWAIT, STATE_LOCK,   STATE_SLEEP, STATE_STOP,
};

/* Each state has a metric of its name. */
static void sum_states(struct samples_page *self)
{
	const struct session *session = app_model(self->base.page.app)->session;
	const struct experiment *experiment = sample_page_experiment(&self->base);
	AUTO_DEINIT(map_deinit) struct map by_number = { 0 };
	struct state_times times = { 0 };
	int metrics[STATE_COUNT];

	for (size_t state = 0; state < STATE_COUNT; state++)
		metrics[state] = session_find_metric(
			session, clock_kind.fields[CLOCK_FIELD_STATE].value_names[state]);
	vector_for_each (entry, &self->entries)
		if ((*entry)->experiment == self->base.experiment && (*entry)->key != UNKNOWN_VALUE)
			map_insert(&by_number, (uint64_t)(*entry)->key)->pointer = *entry;
	self->summed = self->base.experiment;
	self->times.count = 0;
	vector_for_each (point, &experiment->points) {
		const struct index_entry *entry = map_get(&by_number, point->number);

		for (size_t state = 0; entry && state < STATE_COUNT; state++) {
			const uint64_t time = metrics[state] < 0 ? 0 : entry->sums[metrics[state]];

			times.of[state] += time;
			times.sum += time;
		}
		vector_push(&self->times, times);
	}
}

static struct state_times times_in(const struct samples_page *self, struct sample_range range)
{
	const struct state_times *before = &self->times.items[range.first - 1];
	struct state_times times = self->times.items[range.last];

	for (size_t state = 0; state < STATE_COUNT; state++)
		times.of[state] -= before->of[state];
	times.sum -= before->sum;
	return times;
}

static struct error *fill(struct page *page)
{
	struct samples_page *self = (struct samples_page *)page;
	const struct session *session = app_model(page->app)->session;

	sample_page_fill(&self->base);
	index_entries_deinit(&self->entries);

	struct error *err = index_sum(session, &session->criteria->indexes.items[INDEX_SAMPLES],
				      &self->entries);
	sum_states(self);
	return err;
}

static void deinit(struct page *page)
{
	struct samples_page *self = (struct samples_page *)page;

	sample_page_deinit(&self->base);
	index_entries_deinit(&self->entries);
	vector_deinit(&self->times);
	list_deinit(&self->details);
}

static const char *solid(enum thread_state state)
{
	return chart_state_glyph(state, 1);
}

static void draw_bar(const struct canvas *plot, int x, const struct state_times *times)
{
	uint64_t below = 0;
	int filled = 0;

	for (size_t i = 0; times->sum && i < STATE_COUNT; i++) {
		const enum thread_state state = stacking[i];

		below += times->of[state];
		for (; filled < (int)((double)below / (double)times->sum * plot->height + 0.5);
		     filled++)
			canvas_fill(plot, plot->height - 1 - filled, x, 1,
				    theme_ink(chart_state_hue(state)), solid(state));
	}
}

/* The legend, with the selection's times. */
static void draw_states(const struct samples_page *self, const struct canvas *canvas)
{
	const struct state_times times = times_in(self, sample_page_selection(&self->base));
	int y = 0;

	for (size_t i = 0; i < STATE_COUNT; i++) {
		const enum thread_state state = stacking[i];

		if (!vector_last(&self->times).of[state])
			continue;
		canvas_put(canvas, y, MARGIN, theme_ink(chart_state_hue(state)), solid(state));
		canvas_printf(canvas, y++, MARGIN + 2,
			      theme_style(times.of[state] ? STYLE_PLAIN : STYLE_FAINT),
			      "%-10s %8s %6.1f%%", chart_state_name(state),
			      chart_amount(UNIT_NANOSECONDS, (double)times.of[state]).text,
			      100 * (double)times.of[state] / (double)MAX(times.sum, 1));
	}
	if (!y)
		canvas_put(canvas, 0, MARGIN, theme_style(STYLE_FAINT), "No clock events");
}

static void draw_details(struct samples_page *self, const struct canvas *canvas)
{
	const struct point *points = sample_page_experiment(&self->base)->points.items;
	const struct sample_range range = sample_page_selection(&self->base);

	table_deinit(&self->details.table);
	self->details.table.style = TABLE_FIELDS;
	sample_detail_add(&points[range.first - 1], &points[range.last], &self->details.table);
	list_update(&self->details, &self->base.page, NULL);
	list_draw(&self->details, canvas);
}

static void draw(struct page *page, const struct canvas *canvas)
{
	struct samples_page *self = (struct samples_page *)page;
	struct canvas area = *canvas;
	struct canvas panel = canvas_take_bottom(
		&area, area.height >= LINES_FOR_DETAILS ? area.height * 2 / 5 + 1 : 0);

	if (self->summed != self->base.experiment)
		sum_states(self);
	sample_page_draw(&self->base, &area, SCALE_WIDTH);
	canvas_put(&area, area.height - 1, MARGIN, theme_style(STYLE_FAINT), "  0%");
	canvas_put(&area, 0, MARGIN, theme_style(STYLE_FAINT), "100%");
	for (int x = 0; x < self->base.plot.width; x++) {
		const struct sample_range range = self->base.columns.items[x];

		if (range.first) {
			const struct state_times times = times_in(self, range);

			draw_bar(&self->base.plot, x, &times);
		}
	}

	const struct canvas rule = canvas_take_top(&panel, 1);
	const struct canvas details = canvas_take_right(&panel, panel.width - STATES_WIDTH);
	canvas_rule(&rule, 0, "Thread time, and what was used");
	draw_states(self, &panel);
	draw_details(self, &details);
}

static bool handle(struct page *page, const struct input *input)
{
	struct samples_page *self = (struct samples_page *)page;

	if (input->key != 'x')
		return sample_page_handle(&self->base, input) || list_handle(&self->details, input);
	self->base.is_proportional = !self->base.is_proportional;
	return true;
}

const struct page_ops samples_page = {
	.name = "samples",
	.title = "Samples",
	.summary = "the states of the threads between sample points",
	.has_no_tab = true,
	.keys =
		(const struct key_help[]){
			{ "x", "give samples equal widths, or widths as their durations", "width" },
			{ "Up, Down", "scroll the details", NULL },
			SAMPLE_PAGE_KEYS,
			{ 0 },
		},
	.size = sizeof(struct samples_page),
	.is_offered = sample_page_is_offered,
	.fill = fill,
	.deinit = deinit,
	.draw = draw,
	.handle = handle,
	.tell_focus = sample_page_tell_focus,
	.search = sample_page_search,
};
