#include "config.h"

#include "viewer/tui/live.h"

#include <poll.h>
#include <string.h>

#include "collector/base/clock.h"
#include "collector/base/text.h"
#include "collector/format/records.h"
#include "viewer/tui/busy.h"
#include "viewer/tui/watch.h"

#define SHORTEST_REST (400 * NS_PER_MS)
#define SETTLING_TIME (20 * NS_PER_MS) /* for the rest of what the agent is writing */
#define UNNOTICED_TIME (16 * NS_PER_MS)
#define LONGEST_COURTESY (3 * NS_PER_SECOND)

enum {
	REST_PER_WORK = 9, /* so following takes at most a tenth of a core */
	STOPPED_SLOWDOWN = 20,
};

/* Of several experiments, the highest counts. */
enum live_state {
	LIVE_NEVER,
	LIVE_ENDED,
	LIVE_PAUSED,
	LIVE_RECORDING,
};

struct live {
	enum live_state state;
	struct watch watch;
	bool has_noticed, has_had_input;
	unsigned generation; /* of the host, when it last did */
	uint64_t cost;	     /* in CPU time, of the last reading */
	uint64_t not_before;
};

struct live *live_create(void)
{
	struct live *live = NEW(struct live);

	watch_init(&live->watch);
	return live;
}

void live_destroy(struct live *live)
{
	watch_deinit(&live->watch);
	free(live);
}

static bool is_open(const struct live *live)
{
	return live->state > LIVE_ENDED;
}

/* `duration START-END` waits for its start without a sample point. */
static bool starts_paused(const struct experiment *experiment)
{
	vector_for_each (setting, &experiment->settings)
		if (text_equal(setting->name, "duration"))
			return strchr(setting->value, '-');
	return false;
}

/* LIVE_NEVER if it has been neither paused nor resumed. */
static enum live_state last_switch(const struct experiment *experiment)
{
	for (size_t i = experiment->points.count; i--;) {
		if (experiment->points.items[i].cause == CAUSE_PAUSE)
			return LIVE_PAUSED;
		if (experiment->points.items[i].cause == CAUSE_RESUME)
			return LIVE_RECORDING;
	}
	return LIVE_NEVER;
}

/* One agent records a founder and its descendants, any of which may have ended. */
static enum live_state state_of_family(const experiment_list *all, size_t founder)
{
	enum live_state state = LIVE_NEVER;
	bool is_live = false;

	for (size_t i = founder; i == founder || (i < all->count && all->items[i]->is_descendant);
	     i++) {
		if (all->items[i]->state != EXPERIMENT_LIVE)
			continue;
		is_live = true;
		state = state ?: last_switch(all->items[i]);
	}
	if (!is_live)
		return LIVE_NEVER;
	state = state ?: last_switch(all->items[founder]);
	return state ?: starts_paused(all->items[founder]) ? LIVE_PAUSED : LIVE_RECORDING;
}

static enum live_state state_at(const experiment_list *all, size_t index)
{
	return index && all->items[index]->is_descendant ? LIVE_NEVER : state_of_family(all, index);
}

static void tell_end(struct app *app, const experiment_list *all)
{
	const struct experiment *first = all->items[0];
	const bool is_alone = first->argument == vector_last(all)->argument;

	if (is_alone && first->state == EXPERIMENT_COMPLETE && *first->ending.reason)
		app_say(app, "The recording has ended: %s", first->ending.reason);
	else
		app_say(app, "The recording has ended");
}

void live_notice(struct app *app)
{
	struct live *live = app->live;
	const experiment_list *all = &app_model(app)->session->experiments;
	enum live_state state = live->state ? LIVE_ENDED : LIVE_NEVER;

	if (live->has_noticed && live->generation == app->host->generation)
		return;
	live->has_noticed = true;
	live->generation = app->host->generation;
	for (size_t i = 0; i < all->count; i++) {
		const enum live_state own = state_at(all, i);

		state = MAX(state, own);
		if (own || all->items[i]->state == EXPERIMENT_LIVE)
			watch_add(&live->watch, all->items[i]->path);
	}
	if (is_open(live) && state == LIVE_ENDED)
		tell_end(app, all);
	live->has_had_input |=
		state < LIVE_PAUSED; /* one that is added later finds the user busy */
	live->state = state;
}

static void postpone(struct live *live, uint64_t time)
{
	const uint64_t then = clock_now() + time;

	live->not_before = MAX(live->not_before, then);
}

