#include "config.h"

#include "viewer/analysis/timeline.h"

#include "viewer/analysis/filter/criteria.h"
#include "viewer/analysis/filter/machine.h"
#include "viewer/analysis/scan.h"

enum {
	STRETCH_BUDGET = 1 << 19, /* of one layer; very many threads get the least each */
	LEAST_STRETCHES = 64,
	MOST_STRETCHES = 8192,
	KIND_BITS = 16,
	ROW_BITS = 32,
};

struct timeline_source {
	struct map lanes;	/* by thread and kind */
	struct period *reaches; /* by chunk: a long event starts well before its chunk does */
};

struct reading {
	struct timeline *timeline;
	size_t experiment;
	enum layer layer;
	bool is_close_up;
};

static int compare_stretches(const void *left, const void *right)
{
	const struct stretch *a = left, *b = right;

	return COMPARE(a->period.start, b->period.start);
}

static void sort_track(struct track *track)
{
	for (size_t i = 1; i < track->stretches.count; i++) {
		if (compare_stretches(&track->stretches.items[i - 1], &track->stretches.items[i]) >
		    0) {
			vector_sort(&track->stretches, compare_stretches);
			return;
		}
	}
}

static struct period cover(struct period a, struct period b)
{
	return (struct period){ MIN(a.start, b.start), MAX(a.end, b.end) };
}

static bool overlap(struct period a, struct period b)
{
	return a.start <= b.end && b.start <= a.end;
}

/* Make room in @stretch for events during @period, if the grain allows. */
static bool widen(struct stretch *stretch, struct period period, uint64_t grain)
{
	const struct period both = cover(stretch->period, period);

	if (!grain || both.end - both.start > grain)
		return false;
	stretch->period = both;
	return true;
}

static void coarsen(struct track *track, size_t limit)
{
	struct stretch *items = track->stretches.items;

	sort_track(track);
	const uint64_t length = vector_last(&track->stretches).period.start - items->period.start;
	while (track->stretches.count > limit * 3 / 4) {
		size_t last = 0;

		track->grain = MAX(MIN(track->grain, UINT64_MAX / 2) * 2 + 1, length / limit);
		for (size_t i = 1; i < track->stretches.count; i++) {
			if (!widen(&items[last], items[i].period, track->grain)) {
				items[++last] = items[i];
				continue;
			}
			items[last].events += items[i].events;
			for (size_t state = 0; state < STATE_COUNT; state++)
				items[last].times[state] += items[i].times[state];
		}
		track->stretches.count = last + 1;
	}
}

static struct stretch *stretch_for(struct track *track, struct period period, size_t limit)
{
	vector_reserve(&track->stretches, 1);
	if (track->stretches.count >= limit)
		coarsen(track, limit);
	if (!track->stretches.count ||
	    !widen(&vector_last(&track->stretches), period, track->grain))
		vector_push(&track->stretches, (struct stretch){ .period = period });
	return &vector_last(&track->stretches);
}

static const uint64_t *durations_of(const struct event_batch *batch)
{
	const int field = kind_find_field(batch->kind, "EVT_TIME");

	return field < 0 ? NULL : batch->fields[field];
}

static struct period period_of(const struct event_batch *batch, const uint64_t *durations,
			       size_t row)
{
	const uint64_t end = MIN(batch->times[row], INT64_MAX);

	return (struct period){ end - (durations ? MIN(durations[row], end) : 0), end };
}

static struct lane *lane_for(const struct reading *reading, const struct kind *kind,
			     uint64_t thread)
{
	struct timeline *timeline = reading->timeline;
	struct map_entry *entry = map_insert(&timeline->sources[reading->experiment].lanes,
					     (thread & UINT32_MAX) << KIND_BITS | kind->id);

	if (!entry->pointer) {
		struct lane *lane = entry->pointer = NEW(struct lane);

		*lane = (struct lane){ reading->experiment, thread, kind,
				       .has_states = kind_is(kind, &clock_kind) };
		vector_push(&timeline->lanes, lane);
	}
	return entry->pointer;
}

