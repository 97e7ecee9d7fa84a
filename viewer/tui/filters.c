#include "config.h"

#include "viewer/tui/filters.h"

#include "collector/base/text.h"
#include "viewer/analysis/filter/criteria.h"
#include "viewer/listing/shorten.h"
#include "viewer/tui/menu.h"
#include "viewer/tui/prompt.h"

enum {
	TITLE_NAME_WIDTH = 36
};

static void drop_last(filter_steps *steps)
{
	free(vector_last(steps).expression);
	free(vector_last(steps).title);
	steps->count--;
}

void filters_deinit(filter_steps *steps)
{
	while (steps->count)
		drop_last(steps);
	vector_deinit(steps);
}

void filters_follow(filter_steps *steps, const struct session *session)
{
	const char *filter = session->criteria->filter;

	if (!filter)
		filters_deinit(steps);
	else if (!steps->count || !text_equal(vector_last(steps).expression, filter))
		vector_push(steps, (struct filter_step){ xstrdup(filter), text_printable(filter) });
}

bool filters_narrow(struct app *app, const char *expression, const char *title)
{
	filter_steps *steps = &app->filters;
	const size_t before = steps->count;
	AUTO_FREE char *whole =
		before ? xasprintf("(%s) && (%s)", vector_last(steps).expression, expression)
		       : xstrdup(expression);
	AUTO_FREE char *titles =
		before ? xasprintf("%s, and %s", vector_last(steps).title, title) : xstrdup(title);

	if (!app_set(app, "filters", whole))
		return false;
	if (steps->count > before) {
		free(vector_last(steps).title);
		vector_last(steps).title = text_printable(titles);
	}
	return true;
}

void filters_undo(struct app *app)
{
	filter_steps *steps = &app->filters;

	if (!steps->count) {
		app_say(app, "There is no filter to undo");
		return;
	}
	drop_last(steps);

	AUTO_FREE char *earlier = xstrdup(steps->count ? vector_last(steps).expression : "1");
	app_set(app, "filters", earlier);
}

/* A way to narrow the filter. Both texts are its own. */
struct offer {
	char *expression, *title;
};

typedef VECTOR(struct offer) offer_list;

static void offers_deinit(offer_list *offers)
{
	vector_for_each (offer, offers) {
		free(offer->expression);
		free(offer->title);
	}
	vector_deinit(offers);
}

static void offer_functions(offer_list *offers, const char *keyword, const char *label,
			    const char *title)
{
	AUTO_DEINIT(buffer_deinit) struct buffer text = { 0 };
	AUTO_FREE char *name = name_shorten(title, TITLE_NAME_WIDTH, glyph("\u2026", ".."));

	buffer_printf(&text, "%s(\"", keyword);
	text_append_regex_literal(&text, label);
	buffer_append_string(&text, "\")");

	const char *set = buffer_string(&text);
	vector_push(offers, (struct offer){ xasprintf("%s SOME IN USTACK", set),
					    xasprintf("under %s", name) });
	vector_push(offers, (struct offer){ xasprintf("!(%s SOME IN USTACK)", set),
					    xasprintf("not under %s", name) });
	vector_push(offers, (struct offer){ xasprintf("LEAF IN %s", set),
					    xasprintf("in %s itself", name) });
}

static offer_list offers_for_selection(struct app *app)
{
	const struct focus *focus = app_focus(app);
	const struct model *model = app_model(app);
	offer_list offers = { 0 };

	if (focus->filter) {
		vector_push(&offers,
			    (struct offer){ xstrdup(focus->filter), xstrdup(focus->filter_title) });
		vector_push(&offers, (struct offer){ xasprintf("!(%s)", focus->filter),
						     xasprintf("not %s", focus->filter_title) });
	}
	if (focus->object)
		offer_functions(&offers, "ONAME", focus->object, focus->object);
	if (focus->object || focus->function == TOTAL_FUNCTION || !model->labels)
		return offers;

	AUTO_FREE char *label =
		naming_name(&model->session->naming,
			    symbols_function(model->session->symbols, focus->function));
	offer_functions(&offers, "FNAME", model_label(model, focus->function) ?: label, label);
	return offers;
}

void filters_narrow_to_selection(struct app *app)
{
	AUTO_DEINIT(offers_deinit) offer_list offers = offers_for_selection(app);

	if (offers.count)
		filters_narrow(app, offers.items[0].expression, offers.items[0].title);
	else
		app_say(app, "Select a function, a thread or an interval first, or press F");
}

static void ask_for_expression(struct app *app)
{
	static struct prompt_history history;
	AUTO_FREE char *expression =
		prompt_ask(app, &(struct question){ .label = "Filter: ", .history = &history });

	if (expression && *expression)
		filters_narrow(app, expression, expression);
}

void filters_choose(struct app *app)
{
	AUTO_DEINIT(offers_deinit) offer_list offers = offers_for_selection(app);
	AUTO_DEINIT(menu_deinit) struct menu menu = { .title = "Keep only the events" };

	vector_for_each (offer, &offers)
		menu_add(&menu, offer->title, NULL);
	menu_add(&menu, "that match an expression", ":describe lists the keywords");
	if (app->filters.count)
		menu_add(&menu, "Lift every filter", NULL);
	if (menu_run(app, &menu) != INPUT_ENTER)
		return;
	if (menu.cursor < offers.count)
		filters_narrow(app, offers.items[menu.cursor].expression,
			       offers.items[menu.cursor].title);
	else if (menu.cursor == offers.count)
		ask_for_expression(app);
	else
		app_set(app, "filters", "1");
}