static uint64_t sample_count(const struct app *app)
{
	uint64_t count = 0;

	vector_for_each (experiment, &app_model(app)->session->experiments)
		count += (*experiment)->quality[QUALITY_SAMPLES];
	return count;
}

static void follow(struct app *app)
{
	AUTO_DEINIT(buffer_deinit) struct buffer warnings = { 0 };
	struct live *live = app->live;
	const uint64_t start = clock_read(CLOCK_PROCESS_CPUTIME_ID), samples = sample_count(app);

	busy_begin_unasked();
	watch_acknowledge(&live->watch);
	app_before_change(app);
	if (!app_fail(app, app->host->reload(app->host, &warnings)) && warnings.size)
		app_say(app, "%s", buffer_string(&warnings));
	app_changed(app);
	/* What was hottest in the first moment is no place of the user's. */
	if (!live->has_had_input)
		app_start_over(app);
	app_refresh(app);
	live->cost = clock_read(CLOCK_PROCESS_CPUTIME_ID) - start;

	/* While GDB holds the program, only its stopped time grows. */
	const bool is_held = app->host->breakpoint_file && sample_count(app) == samples;
	postpone(live,
		 MAX(SHORTEST_REST, REST_PER_WORK * live->cost) * (is_held ? STOPPED_SLOWDOWN : 1));
}

/* False if there is something for the terminal instead. */
static bool wait_for_news(struct live *live)
{
	struct pollfd fds[] = { { STDIN_FILENO, POLLIN, 0 }, { live->watch.fd, POLLIN, 0 } };

	while (!watch_has_news(&live->watch)) {
		if (poll(fds, ARRAY_SIZE(fds), -1) < 0 || fds[0].revents)
			return false;
		postpone(live, SETTLING_TIME);
	}

	const uint64_t now = clock_now();
	const uint64_t rest = live->not_before > now ? live->not_before - now : 0;
	return poll(fds, 1, (int)(rest / NS_PER_MS)) == 0;
}

struct input live_await_input(struct app *app)
{
	struct live *live = app->live;

	if (!is_open(live))
		return input_read(WAIT_FOREVER);
	if (!input_is_waiting() && wait_for_news(live)) {
		follow(app);
		return (struct input){ .key = INPUT_REDRAW };
	}
	/* Whoever is typing is not held up by a reading that would be felt. */
	if (live->cost > UNNOTICED_TIME)
		postpone(live, MIN(SHORTEST_REST + 2 * live->cost, LONGEST_COURTESY));

	const struct input input = input_read(0);
	live->has_had_input |= input.key != INPUT_TIMEOUT && input.key != INPUT_REDRAW;
	return input;
}

int live_draw_state(const struct app *app, const struct canvas *line)
{
	static const struct {
		const char *text;
		enum hue hue;
	} badges[] = {
		[LIVE_ENDED] = { " Ended ", HUE_GREY },
		[LIVE_PAUSED] = { " Paused ", HUE_YELLOW },
		[LIVE_RECORDING] = { " Recording ", HUE_RED },
	};
	const enum live_state state = app->live->state;

	if (state == LIVE_NEVER)
		return 0;
	return canvas_put(line, 0, 0, theme_block(badges[state].hue, 1), badges[state].text);
}

const struct key_help *live_hints(const struct app *app)
{
	static const struct key_help recording[] = { { "p", "", "pause" },
						     { "R", "", "sample" },
						     { 0 } };
	static const struct key_help paused[] = { { "p", "", "resume" }, { 0 } };

	if (!is_open(app->live))
		return NULL;
	return app->live->state == LIVE_PAUSED ? paused : recording;
}

/* To every recording. */
static bool send_command(struct app *app, const char *subcommand, const char *word)
{
	const experiment_list *all = &app_model(app)->session->experiments;

	if (!is_open(app->live))
		return !app_fail(app, error_new("nothing is being recorded; dwell view -P PID "
						"records a process"));
	app->live->not_before = 0;
	for (size_t i = 0; i < all->count; i++)
		if (state_at(all, i) &&
		    app_fail(app, app->host->control(all->items[i]->path, subcommand, word)))
			return false;
	return true;
}

void live_switch_pause(struct app *app, int key UNUSED)
{
	const bool is_paused = app->live->state == LIVE_PAUSED;

	if (send_command(app, is_paused ? "resume" : "pause", NULL))
		app->live->state = is_paused ? LIVE_RECORDING : LIVE_PAUSED;
}

void live_take_sample(struct app *app, int key UNUSED)
{
	if (send_command(app, "sample", "record"))
		app_say(app, "A sample point was recorded");
}
