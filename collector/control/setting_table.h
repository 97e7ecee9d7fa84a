/* The settings as rows, for the parser and `show`. A new setting is one row in settings.c. */
#pragma once

#include <stddef.h>

#include "collector/control/control.h"

struct setting;

typedef struct error *setting_parser(const struct setting *setting, const char *value,
				     struct settings *settings, struct reply *reply);
typedef void setting_formatter(const struct setting *setting, const struct settings *settings,
			       struct buffer *out);

/* The subcommand `TOPIC [OPTION] VALUE`. The rows of one topic are adjacent. */
struct setting {
	const char *topic, *option;
	const char *syntax; /* of VALUE */
	/* May leave @settings half changed when it fails. */
	setting_parser *parse;
	/* Append a VALUE that gives the present setting, or nothing if it is unset. NULL for a row
	 * that only changes another's. */
	setting_formatter *format;
	size_t offset;		  /* in struct settings, where several rows share the functions */
	const char *no, *yes;	  /* the two values of a switch */
	const char *unset;	  /* what holds while it is unset */
	bool takes_list;	  /* several words are joined with commas */
	bool for_next_experiment; /* an open one is not affected */
};

/* Ends with a NULL topic. */
extern const struct setting setting_table[];

/* settings_time.c */
setting_parser setting_parse_interval, setting_parse_threshold, setting_parse_period,
	setting_parse_duration;
setting_formatter setting_format_interval, setting_format_threshold, setting_format_period,
	setting_format_duration;

/* settings_target.c */
setting_parser setting_parse_depth, setting_parse_engine, setting_parse_follow,
	setting_parse_samplesig, setting_parse_pausesig;
setting_formatter setting_format_depth, setting_format_engine, setting_format_follow,
	setting_format_samplesig, setting_format_pausesig;

/* settings_tha.c */
setting_parser setting_parse_tha;
setting_formatter setting_format_tha;

/* settings_counters.c */
setting_parser setting_parse_hwprofile, setting_parse_counter, setting_parse_addcounter;

/* settings_store.c */
setting_parser setting_parse_archive, setting_parse_limit, setting_parse_directory,
	setting_parse_experiment, setting_parse_group;
setting_formatter setting_format_archive, setting_format_limit;
