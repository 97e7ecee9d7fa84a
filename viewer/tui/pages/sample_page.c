#include "config.h"

#include "viewer/tui/pages/sample_page.h"

#include <inttypes.h>

#include "collector/base/clock.h"
#include "collector/base/text.h"
#include "viewer/analysis/usage.h"
#include "viewer/tui/pages.h"

enum {
	MARGIN = 1,
	WIDEST_SAMPLE = 12,
	WIDTH_FOR_GAP = 3,
	LINES_FOR_FRAME = 6,
};

static bool has_samples(const struct experiment *experiment)
{
	return experiment->points.count > 1;
}

bool sample_page_is_offered(const struct page_ops *ops UNUSED, const struct model *model)
{
	vector_for_each (experiment, &model->session->experiments)
		if (has_samples(*experiment))
			return true;
	return false;
}

static const experiment_list *experiments_of(const struct sample_page *self)
{
	return &app_model(self->page.app)->session->experiments;
}

const struct experiment *sample_page_experiment(const struct sample_page *self)
{
	return experiments_of(self)->items[self->experiment];
}

static size_t sample_count(const struct sample_page *self)
{
	return sample_page_experiment(self)->points.count - 1;
}

struct sample_range sample_page_selection(const struct sample_page *self)
{
	const size_t other = self->mark ?: self->cursor;

	return (struct sample_range){ MIN(other, self->cursor), MAX(other, self->cursor) };
}

static void select_sample(struct sample_page *self, long wanted)
{
	const struct point *points = sample_page_experiment(self)->points.items;
	const bool is_alone = experiments_of(self)->count == 1;

	self->cursor = MIN((size_t)MAX(wanted, 1), sample_count(self));
	self->mark = MIN(self->mark, sample_count(self));

	const struct sample_range range = sample_page_selection(self);
	const uint64_t first = points[range.first].number, last = points[range.last].number;
	AUTO_FREE char *own =
		is_alone ? xstrdup("") : xasprintf("EXPID == %zu && ", self->experiment + 1);
	AUTO_FREE char *whose =
		is_alone ? xstrdup("") : xasprintf(" of process %zu", self->experiment + 1);
	free(self->filter);
	free(self->filter_title);
	self->filter = xasprintf("%sSAMPLE >= %" PRIu64 " && SAMPLE <= %" PRIu64, own, first, last);
	self->filter_title = first == last ? xasprintf("sample %" PRIu64 "%s", first, whose)
					   : xasprintf("samples %" PRIu64 " to %" PRIu64 "%s",
						       first, last, whose);
}

/* Some process has samples, or the page would not be offered. */
static void select_process(struct sample_page *self, int step)
{
	const size_t count = experiments_of(self)->count;

	self->experiment = (self->experiment + count + (size_t)step) % count;
	while (!has_samples(sample_page_experiment(self)))
		self->experiment = (self->experiment + count + (size_t)(step ?: 1)) % count;
	select_sample(self, (long)self->cursor);
}

void sample_page_fill(struct sample_page *self)
{
	self->page.tab = &timeline_page;
	select_process(self, 0);
}

void sample_page_deinit(struct sample_page *self)
{
	free(self->filter);
	free(self->filter_title);
	vector_deinit(&self->columns);
}

static void place_by_time(struct sample_page *self, const struct canvas *axis,
			  const struct canvas *labels)
{
	const struct experiment *experiment = sample_page_experiment(self);
	const struct point *points = experiment->points.items;
	const size_t count = MAX(self->columns.count, 1);
	const struct slicing slicing = {
		points->time, time_between(points, &vector_last(&experiment->points)) / count + 1,
		count
	};

	for (size_t x = 0; x < self->columns.count; x++) {
		const uint64_t start = slicing.start + x * slicing.step;
		const size_t first = sample_end_at(experiment, start);
		const size_t last = sample_end_at(experiment, start + slicing.step - 1);

		/* A sample that has a neighbouring column to itself is left to that one. */
		const bool runs_on = last > first &&
				     points[last].time >= start + 2 * slicing.step && x + 1 < count;
		const bool ran_before =
			last > first + runs_on && points[first - 1].time + slicing.step <= start;
		self->columns.items[x] =
			(struct sample_range){ first + ran_before, last - runs_on };
	}
	chart_axis(axis, &slicing);
	chart_points(labels, &slicing, experiment);
}

