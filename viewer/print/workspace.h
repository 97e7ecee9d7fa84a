/* Which experiments are loaded, and the settings that outlive a change to that. */
#pragma once

#include <regex.h>

#include "collector/base/buffer.h"
#include "viewer/views/model.h"

struct call;
struct printer;

typedef VECTOR(char *) owned_texts;

enum tab_set {
	TABS_USUAL,
	TABS_THREADS, /* for the analyzer as `tha` */
	TAB_SET_COUNT,
};

struct workspace {
	owned_texts paths;   /* as the user named them */
	owned_texts dropped; /* members of groups, and descendants */
	bool skips_descendants;
	regex_t *descendants;			     /* those to load, or NULL for all */
	struct buffer default_metrics, default_sort; /* keywords, each followed by a colon */
	char *tabs[TAB_SET_COUNT];		     /* or NULL */
	VECTOR(struct call) settings;		     /* in order; they own their words */
};

void workspace_deinit(struct workspace *workspace);
/* `on`, `off` or `=REGEX`. */
MUST_CHECK struct error *workspace_choose_descendants(struct workspace *workspace,
						      const char *choice);
/* Keep a call that has succeeded, if it is a setting. */
void workspace_remember(struct workspace *workspace, const struct call *call);
/* The columns and order that .er.rc asks for. */
void workspace_reset_metrics(const struct workspace *workspace, struct model *model);

/* These give the printer a new model with the same settings. An error changes nothing. */
MUST_CHECK struct error *workspace_open(struct printer *printer, const text_list *paths);
MUST_CHECK struct error *workspace_reload(struct printer *printer);
MUST_CHECK struct error *workspace_add(struct printer *printer, const char *path);
/* @name is a path or an id. Descendants go with their founder. */
MUST_CHECK struct error *workspace_drop(struct printer *printer, const char *name);
