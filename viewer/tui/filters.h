/* The filter as steps that narrow it, so that each can be named and undone. */
#pragma once

#include "viewer/views/model.h"

struct app;

struct filter_step {
	char *expression; /* the whole filter after this step */
	char *title;	  /* all the steps so far, in a few words */
};

typedef VECTOR(struct filter_step) filter_steps;

void filters_deinit(filter_steps *steps);
/* Take up a filter that was set or lifted by a command. */
void filters_follow(filter_steps *steps, const struct session *session);

/* Keep only the events that also match @expression. False, with a message, if it is wrong. */
bool filters_narrow(struct app *app, const char *expression, const char *title);
void filters_undo(struct app *app);
/* The selected function, or whatever else the page offers. */
void filters_narrow_to_selection(struct app *app);
/* A menu of all the ways. */
void filters_choose(struct app *app);