static void add_event(const struct reading *reading, struct lane *lane, struct period period,
		      uint64_t state)
{
	struct track *track =
		&(reading->is_close_up ? lane->close_up : lane->whole)[reading->layer];
	struct stretch *stretch = stretch_for(track, period, reading->timeline->track_limit);

	stretch->events++;
	if (lane->has_states && state < STATE_COUNT)
		stretch->times[state] += (float)(period.end - period.start);
	if (reading->is_close_up || reading->layer != LAYER_ALL)
		return;
	lane->events++;
	if (lane->has_states && state <= STATE_SYSTEM)
		lane->cpu_time += period.end - period.start;
}

static void add_batch(void *context, const struct event_batch *batch)
{
	const struct reading *reading = context;
	struct timeline *timeline = reading->timeline;
	const struct experiment *experiment =
		timeline->session->experiments.items[reading->experiment];
	const uint64_t *durations = durations_of(batch);
	struct period reach = { UINT64_MAX, 0 };
	struct lane *lane = NULL;

	/* A kind without metrics, such as a look at the address space, is nothing that a thread
	 * did. */
	if (!batch->times || !batch->threads || !batch->kind->metrics.count)
		return;
	for (size_t row = 0; row < batch->rows; row++) {
		const struct period period = period_of(batch, durations, row);

		if (reading->is_close_up && !overlap(period, timeline->close_up))
			continue;
		if (!lane || lane->thread != batch->threads[row])
			lane = lane_for(reading, batch->kind, batch->threads[row]);
		add_event(reading, lane, period, batch->classes ? batch->classes[row] : 0);
		reach = cover(reach, period);
	}
	if (reading->is_close_up || reading->layer != LAYER_ALL || !batch->chunk)
		return;
	timeline->sources[reading->experiment]
		.reaches[batch->chunk - experiment->event_chunks.items] = reach;
	timeline->period = cover(timeline->period, reach);
}

static struct error *read_chunks(struct experiment *experiment, const bool *chunks, unsigned needs,
				 event_receiver *receive, void *context)
{
	const struct event_request request = { EVENTS_EACH, needs | NEEDS_TIMES | NEEDS_THREADS,
					       .skips_leaks = true, .chunks = chunks };

	return events_read_some(experiment, &request, receive, context);
}

static struct error *read_layers(struct timeline *timeline, size_t index, bool is_close_up)
{
	struct experiment *experiment = timeline->session->experiments.items[index];
	struct reading reading = { timeline, index, LAYER_ALL, is_close_up };
	AUTO_FREE bool *chunks = xcalloc(experiment->event_chunks.count + 1, sizeof(*chunks));
	bool has_any = false;

	for (size_t i = 0; i < experiment->event_chunks.count; i++) {
		chunks[i] = !is_close_up ||
			    overlap(timeline->sources[index].reaches[i], timeline->close_up);
		has_any |= chunks[i];
	}
	if (!has_any)
		return NULL;

	struct error *err = read_chunks(experiment, chunks, 0, add_batch, &reading);
	if (err || !timeline->is_filtered)
		return err;
	reading.layer = LAYER_KEPT;
	return scan_chunks(timeline->session, index, chunks, add_batch, &reading);
}

static struct error *read_all(struct timeline *timeline, bool is_close_up)
{
	struct error *err = NULL;

	for (size_t i = 0; !err && i < timeline->source_count; i++)
		err = read_layers(timeline, i, is_close_up);
	vector_for_each (lane, &timeline->lanes)
		for (size_t layer = 0; layer < LAYER_COUNT; layer++)
			sort_track(&(is_close_up ? (*lane)->close_up : (*lane)->whole)[layer]);
	return err;
}

static int compare_lanes(const void *left, const void *right)
{
	const struct lane *a = *(struct lane *const *)left, *b = *(struct lane *const *)right;

	/* Less one, so that the events of no thread come last. */
	return COMPARE(a->experiment, b->experiment) ?: COMPARE(a->thread - 1, b->thread - 1) ?: COMPARE(b->has_states, a->has_states) ?: COMPARE(a->kind->id, b->kind->id);
}

struct error *timeline_build(struct timeline *timeline, const struct session *session)
{
	size_t most_lanes = 1;

