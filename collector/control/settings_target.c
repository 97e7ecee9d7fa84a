/* The settings that say how the target's processes are sampled, followed and signalled. */
#include "config.h"

#include <regex.h>
#include <string.h>

#include "collector/base/alloc.h"
#include "collector/base/text.h"
#include "collector/control/setting_table.h"
#include "collector/control/signal_names.h"
#include "collector/control/values.h"

struct error *setting_parse_depth(const struct setting *setting UNUSED, const char *value,
				  struct settings *settings, struct reply *reply UNUSED)
{
	uint64_t depth;

	if (!text_to_unsigned(value, MAX_STACK_DEPTH, &depth) || !depth)
		return error_new("invalid stack depth '%s': use 1 to %d frames", value,
				 MAX_STACK_DEPTH);
	settings->stack_depth = (uint32_t)depth;
	return NULL;
}

void setting_format_depth(const struct setting *setting UNUSED, const struct settings *settings,
			  struct buffer *out)
{
	value_append(out, settings->stack_depth, 1);
}

static const struct value_word engines[] = {
	[ENGINE_AUTO] = { "auto", ENGINE_AUTO },
	[ENGINE_PERF] = { "perf", ENGINE_PERF },
	[ENGINE_PTRACE] = { "ptrace", ENGINE_PTRACE },
	[ENGINE_SIGNAL] = { "signal", ENGINE_SIGNAL },
	{ NULL, 0 },
};

struct error *setting_parse_engine(const struct setting *setting UNUSED, const char *value,
				   struct settings *settings, struct reply *reply UNUSED)
{
	uint64_t engine;

	if (!value_find_word(engines, value, &engine))
		return error_new("invalid engine '%s': use auto, perf, ptrace or signal", value);
	settings->engine = (enum engine_choice)engine;
	return NULL;
}

void setting_format_engine(const struct setting *setting UNUSED, const struct settings *settings,
			   struct buffer *out)
{
	buffer_append_string(out, engines[settings->engine].word);
}

struct error *setting_parse_follow(const struct setting *setting UNUSED, const char *value,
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

void setting_format_follow(const struct setting *setting UNUSED, const struct settings *settings,
			   struct buffer *out)
{
	buffer_append_string(out, settings->follow ? settings->follow : "on");
}

static struct error *parse_signal(const char *name, int other, int *ret)
{
	struct error *err = signal_name_parse(name, ret);

	if (!err && *ret && *ret == other)
		return error_new("the sample signal and the pause signal must differ");
	return err;
}

struct error *setting_parse_samplesig(const struct setting *setting UNUSED, const char *value,
				      struct settings *settings, struct reply *reply UNUSED)
{
	return parse_signal(value, settings->pause_signal, &settings->sample_signal);
}

void setting_format_samplesig(const struct setting *setting UNUSED, const struct settings *settings,
			      struct buffer *out)
{
	signal_name_append(out, settings->sample_signal);
}

struct error *setting_parse_pausesig(const struct setting *setting UNUSED, const char *value,
				     struct settings *settings, struct reply *reply UNUSED)
{
	settings->starts_recording = text_ends_with(value, ",r");

	AUTO_FREE char *name =
		xstrndup(value, strlen(value) - (settings->starts_recording ? 2 : 0));
	return parse_signal(name, settings->sample_signal, &settings->pause_signal);
}

void setting_format_pausesig(const struct setting *setting UNUSED, const struct settings *settings,
			     struct buffer *out)
{
	signal_name_append(out, settings->pause_signal);
	if (settings->pause_signal && settings->starts_recording)
		buffer_append_string(out, ",r");
}
