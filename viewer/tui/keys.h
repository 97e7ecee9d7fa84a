/* The keys that work on every page. */
#pragma once

#include "viewer/tui/app.h"

struct binding {
	int keys[4];
	struct key_help help;
	void (*run)(struct app *app, int key);
};

/* In the order of the help. The last has no `run`. */
extern const struct binding bindings[];

/* Offer it to the page first. */
void keys_handle(struct app *app, const struct input *input);