	timeline_deinit(timeline);
	*timeline = (struct timeline){
		.session = session,
		.is_filtered = session->criteria->filter || criteria_has_selections(session),
		.sources = xcalloc(session->experiments.count, sizeof(*timeline->sources)),
		.source_count = session->experiments.count,
	};
	for (size_t i = 0; i < timeline->source_count; i++) {
		const struct experiment *experiment = session->experiments.items[i];

		timeline->sources[i].reaches =
			xcalloc(experiment->event_chunks.count + 1, sizeof(struct period));
		most_lanes += experiment->threads.count * experiment->kinds.count;
		if (experiment->points.count)
			timeline->period.end =
				MAX(timeline->period.end,
				    MIN(vector_last(&experiment->points).time, INT64_MAX));
	}
	timeline->track_limit =
		MIN(MAX(STRETCH_BUDGET / most_lanes, LEAST_STRETCHES), MOST_STRETCHES);

	struct error *err = read_all(timeline, false);
	vector_sort(&timeline->lanes, compare_lanes);
	return err;
}

static void drop_tracks(struct track *tracks)
{
	for (size_t layer = 0; layer < LAYER_COUNT; layer++) {
		vector_deinit(&tracks[layer].stretches);
		tracks[layer].grain = 0;
	}
}

void timeline_deinit(struct timeline *timeline)
{
	vector_for_each (lane, &timeline->lanes) {
		drop_tracks((*lane)->whole);
		drop_tracks((*lane)->close_up);
		free(*lane);
	}
	vector_deinit(&timeline->lanes);
	for (size_t i = 0; i < timeline->source_count; i++) {
		map_deinit(&timeline->sources[i].lanes);
		free(timeline->sources[i].reaches);
	}
	free(timeline->sources);
	*timeline = (struct timeline){ 0 };
}

static struct period extent_of(const struct slicing *slicing)
{
	return (struct period){ slicing->start, slicing->start + slicing->step * slicing->count };
}

static bool is_fine_enough(const struct track *tracks, const struct slicing *slicing)
{
	return MAX(tracks[LAYER_ALL].grain, tracks[LAYER_KEPT].grain) <= slicing->step;
}

static bool close_up_holds(const struct timeline *timeline, const struct slicing *slicing)
{
	return timeline->close_up.start <= slicing->start &&
	       extent_of(slicing).end <= timeline->close_up.end;
}

struct error *timeline_sharpen(struct timeline *timeline, const struct lane *lane,
			       const struct slicing *slicing)
{
	const struct period extent = extent_of(slicing);
	/* A margin spares most moves a reading, where tracks have the room for one. */
	const size_t spare =
		timeline->track_limit / 4 - MIN(timeline->track_limit / 4, slicing->count);
	const uint64_t margin = MIN(spare / 2, slicing->count) * slicing->step;

	if (is_fine_enough(lane->whole, slicing) ||
	    (close_up_holds(timeline, slicing) &&
	     (is_fine_enough(lane->close_up, slicing) || timeline->close_up_step == slicing->step)))
		return NULL;
	vector_for_each (other, &timeline->lanes)
		drop_tracks((*other)->close_up);
	timeline->close_up =
		(struct period){ extent.start - MIN(margin, extent.start), extent.end + margin };
	timeline->close_up_step = slicing->step;

	struct error *err = read_all(timeline, true);
	if (err)
		timeline->close_up = (struct period){ 0 };
	return err;
}

static void spread(const struct stretch *stretch, const struct slicing *slicing,
		   struct slice *slices)
{
	const struct period period = stretch->period;
	const uint64_t length = period.end - period.start;
	/* An event that ends on a border belongs before it, unless it takes no time. */
	const uint64_t last_moment = period.end - (length > 0);

	if (last_moment < slicing->start)
		return;
	const size_t first = (MAX(period.start, slicing->start) - slicing->start) / slicing->step;
	const size_t last = (last_moment - slicing->start) / slicing->step;
	for (size_t i = first; i <= last && i < slicing->count; i++) {
		const uint64_t from = slicing->start + i * slicing->step;
		const uint64_t common =
			MIN(period.end, from + slicing->step) - MAX(period.start, from);
		const double share = length ? (double)common / (double)length : 1;

		for (size_t state = 0; state < STATE_COUNT; state++)
			slices[i].times[state] += share * stretch->times[state];
		slices[i].events += stretch->events > 1 ? share * stretch->events : i == last;
		slices[i].is_passed |= i < last;
	}
}

