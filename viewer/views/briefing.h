/* What a newcomer to an experiment is told, and where each line leads. No event is read for it. */
#pragma once

#include "viewer/views/model.h"

enum topic {
	TOPIC_RUN,
	TOPIC_STATES,
	TOPIC_ADVICE,
	TOPIC_HOTTEST,
	TOPIC_PATH,
	TOPIC_TRACING,
	TOPIC_DATA,
	TOPIC_COUNT,
};

struct brief {
	const char *text;
	const char *label;  /* goes before it, or NULL */
	const char *amount; /* or NULL */
	double share;	    /* that the amount is */
	function_id function;
	bool is_alarm, is_recursive;
	const char *view;   /* that shows more, or NULL */
	const char *metric; /* to choose for the list of functions, or NULL */
};

/* All zeroes is none. */
struct briefing {
	const char *titles[TOPIC_COUNT];
	VECTOR(struct brief) briefs[TOPIC_COUNT];
	struct table table; /* the same as text; it owns the strings */
};

/* Replace @briefing. The profile must be loaded. */
void briefing_make(struct model *model, struct briefing *briefing);
void briefing_deinit(struct briefing *briefing);

/* For advice.c. A metric that is absent has the total 0. */
uint64_t briefing_total(const struct model *model, const char *metric);
const char *briefing_amount(struct briefing *briefing, enum unit unit, uint64_t value);
/* Needs the hottest functions to be there. */
void briefing_advise(struct model *model, struct briefing *briefing);
