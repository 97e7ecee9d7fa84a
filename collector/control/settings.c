#include "config.h"

#include "collector/control/settings.h"

#include <string.h>

#include "collector/base/alloc.h"
#include "collector/base/clock.h"
#include "collector/base/text.h"
#include "collector/control/setting_table.h"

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
	string_replace(&settings->counters, NULL);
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
	to->counters = from->counters ? xstrdup(from->counters) : NULL;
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

static struct error *parse_openmp(const struct setting *setting UNUSED, const char *value,
				  struct settings *settings, struct reply *reply UNUSED)
{
	settings->swaps_openmp = text_equal(value, "libomp");
	settings->traces[TRACE_OPENMP] = !text_equal(value, "off");
	if (settings->traces[TRACE_OPENMP] && !settings->swaps_openmp && !text_equal(value, "on"))
		return error_new("invalid openmp setting '%s': use on, libomp or off", value);
#ifndef HAVE_OMPT
	if (settings->traces[TRACE_OPENMP])
		return error_new(
			"Dwell was built without OpenMP profiling, which needs libomp-dev");
#endif
	return NULL;
}

static struct error *parse_java(const struct setting *setting, const char *value,
				struct settings *settings, struct reply *reply)
{
#ifndef HAVE_JVMTI
	if (text_equal(value, "on"))
		return error_new("Dwell was built without Java profiling, which needs a JDK");
#endif
	return parse_switch(setting, value, settings, reply);
}

static void format_openmp(const struct setting *setting UNUSED, const struct settings *settings,
			  struct buffer *out)
{
	const char *on = settings->swaps_openmp ? "libomp" : "on";

	buffer_append_string(out, settings->traces[TRACE_OPENMP] ? on : "off");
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
		.parse = setting_parse_##kind, .format = setting_format_##kind \
	}
#define STORE(field, value_syntax, when_unset) \
	{ \
		.topic = "store", .option = #field, .syntax = (value_syntax), \
		.parse = setting_parse_##field, .format = format_text, \
		.offset = offsetof(struct settings, field), .unset = (when_unset), \
		.for_next_experiment = true \
	}

const struct setting setting_table[] = {
	SWITCH("profile", profile, "on", "off"),
	VALUE("profile", "timer", "INTERVAL", interval),
	{ .topic = "profile",
	  .option = "dataspace",
	  .syntax = "on|off",
	  .parse = parse_switch,
	  .format = format_switch,
	  .offset = offsetof(struct settings, data_space),
	  .yes = "on",
	  .no = "off" },
	VALUE("stackdepth", NULL, "FRAMES", depth),
	SWITCH("states", thread_states, "on", "off"),
	SWITCH("kernel", kernel_frames, "on", "off"),
	{ .topic = "engine",
	  .syntax = "auto|perf|ptrace|signal",
	  .parse = setting_parse_engine,
	  .format = setting_format_engine,
	  .for_next_experiment = true },
	VALUE("follow", NULL, "on|off|=REGEX", follow),
	SCOPE(during, "FUNCTION|off"),
	SCOPE(between, "LOCATION LOCATION|off, in GDB"),
	/* Naming counters switches them on, so the switch is replayed after it. */
	{ .topic = "hwprofile",
	  .option = "counter",
	  .syntax = "NAME[,INTERVAL]...",
	  .parse = setting_parse_counter,
	  .format = format_text,
	  .offset = offsetof(struct settings, counters),
	  .unset = "(cycles)",
	  .takes_list = true },
	{ .topic = "hwprofile",
	  .option = "addcounter",
	  .syntax = "NAME[,INTERVAL]...",
	  .parse = setting_parse_addcounter,
	  .takes_list = true },
	{ .topic = "hwprofile",
	  .syntax = "on|off",
	  .parse = setting_parse_hwprofile,
	  .format = format_switch,
	  .offset = offsetof(struct settings, traces[TRACE_COUNTERS]),
	  .yes = "on",
	  .no = "off" },
	SWITCH("heaptrace", traces[TRACE_HEAP], "on", "off"),
	SWITCH("synctrace", traces[TRACE_SYNC], "on", "off"),
	VALUE("synctrace", "threshold", "calibrate|all|off|MICROSECONDS", threshold),
	SWITCH("iotrace", traces[TRACE_IO], "on", "off"),
	SWITCH("systrace", traces[TRACE_SYSCALLS], "on", "off"),
	SWITCH("faulttrace", traces[TRACE_FAULTS], "on", "off"),
	SWITCH("addrspace", traces[TRACE_ADDRESS_SPACE], "on", "off"),
	SWITCH("pagebits", clears_page_bits, "clear", "keep"),
	SWITCH("fpetrace", traces[TRACE_FPE], "on", "off"),
	SWITCH("mpitrace", traces[TRACE_MPI], "on", "off"),
	VALUE("tha", NULL, "race|deadlock|hang|all|off", tha),
	{ .topic = "openmp",
	  .syntax = "on|libomp|off",
	  .parse = parse_openmp,
	  .format = format_openmp },
	{ .topic = "java",
	  .syntax = "on|off",
	  .parse = parse_java,
	  .format = format_switch,
	  .offset = offsetof(struct settings, java),
	  .yes = "on",
	  .no = "off",
	  .for_next_experiment = true },
	SWITCH("sample", periodic_samples, "periodic", "manual"),
	VALUE("sample", "period", "SECONDS", period),
	SWITCH("dbxsample", sample_at_stops, "on", "off"),
	{ .topic = "samplesig",
	  .syntax = "SIGNAL|off",
	  .parse = setting_parse_samplesig,
	  .format = setting_format_samplesig,
	  .for_next_experiment = true },
	{ .topic = "pausesig",
	  .syntax = "SIGNAL[,r]|off",
	  .parse = setting_parse_pausesig,
	  .format = setting_format_pausesig,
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

		if (setting->format)
			setting->format(setting, settings, &value);
		words[count - 1] = buffer_string(&value);
		if (value.size)
			emit(context, count, words);
	}
}
