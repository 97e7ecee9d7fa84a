#include "config.h"

#include "collector/control/settings.h"

#include <inttypes.h>
#include <limits.h>
#include <regex.h>
#include <string.h>
#include <sys/stat.h>

#include "collector/base/alloc.h"
#include "collector/base/clock.h"
#include "collector/base/file.h"
#include "collector/base/text.h"
#include "collector/control/setting_table.h"
#include "collector/control/signal_names.h"
#include "collector/control/values.h"

#define MIN_INTERVAL (100 * NS_PER_US)
#define MAX_INTERVAL NS_PER_SECOND
#define MIN_SAMPLE_PERIOD (10 * NS_PER_MS)
#define MAX_TIME (NS_PER_SECOND * 1000000000)
#define MEGABYTE UINT64_C(1000000)
#define MAX_MEGABYTES UINT64_C(1000000000)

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

void settings_init(struct settings *settings)
{
	*settings = (struct settings){
		.profile = true,
		.interval = NS_PER_MS,
		.stack_depth = MAX_STACK_DEPTH,
		.thread_states = true,
		.sync_threshold = THRESHOLD_CALIBRATE,
		.periodic_samples = true,
		.sample_period = NS_PER_SECOND,
		.sample_at_stops = true,
		.archive = ARCHIVE_USED,
	};
}

void settings_deinit(struct settings *settings)
{
	string_replace(&settings->directory, NULL);
	string_replace(&settings->experiment, NULL);
	string_replace(&settings->group, NULL);
	string_replace(&settings->follow, NULL);
	string_replace(&settings->during, NULL);
	string_replace(&settings->between, NULL);
}

void settings_copy(struct settings *to, const struct settings *from)
{
	if (to == from)
		return;
	settings_deinit(to);
	*to = *from;
	to->directory = from->directory ? xstrdup(from->directory) : NULL;
	to->experiment = from->experiment ? xstrdup(from->experiment) : NULL;
	to->group = from->group ? xstrdup(from->group) : NULL;
	to->follow = from->follow ? xstrdup(from->follow) : NULL;
	to->during = from->during ? xstrdup(from->during) : NULL;
	to->between = from->between ? xstrdup(from->between) : NULL;
}

struct keyword {
	const char *word;
	uint64_t value;
};

static bool keyword_find(const struct keyword *keywords, const char *word, uint64_t *ret)
{
	while (keywords->word && !text_equal(keywords->word, word))
		keywords++;
	*ret = keywords->value;
	return keywords->word;
}

static bool means_no_limit(const char *value)
{
	return text_equal(value, "none") || text_equal(value, "unlimited");
}

static struct error *parse_switch(const struct setting *setting, const char *value,
				  struct settings *settings, struct reply *reply UNUSED)
{
	if (!text_equal(value, setting->yes) && !text_equal(value, setting->no))
		return error_new("invalid %s setting '%s': use %s or %s", setting->topic, value,
				 setting->yes, setting->no);
	*((bool *)((char *)settings + setting->offset)) = text_equal(value, setting->yes);
	return NULL;
}

static void format_switch(const struct setting *setting, const struct settings *settings,
			  struct buffer *out)
{
	const bool *on = (const bool *)((const char *)settings + setting->offset);

	buffer_append_string(out, *on ? setting->yes : setting->no);
}

static struct error *parse_interval(const struct setting *setting UNUSED, const char *value,
				    struct settings *settings, struct reply *reply)
{
	static const struct keyword rates[] = {
		{ "on", 10 * NS_PER_MS },  { "hi", NS_PER_MS },	       { "high", NS_PER_MS },
		{ "lo", 100 * NS_PER_MS }, { "low", 100 * NS_PER_MS }, { NULL, 0 },
	};
	uint64_t interval;