static void place_evenly(struct sample_page *self, const struct canvas *axis,
			 const struct canvas *labels)
{
	const struct point *points = sample_page_experiment(self)->points.items;
	const size_t count = sample_count(self);
	const size_t width = MAX(MIN(self->columns.count / count, WIDEST_SAMPLE), 1);
	const size_t shown = MIN(MAX(self->columns.count / width, 1), count);
	int numbers_end = 0, labels_end = 0;

	self->scrolled = MIN(MIN(self->scrolled, self->cursor - 1), count - shown);
	self->scrolled = MAX(self->scrolled, self->cursor - MIN(self->cursor, shown));
	for (size_t x = 0; x < self->columns.count && x / width < shown; x++) {
		const size_t sample = self->scrolled + x / width + 1;
		AUTO_FREE char *number = xasprintf("%" PRIu64, points[sample].number);
		AUTO_FREE char *label = text_printable(points[sample].label);

		if (width < WIDTH_FOR_GAP || x % width < width - 1)
			self->columns.items[x] = (struct sample_range){ sample, sample };
		if (x % width)
			continue;
		if ((int)x >= numbers_end && (int)x + canvas_measure(number) <= axis->width)
			numbers_end =
				canvas_put(axis, 0, (int)x, theme_style(STYLE_HEADING), number) + 2;
		if ((int)x >= labels_end && *label)
			labels_end =
				canvas_put(labels, 0, (int)x, theme_ink(HUE_ORANGE), label) + 1;
	}
}

static void draw_title(const struct sample_page *self, const struct canvas *line)
{
	const struct experiment *experiment = sample_page_experiment(self);
	const struct sample_range range = sample_page_selection(self);
	const struct point *start = &experiment->points.items[range.first - 1];
	const struct point *end = &experiment->points.items[range.last];
	AUTO_FREE char *process = chart_process_name(experiment);
	int x = canvas_put(line, 0, MARGIN, theme_style(STYLE_STRONG), self->filter_title);

	x = canvas_printf(line, 0, x, theme_style(STYLE_PLAIN), ", %s s to %s s",
			  chart_time(start->time, NS_PER_MS).text,
			  chart_time(end->time, NS_PER_MS).text);
	canvas_put(line, 0, x + 2, theme_style(STYLE_FAINT), process);
}

void sample_page_draw(struct sample_page *self, struct canvas *area, int x)
{
	const bool has_frame = area->height >= LINES_FOR_FRAME;
	const int width = area->width - x - MARGIN;
	const struct canvas frame = canvas_take_top(area, has_frame ? 3 : 0);
	const struct canvas foot = canvas_take_bottom(area, area->height > 1);
	const struct canvas axis = canvas_part(&frame, 1, x, 1, width),
			    labels = canvas_part(&frame, 2, x, 1, width);
	const struct sample_range selection = sample_page_selection(self);

	self->plot = canvas_part(area, 0, x, area->height, width);
	self->columns.count = 0;
	vector_extend(&self->columns, (size_t)self->plot.width);
	draw_title(self, &frame);
	(self->is_proportional ? place_by_time : place_evenly)(self, &axis, &labels);
	for (int i = 0; i < self->plot.width; i++) {
		const struct sample_range *column = &self->columns.items[i];

		if (column->first <= selection.last && column->last >= selection.first)
			canvas_fill(&foot, 0, x + i, 1, theme_style(STYLE_KEY),
				    glyph("\u2501", "^"));
	}
	snprintf(self->page.position, sizeof(self->page.position), "%zu/%zu", self->cursor,
		 sample_count(self));
}

bool sample_page_handle(struct sample_page *self, const struct input *input)
{
	const enum motion motion = input_motion(input->key);
	const long cursor = (long)self->cursor, leap = MAX((long)sample_count(self) / 10, 1);
	int y, x;

	if (motion == MOTION_LEFT || motion == MOTION_RIGHT) {
		select_sample(self, cursor + (motion == MOTION_LEFT ? -1 : 1));
	} else if (motion == MOTION_FIRST || motion == MOTION_LAST) {
		select_sample(self, motion == MOTION_FIRST ? 0 : INT32_MAX);
	} else if (input->key == '<' || input->key == '>') {
		select_sample(self, cursor + (input->key == '<' ? -leap : leap));
	} else if (input->key == ' ') {
		self->mark = self->mark ? 0 : self->cursor;
		select_sample(self, cursor);
	} else if (input->key == '{' || input->key == '}') {
		self->mark = 0;
		select_process(self, input->key == '{' ? -1 : 1);
	} else if (input->key == INPUT_ENTER) {
		filters_narrow_to_selection(self->page.app);
	} else if ((input->key == INPUT_CLICK || input->key == INPUT_DOUBLE_CLICK) &&
		   canvas_holds(&self->plot, input, &y, &x)) {
		select_sample(self, (long)self->columns.items[x].first ?: cursor);
	} else {
		return false;
	}
	return true;
}

void sample_page_tell_focus(const struct page *page, struct focus *focus)
{
	const struct sample_page *self = (const struct sample_page *)page;

	focus->filter = self->filter;
	focus->filter_title = self->filter_title;
}

bool sample_page_search(struct page *page, const regex_t *pattern, int step)
{
	struct sample_page *self = (struct sample_page *)page;
	const size_t count = sample_count(self);

	for (size_t tried = !!step; tried <= count; tried++) {
		const size_t sample =
			(self->cursor - 1 + (step < 0 ? count - tried : tried)) % count + 1;
		const struct point *end = &sample_page_experiment(self)->points.items[sample];

		if (regexec(pattern, *end->label ? end->label : point_cause_name(end->cause), 0,
			    NULL, 0) == 0) {
			select_sample(self, (long)sample);
			return true;
		}
	}
	return false;
}