uint64_t timeline_slice(const struct timeline *timeline, const struct lane *lane, enum layer layer,
			const struct slicing *slicing, struct slice *slices)
{
	const bool is_close =
		!is_fine_enough(lane->whole, slicing) && close_up_holds(timeline, slicing);
	const struct track *track = &(is_close ? lane->close_up : lane->whole)[layer];
	const uint64_t end = extent_of(slicing).end;

	memset(slices, 0, slicing->count * sizeof(*slices));
	vector_for_each (stretch, &track->stretches) {
		if (stretch->period.start >= end)
			break;
		spread(stretch, slicing, slices);
	}
	return track->grain;
}

uint64_t timeline_end_of_event_at(const struct lane *lane, uint64_t time)
{
	uint64_t end = time;

	vector_for_each (stretch, &lane->whole[LAYER_ALL].stretches)
		if (stretch->events == 1 && stretch->period.start <= time &&
		    stretch->period.end > time)
			end = stretch->period.end;
	return end;
}

struct search {
	const struct lane *lane;
	const struct chunk *chunks;
	struct event_place from;
	int step;
	struct timeline_event *best;
};

static int compare_places(struct event_place a, struct event_place b)
{
	return COMPARE(a.end, b.end) ?: COMPARE(a.position, b.position);
}

static void search_batch(void *context, const struct event_batch *batch)
{
	const struct search *search = context;
	const uint64_t *durations = durations_of(batch);
	const uint64_t first = (uint64_t)(batch->chunk - search->chunks) << ROW_BITS;
	struct timeline_event *best = search->best;

	for (size_t row = 0; row < batch->rows; row++) {
		if (batch->threads[row] != search->lane->thread)
			continue;
		const struct period period = period_of(batch, durations, row);
		const struct event_place place = { period.end, first + row + 1 };

		if (compare_places(place, search->from) != search->step ||
		    (best->exists && compare_places(best->place, place) != search->step))
			continue;
		best->exists = true;
		best->place = place;
		best->start = period.start;
		best->cpu = batch->cpus[row];
		best->stack = batch->stacks[row];
		for (size_t i = 0; i < batch->kind->fields.count; i++)
			best->fields[i] = batch->fields[i] ? batch->fields[i][row] : 0;
	}
}

/* Where the events of @stretch end. */
static struct period ends_of(const struct stretch *stretch)
{
	return (struct period){ stretch->events > 1 ? stretch->period.start : stretch->period.end,
				stretch->period.end };
}

/* The next event ends between @time and the nearest stretch that lies wholly beyond it. */
static struct period window_for(const struct track *track, uint64_t time, int step)
{
	struct period window = { step > 0 ? time : 0, step > 0 ? UINT64_MAX : time };

	vector_for_each (stretch, &track->stretches) {
		const struct period ends = ends_of(stretch);

		if (step > 0 && ends.start > time)
			window.end = MIN(window.end, ends.end);
		else if (step < 0 && ends.end < time)
			window.start = MAX(window.start, ends.start);
	}
	return window;
}

struct error *timeline_next_event(const struct timeline *timeline, const struct lane *lane,
				  struct event_place place, int step, struct timeline_event *ret)
{
	struct experiment *experiment = timeline->session->experiments.items[lane->experiment];
	struct search search = { lane, experiment->event_chunks.items, place, step, ret };
	const struct track *track = &lane->whole[LAYER_ALL];
	const struct period window = window_for(track, place.end, step);
	AUTO_FREE bool *chunks = xcalloc(experiment->event_chunks.count + 1, sizeof(*chunks));

	ret->exists = false;
	vector_for_each (stretch, &track->stretches) {
		const struct period ends = ends_of(stretch);

		if (!overlap(ends, window))
			continue;
		for (size_t i = 0; i < experiment->event_chunks.count; i++) {
			const struct chunk_header *header = &search.chunks[i].header;
			const struct period times = { header->first_time, header->last_time };

			chunks[i] |= header->kind == lane->kind->id && overlap(times, ends) &&
				     overlap(times, window);
		}
	}
	return read_chunks(experiment, chunks, NEEDS_ALL, search_batch, &search);
}