	if (!keyword_find(rates, value, &interval) &&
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

static void format_interval(const struct setting *setting UNUSED, const struct settings *settings,
			    struct buffer *out)
{
	value_append(out, settings->interval, NS_PER_MS);
	buffer_append_string(out, "m");
}

static struct error *parse_depth(const struct setting *setting UNUSED, const char *value,
				 struct settings *settings, struct reply *reply UNUSED)
{
	uint64_t depth;

	if (!text_to_unsigned(value, MAX_STACK_DEPTH, &depth) || !depth)
		return error_new("invalid stack depth '%s': use 1 to %d frames", value,
				 MAX_STACK_DEPTH);
	settings->stack_depth = (uint32_t)depth;
	return NULL;
}

static void format_depth(const struct setting *setting UNUSED, const struct settings *settings,
			 struct buffer *out)
{
	value_append(out, settings->stack_depth, 1);
}

static struct error *parse_threshold(const struct setting *setting UNUSED, const char *value,
				     struct settings *settings, struct reply *reply UNUSED)
{
	static const struct keyword words[] = {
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

	if (!keyword_find(words, value, &settings->sync_threshold) &&
	    (!value_parse(value, units, &settings->sync_threshold) ||
	     settings->sync_threshold > MAX_TIME))
		return error_new("invalid threshold '%s': use calibrate, all, off, or microseconds",
				 value);
	return NULL;
}

static void format_threshold(const struct setting *setting UNUSED, const struct settings *settings,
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

static struct error *parse_period(const struct setting *setting UNUSED, const char *value,
				  struct settings *settings, struct reply *reply UNUSED)
{
	if (!parse_time(value, &settings->sample_period) ||
	    settings->sample_period < MIN_SAMPLE_PERIOD)
		return error_new("invalid sample period '%s': use seconds, 0.01 or more", value);
	return NULL;
}

static void format_period(const struct setting *setting UNUSED, const struct settings *settings,
			  struct buffer *out)
{
	value_append(out, settings->sample_period, NS_PER_SECOND);
}

static const struct keyword archive_modes[] = {
	[ARCHIVE_OFF] = { "off", ARCHIVE_OFF },
	[ARCHIVE_USED] = { "on", ARCHIVE_USED },
	[ARCHIVE_ALL] = { "copy", ARCHIVE_ALL },
	[ARCHIVE_USED_SOURCES] = { "usedsrc", ARCHIVE_USED_SOURCES },
	[ARCHIVE_ALL_SOURCES] = { "src", ARCHIVE_ALL_SOURCES },
	{ "usedldobjects", ARCHIVE_USED },
	{ "ldobjects", ARCHIVE_ALL },
	{ NULL, 0 },
};

static struct error *parse_archive(const struct setting *setting UNUSED, const char *value,
				   struct settings *settings, struct reply *reply UNUSED)
{
	uint64_t mode;

	if (!keyword_find(archive_modes, value, &mode))
		return error_new("invalid archive mode '%s': use on, off, copy, usedsrc or src",
				 value);
	settings->archive = (enum archive_mode)mode;
	return NULL;
}

static void format_archive(const struct setting *setting UNUSED, const struct settings *settings,
			   struct buffer *out)
{
	buffer_append_string(out, archive_modes[settings->archive].word);
}

static const struct keyword engines[] = {
	[ENGINE_AUTO] = { "auto", ENGINE_AUTO },
	[ENGINE_PERF] = { "perf", ENGINE_PERF },
	[ENGINE_PTRACE] = { "ptrace", ENGINE_PTRACE },
	[ENGINE_SIGNAL] = { "signal", ENGINE_SIGNAL },
	{ NULL, 0 },
};

static struct error *parse_engine(const struct setting *setting UNUSED, const char *value,
				  struct settings *settings, struct reply *reply UNUSED)
{
	uint64_t engine;

	if (!keyword_find(engines, value, &engine))
		return error_new("invalid engine '%s': use auto, perf, ptrace or signal", value);
	settings->engine = (enum engine_choice)engine;
	return NULL;
}

static void format_engine(const struct setting *setting UNUSED, const struct settings *settings,
			  struct buffer *out)
{
	buffer_append_string(out, engines[settings->engine].word);
}

static struct error *parse_follow(const struct setting *setting UNUSED, const char *value,
				  struct settings *settings, struct reply *reply UNUSED)
{
	const bool all = text_equal(value, "on") || text_equal(value, "all");
	regex_t pattern;

	if (value[0] == '=') {
		const int problem = regcomp(&pattern, value + 1, REG_EXTENDED);
		char why[80];

		if (problem) {
			regerror(problem, &pattern, why, sizeof(why));
			return error_new("invalid regular expression '%s': %s", value + 1, why);
		}
		regfree(&pattern);
	} else if (!all && !text_equal(value, "off")) {
		return error_new("invalid follow setting '%s': use on, off or =REGEX", value);
	}
	string_replace(&settings->follow, all ? NULL : value);
	return NULL;
}

static void format_follow(const struct setting *setting UNUSED, const struct settings *settings,
			  struct buffer *out)
{
	buffer_append_string(out, settings->follow ? settings->follow : "on");
}

static struct error *parse_limit(const struct setting *setting UNUSED, const char *value,
				 struct settings *settings, struct reply *reply UNUSED)
{
	static const struct value_unit units[] = { { "", MEGABYTE }, { NULL, 0 } };
	uint64_t bytes = 0;

	if (!means_no_limit(value) &&
	    (!value_parse(value, units, &bytes) || !bytes || bytes > MAX_MEGABYTES * MEGABYTE))
		return error_new(
			"invalid size limit '%s': use a positive number of megabytes, or none",
			value);
	settings->limit_bytes = bytes;
	return NULL;
}

static void format_limit(const struct setting *setting UNUSED, const struct settings *settings,
			 struct buffer *out)
{
	if (settings->limit_bytes)
		value_append(out, settings->limit_bytes, MEGABYTE);
	else
		buffer_append_string(out, "none");
}

static struct error *parse_duration(const struct setting *setting UNUSED, const char *value,
				    struct settings *settings, struct reply *reply UNUSED)
{
	const char *dash = strchr(value, '-');
	AUTO_FREE char *start = dash ? xstrndup(value, (size_t)(dash - value)) : xstrdup("0");
	const char *end = dash ? dash + 1 : means_no_limit(value) ? "0" : value;

	if (!parse_time(start, &settings->start_after) || !parse_time(end, &settings->close_after))
		return error_new("invalid duration '%s': use END or START-END, in seconds "
				 "(30, 5-30s) or minutes (2m)",
				 value);
	if (settings->close_after && settings->close_after <= settings->start_after)
		return error_new("invalid duration '%s': the end must come after the start", value);
	return NULL;
}

static void format_duration(const struct setting *setting UNUSED, const struct settings *settings,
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

static struct error *parse_signal(const char *name, int other, int *ret)
{
	struct error *err = signal_name_parse(name, ret);

	if (!err && *ret && *ret == other)
		return error_new("the sample signal and the pause signal must differ");
	return err;
}

static struct error *parse_samplesig(const struct setting *setting UNUSED, const char *value,
				     struct settings *settings, struct reply *reply UNUSED)
{
	return parse_signal(value, settings->pause_signal, &settings->sample_signal);
}

static void format_samplesig(const struct setting *setting UNUSED, const struct settings *settings,
			     struct buffer *out)
{
	signal_name_append(out, settings->sample_signal);
}

static struct error *parse_pausesig(const struct setting *setting UNUSED, const char *value,
				    struct settings *settings, struct reply *reply UNUSED)
{
	settings->starts_recording = text_ends_with(value, ",r");

	AUTO_FREE char *name =
		xstrndup(value, strlen(value) - (settings->starts_recording ? 2 : 0));
	return parse_signal(name, settings->sample_signal, &settings->pause_signal);
}

static void format_pausesig(const struct setting *setting UNUSED, const struct settings *settings,
			    struct buffer *out)
{
	signal_name_append(out, settings->pause_signal);
	if (settings->pause_signal && settings->starts_recording)
		buffer_append_string(out, ",r");
}

static struct error *parse_directory(const struct setting *setting UNUSED, const char *value,
				     struct settings *settings, struct reply *reply UNUSED)
{
	struct stat status;
	const bool exists = stat(value, &status) == 0;

	if (exists && !S_ISDIR(status.st_mode))
		return error_new("cannot store experiments in '%s': not a directory", value);
	if (!exists || access(value, W_OK | X_OK))
		return error_from_errno(errno, "cannot store experiments in directory '%s'", value);
	string_replace(&settings->directory, value);
	return NULL;
}

static struct error *parse_name(const char *what, const char *suffix, const char *value,
				char **slot)
{
	if (!text_ends_with(value, suffix) || text_equal(path_base(value), suffix))
		return error_new("invalid %s name '%s': it must be NAME%s", what, value, suffix);
	if (strlen(path_base(value)) > NAME_MAX)
		return error_new("invalid %s name: it is longer than %d bytes", what, NAME_MAX);
	string_replace(slot, value);
	return NULL;
}

static struct error *parse_experiment(const struct setting *setting UNUSED, const char *value,
				      struct settings *settings, struct reply *reply UNUSED)
{
	return parse_name("experiment", ".er", value, &settings->experiment);
}

static struct error *parse_group(const struct setting *setting UNUSED, const char *value,
				 struct settings *settings, struct reply *reply UNUSED)
{
	if (!text_equal(value, "none"))
		return parse_name("group", ".erg", value, &settings->group);
	string_replace(&settings->group, NULL);
	return NULL;
}

static void format_text(const struct setting *setting, const struct settings *settings,
			struct buffer *out)
{
	const char *text = *(char *const *)((const char *)settings + setting->offset);

	buffer_append_string(out, text ? text : "");
}

static struct error *parse_scope(const struct setting *setting, const char *value,
				 struct settings *settings, struct reply *reply UNUSED)
{
	if (!value[strspn(value, " @")])
		return error_new("usage: collector %s %s", setting->topic, setting->syntax);
	string_replace((char **)((char *)settings + setting->offset),
		       text_equal(value, "off") ? NULL : value);
	return NULL;
}

static void format_scope(const struct setting *setting, const struct settings *settings,
			 struct buffer *out)
{
	format_text(setting, settings, out);
	if (!out->size)
		buffer_append_string(out, "off");
}

#define SCOPE(field, value_syntax) \
	{ \
		.topic = #field, .syntax = (value_syntax), .parse = parse_scope, \
		.format = format_scope, .offset = offsetof(struct settings, field) \
	}
#define SWITCH(name, field, yes_word, no_word) \
	{ \
		.topic = (name), .syntax = yes_word "|" no_word, .parse = parse_switch, \
		.format = format_switch, .offset = offsetof(struct settings, field), \
		.yes = (yes_word), .no = (no_word) \
	}
#define VALUE(name, option_word, value_syntax, kind) \
	{ \
		.topic = (name), .option = (option_word), .syntax = (value_syntax), \
		.parse = parse_##kind, .format = format_##kind \
	}
#define STORE(field, value_syntax, when_unset) \
	{ \
		.topic = "store", .option = #field, .syntax = (value_syntax), \
		.parse = parse_##field, .format = format_text, \
		.offset = offsetof(struct settings, field), .unset = (when_unset), \
		.for_next_experiment = true \
	}

const struct setting setting_table[] = {
	SWITCH("profile", profile, "on", "off"),
	VALUE("profile", "timer", "INTERVAL", interval),
	VALUE("stackdepth", NULL, "FRAMES", depth),
	SWITCH("states", thread_states, "on", "off"),
	{ .topic = "engine",
	  .syntax = "auto|perf|ptrace|signal",
	  .parse = parse_engine,
	  .format = format_engine,
	  .for_next_experiment = true },
	VALUE("follow", NULL, "on|off|=REGEX", follow),
	SCOPE(during, "FUNCTION|off"),
	SCOPE(between, "LOCATION LOCATION|off, in GDB"),
	SWITCH("heaptrace", traces[TRACE_HEAP], "on", "off"),
	SWITCH("synctrace", traces[TRACE_SYNC], "on", "off"),
	VALUE("synctrace", "threshold", "calibrate|all|off|MICROSECONDS", threshold),
	SWITCH("iotrace", traces[TRACE_IO], "on", "off"),
	SWITCH("systrace", traces[TRACE_SYSCALLS], "on", "off"),
	SWITCH("faulttrace", traces[TRACE_FAULTS], "on", "off"),
	SWITCH("addrspace", traces[TRACE_ADDRESS_SPACE], "on", "off"),
	SWITCH("pagebits", clears_page_bits, "clear", "keep"),
	SWITCH("fpetrace", traces[TRACE_FPE], "on", "off"),
	SWITCH("sample", periodic_samples, "periodic", "manual"),
	VALUE("sample", "period", "SECONDS", period),
	SWITCH("dbxsample", sample_at_stops, "on", "off"),
	{ .topic = "samplesig",
	  .syntax = "SIGNAL|off",
	  .parse = parse_samplesig,
	  .format = format_samplesig,
	  .for_next_experiment = true },
	{ .topic = "pausesig",
	  .syntax = "SIGNAL[,r]|off",
	  .parse = parse_pausesig,
	  .format = format_pausesig,
	  .for_next_experiment = true },
	VALUE("archive", NULL, "on|off|copy|usedsrc|src", archive),
	VALUE("limit", NULL, "MEGABYTES|none", limit),
	VALUE("duration", NULL, "[START-]END|none", duration),
	STORE(directory, "PATH", "(the current directory)"),
	STORE(experiment, "NAME.er", "(the next free number)"),
	STORE(group, "NAME.erg|none", "none"),
	{ .topic = NULL },
};

void settings_as_commands(const struct settings *settings,
			  void (*emit)(void *context, int count, const char *const *words),
			  void *context)
{
	for (const struct setting *setting = setting_table; setting->topic; setting++) {
		AUTO_DEINIT(buffer_deinit) struct buffer value = { 0 };
		const char *words[3] = { setting->topic, setting->option };
		const int count = setting->option ? 3 : 2;

		setting->format(setting, settings, &value);
		words[count - 1] = buffer_string(&value);
		if (value.size)
			emit(context, count, words);
	}
}
