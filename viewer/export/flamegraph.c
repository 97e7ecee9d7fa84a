/* A flame graph as one SVG file. It is a whole picture also where its script may not run. */
#include "config.h"

#include <inttypes.h>

#include "collector/base/clock.h"
#include "collector/base/text.h"
#include "viewer/analysis/flame.h"
#include "viewer/export/flamegraph_script.h"
#include "viewer/export/job.h"
#include "viewer/views/quality.h"

enum {
	ROW_HEIGHT = 17,
	TOP_MARGIN = 76,
	BOTTOM_MARGIN = 26,
	MAX_FRAMES = 30000, /* browsers crawl beyond that */
};

static void put_text(FILE *out, const char *text)
{
	AUTO_FREE char *printable = text_printable(text);

	for (const char *next = printable; *next; next++) {
		if (strchr("<>&", *next)) {
			fputs(*next == '<' ? "&lt;" : *next == '>' ? "&gt;" : "&amp;", out);
		} else if (text_starts_with(next, "\uFFFE") || text_starts_with(next, "\uFFFF")) {
			/* XML has no way to say these two. */
			fputs("\uFFFD", out);
			next += strlen("\uFFFD") - 1;
		} else {
			fputc(*next, out);
		}
	}
}

static size_t count_wider(const uint64_t *values, size_t count, uint64_t width)
{
	size_t wider = 0;

	for (size_t i = 0; i < count; i++)
		wider += values[i] > width;
	return wider;
}

/* Returns how many frames were too narrow. */
static size_t lay_out(const struct export_job *job, char **labels, struct flame *ret)
{
	const size_t count = job->profile->nodes.count;
	const uint64_t *values = profile_inclusive(job->profile, job->metric);
	uint64_t too_narrow = 0;

	while (count_wider(values, count, too_narrow) > MAX_FRAMES && too_narrow < UINT64_MAX / 2)
		too_narrow += too_narrow / 2 + 1;
	*ret = flame_of(job->profile->nodes.items, job->profile->nodes.count, values, labels,
			too_narrow);
	return too_narrow ? count_wider(values, count, 0) - ret->frames.count : 0;
}

/* Depth first, as the script expects. */
static int by_start(const void *left, const void *right)
{
	const struct flame_frame *a = left, *b = right;

	return COMPARE(a->start, b->start) ?: COMPARE(a->depth, b->depth);
}

/* Warm for the program, blue for the kernel, and grey for what is no code. */
static unsigned colour_of(const struct function *function, const char *name)
{
	const unsigned shade = hash_bytes(name, strlen(name));

	if (function->is_kernel)
		return 0x70a0f0 + (shade & 0x3f2f0f);
	return function->module ? 0xf08040 + (shade & 0x0f5f3f) : 0xcccccc;
}

static void put_box(const struct export_job *job, const struct flame_frame *box, const char *name,
		    uint32_t rows)
{
	const struct session *session = job->profile->session;
	const enum unit unit = session->metrics.items[job->metric].unit;
	const double total = (double)job->profile->totals[job->metric];
	const double width = total ? 100 * (double)box->value / total : 100;
	FILE *out = job->out;

	fprintf(out,
		"<svg x='%.4f%%' y='%" PRIu32 "' width='%.4f%%' height='%d' data-start='%" PRIu64
		"' data-value='%" PRIu64 "'><title>",
		total ? 100 * (double)box->start / total : 0,
		TOP_MARGIN + (rows - 1 - box->depth) * ROW_HEIGHT, width, ROW_HEIGHT, box->start,
		box->value);
	put_text(out, name);
	if (unit == UNIT_NANOSECONDS)
		fprintf(out, " (%.*f s", box->value < NS_PER_MS ? 6 : 3,
			seconds_from_ns(box->value));
	else
		fprintf(out, " (%" PRIu64 "%s", box->value, unit == UNIT_BYTES ? " bytes" : "");
	fprintf(out,
		", %.2f%%)</title><rect width='100%%' height='100%%' fill='#%06x'/>"
		"<text x='3' y='13'%s>",
		width, colour_of(symbols_function(session->symbols, box->function), name),
		width < 1 ? " display='none'" : "");
	put_text(out, name);
	fputs("</text></svg>\n", out);
}

static void put_heading(const struct export_job *job, size_t omitted)
{
	const struct session *session = job->profile->session;
	AUTO_FREE char *command = job_command(session->experiments.items[0]);
	AUTO_FREE char *heading =
		xasprintf("%s: %s", session->metrics.items[job->metric].title, command);
	AUTO_DEINIT(quality_deinit) struct quality quality = quality_of(session);
	AUTO_DEINIT(buffer_deinit) struct buffer note = { 0 };

	if (job->filter)
		buffer_printf(&note, "Filter: %s; ", job->filter);
	if (*quality.alert)
		buffer_printf(&note, "%s; ", quality.alert);
	if (omitted)
		buffer_printf(&note, "the %zu narrowest frames are not drawn; ", omitted);
	buffer_printf(&note, "%s; %s", quality.source, quality.accuracy);
	fputs("<title>", job->out);
	put_text(job->out, heading);
	fputs("</title>\n<rect width='100%' height='100%' fill='white'/>\n"
	      "<text id='heading' x='8' y='20'>",
	      job->out);
	put_text(job->out, heading);
	fputs("</text>\n<text x='8' y='38' fill='#555'>", job->out);
	put_text(job->out, buffer_string(&note));
	fputs("</text>\n<foreignObject x='8' y='46' width='260' height='26'>"
	      "<input xmlns='http://www.w3.org/1999/xhtml' id='search' "
	      "placeholder='Search: text or regular expression'/></foreignObject>\n"
	      "<text id='matched' x='280' y='62'/>\n"
	      "<text id='reset' x='99%' y='62' text-anchor='end' display='none'>Reset zoom</text>\n",
	      job->out);
}

static struct error *write_flamegraph(const struct export_job *job)
{
	const struct session *session = job->profile->session;
	AUTO(names_destroy) char **labels = naming_labels(&session->naming, session->symbols);
	AUTO_DEINIT(flame_deinit) struct flame flame = { 0 };
	const size_t omitted = lay_out(job, labels, &flame);
	const uint32_t rows = vector_last(&flame.frames).depth + 1;
	const uint32_t height = TOP_MARGIN + rows * ROW_HEIGHT + BOTTOM_MARGIN;

	fprintf(job->out,
		"<?xml version='1.0' encoding='UTF-8'?>\n"
		"<svg xmlns='http://www.w3.org/2000/svg' width='100%%' height='%" PRIu32 "'>\n"
		"<style>\n%s</style>\n",
		height, flamegraph_style);
	put_heading(job, omitted);
	fprintf(job->out, "<g id='frames' data-omitted='%zu'>\n", omitted);
	vector_sort(&flame.frames, by_start);
	vector_for_each (box, &flame.frames)
		put_box(job, box, labels[box->function], rows);
	fprintf(job->out,
		"</g>\n<text id='detail' x='8' y='%" PRIu32 "'>Click a frame to zoom</text>\n"
		"<script><![CDATA[\n%s]]></script>\n</svg>\n",
		height - ROW_HEIGHT / 2, flamegraph_script);
	return NULL;
}

const struct export_format flamegraph_format = {
	.name = "flamegraph",
	.summary = "one SVG file for a web browser, with zoom and search",
	.check = job_check_metrics,
	.write = write_flamegraph,
};
