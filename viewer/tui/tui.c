#include "config.h"

#include "viewer/tui/tui.h"

#include "viewer/tui/breakpoints.h"
#include "viewer/tui/busy.h"
#include "viewer/tui/chrome.h"
#include "viewer/tui/keys.h"
#include "viewer/tui/live.h"
#include "viewer/tui/terminal.h"

static void greet(struct app *app)
{
	const struct model *model = app_model(app);
	const text_list *warnings = symbols_warnings(model->session->symbols);
	AUTO_FREE char *waiting = model->profile ? quality_waiting_note(model) : NULL;

	if (app_page(app)->ops == page_named("overview"))
		return;
	if (warnings->count)
		app_say(app, "Warning: %s", warnings->items[0]);
	else if (waiting)
		app_say(app, "%s; press m to see where", waiting);
}

static void serve(struct app *app)
{
	while (!app->is_done) {
		live_notice(app);
		/* Over a slow link, keys that have piled up cost one screen in all. */
		chrome_draw(app);
		if (!input_is_waiting())
			canvas_show();

		const struct input input = live_await_input(app);
		if (input.key == INPUT_GONE)
			return;
		if (input.key == INPUT_REDRAW || input.key == INPUT_TIMEOUT)
			continue;
		free(TAKE(app->status));
		keys_handle(app, &input);
	}
}

bool tui_run(struct host *host)
{
	struct app app;

	if (!terminal_open())
		return false;
	busy_init();
	canvas_show();
	busy_begin();
	app_init(&app, host);
	app.live = live_create();
	app_start_over(&app);
	app_refresh(&app);
	greet(&app);
	serve(&app);
	busy_deinit();
	live_destroy(app.live);
	breakpoints_deinit(&app);
	app_deinit(&app);
	terminal_close();
	return true;
}
