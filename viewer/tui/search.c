#include "config.h"

#include "viewer/tui/search.h"

#include <ctype.h>

#include "collector/base/text.h"
#include "viewer/tui/prompt.h"

static bool has_capitals(const char *text)
{
	while (*text && !isupper((unsigned char)*text))
		text++;
	return *text;
}

/* Text that is no regular expression, such as `operator(`, is looked for as it is. */
static void compile(struct app *app, const char *text)
{
	const int flags = REG_EXTENDED | REG_NOSUB | (has_capitals(text) ? 0 : REG_ICASE);
	AUTO_DEINIT(buffer_deinit) struct buffer literal = { 0 };
	AUTO_FREE regex_t *pattern = NEW(regex_t);

	if (app->pattern)
		regfree(app->pattern);
	free(TAKE(app->pattern));
	app->search_count++;
	text_append_regex_literal(&literal, text);
	if (*text && (regcomp(pattern, text, flags) == 0 ||
		      regcomp(pattern, buffer_string(&literal), flags) == 0))
		app->pattern = TAKE(pattern);
}

static bool find(struct app *app, int step)
{
	struct page *page = app_page(app);

	return !page->problem && page->ops->search && page->ops->search(page, app->pattern, step);
}

static const char *follow_typing(struct app *app, const char *text)
{
	compile(app, text);
	return !app->pattern || find(app, 0) ? NULL : "no match";
}

void search_ask(struct app *app)
{
	static struct prompt_history history;

	if (!app_page(app)->ops->search) {
		app_say(app, "This view has nothing to search");
		return;
	}

	AUTO_FREE char *text = prompt_ask(app, &(struct question){ .label = "/",
								   .history = &history,
								   .on_change = follow_typing });
	if (follow_typing(app, text ?: ""))
		app_say(app, "Nothing here matches %s", text);
}

void search_again(struct app *app, int step)
{
	if (!app->pattern)
		app_say(app, "Press / to search first");
	else if (!find(app, step))
		app_say(app, "Nothing here matches");
}
