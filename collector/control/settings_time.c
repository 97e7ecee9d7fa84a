/* The settings whose values are times. */
#include "config.h"

#include <inttypes.h>
#include <string.h>

#include "collector/base/alloc.h"
#include "collector/base/clock.h"
#include "collector/base/text.h"
#include "collector/control/setting_table.h"
#include "collector/control/values.h"

#define MIN_INTERVAL (100 * NS_PER_US)
#define MAX_INTERVAL NS_PER_SECOND
#define MIN_SAMPLE_PERIOD (10 * NS_PER_MS)
#define MAX_TIME (NS_PER_SECOND * 1000000000)

static const struct value_unit interval_units[] = {
	{ "", NS_PER_MS },   { "m", NS_PER_MS },     { "ms", NS_PER_MS }, { "u", NS_PER_US },
	{ "us", NS_PER_US }, { "s", NS_PER_SECOND }, { NULL, 0 },
};

/* As in Studio, `m` is a millisecond in an interval and a minute here. */
static const struct value_unit time_units[] = {
	{ "", NS_PER_SECOND },
	{ "s", NS_PER_SECOND },
	{ "m", 60 * NS_PER_SECOND },
	{ NULL, 0 },
};

struct error *setting_parse_interval(const struct setting *setting UNUSED, const char *value,
				     struct settings *settings, struct reply *reply)
{
	static const struct value_word rates[] = {
		{ "on", 10 * NS_PER_MS },  { "hi", NS_PER_MS },	       { "high", NS_PER_MS },
		{ "lo", 100 * NS_PER_MS }, { "low", 100 * NS_PER_MS }, { NULL, 0 },
	};
	uint64_t interval;

	if (!value_find_word(rates, value, &interval) &&
	    (!value_parse(value, interval_units, &interval) || !interval))
		return error_new("invalid clock interval '%s': use on, hi, lo, or a positive "
				 "number of milliseconds (5, 0.5m) or microseconds (500u)",
				 value);
	if (interval > MAX_INTERVAL)
		return error_new("invalid clock interval '%s': the maximum is 1000 ms", value);
	settings->interval = MAX(interval - interval % NS_PER_US, MIN_INTERVAL);
	if (settings->interval != interval)
		reply_warn(reply, "clock interval '%s' %s %" PRIu64 " us", value,
			   interval < MIN_INTERVAL ? "raised to the minimum," : "rounded down to",
			   settings->interval / NS_PER_US);
	return NULL;
}

void setting_format_interval(const struct setting *setting UNUSED, const struct settings *settings,
			     struct buffer *out)
{
	value_append(out, settings->interval, NS_PER_MS);
	buffer_append_string(out, "m");
}

struct error *setting_parse_threshold(const struct setting *setting UNUSED, const char *value,
				      struct settings *settings, struct reply *reply UNUSED)
{
	static const struct value_word words[] = {
		{ "calibrate", THRESHOLD_CALIBRATE },
		{ "on", THRESHOLD_CALIBRATE },
		{ "all", 0 },
		{ "off", THRESHOLD_OFF },
		{ NULL, 0 },
	};
	static const struct value_unit units[] = {
		{ "", NS_PER_US },  { "u", NS_PER_US },	 { "us", NS_PER_US },
		{ "m", NS_PER_MS }, { "ms", NS_PER_MS }, { NULL, 0 },
	};

	if (!value_find_word(words, value, &settings->sync_threshold) &&
	    (!value_parse(value, units, &settings->sync_threshold) ||
	     settings->sync_threshold > MAX_TIME))
		return error_new("invalid threshold '%s': use calibrate, all, off, or microseconds",
				 value);
	return NULL;
}

void setting_format_threshold(const struct setting *setting UNUSED, const struct settings *settings,
			      struct buffer *out)
{
	if (settings->sync_threshold == THRESHOLD_CALIBRATE)
		buffer_append_string(out, "calibrate");
	else if (settings->sync_threshold == THRESHOLD_OFF)
		buffer_append_string(out, "off");
	else
		value_append(out, settings->sync_threshold, NS_PER_US);
}

static bool parse_time(const char *text, uint64_t *ret)
{
	return value_parse(text, time_units, ret) && *ret <= MAX_TIME;
}

struct error *setting_parse_period(const struct setting *setting UNUSED, const char *value,
				   struct settings *settings, struct reply *reply UNUSED)
{
	if (!parse_time(value, &settings->sample_period) ||
	    settings->sample_period < MIN_SAMPLE_PERIOD)
		return error_new("invalid sample period '%s': use seconds, 0.01 or more", value);
	return NULL;
}

void setting_format_period(const struct setting *setting UNUSED, const struct settings *settings,
			   struct buffer *out)
{
	value_append(out, settings->sample_period, NS_PER_SECOND);
}

struct error *setting_parse_duration(const struct setting *setting UNUSED, const char *value,
				     struct settings *settings, struct reply *reply UNUSED)
{
	const char *dash = strchr(value, '-');
	AUTO_FREE char *start = dash ? xstrndup(value, (size_t)(dash - value)) : xstrdup("0");
	const char *end = dash ? dash + 1 : value_means_none(value) ? "0" : value;

	if (!parse_time(start, &settings->start_after) || !parse_time(end, &settings->close_after))
		return error_new("invalid duration '%s': use END or START-END, in seconds "
				 "(30, 5-30s) or minutes (2m)",
				 value);
	if (settings->close_after && settings->close_after <= settings->start_after)
		return error_new("invalid duration '%s': the end must come after the start", value);
	return NULL;
}

void setting_format_duration(const struct setting *setting UNUSED, const struct settings *settings,
			     struct buffer *out)
{
	if (settings->start_after) {
		value_append(out, settings->start_after, NS_PER_SECOND);
		buffer_append_string(out, "-");
	}
	if (settings->start_after || settings->close_after)
		value_append(out, settings->close_after, NS_PER_SECOND);
	else
		buffer_append_string(out, "none");
}
