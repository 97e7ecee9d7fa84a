/* The settings of `hwprofile`. A counter that cannot be had is refused as soon as it is named. */
#include "config.h"

#include "collector/base/text.h"
#include "collector/control/counters/check.h"
#include "collector/control/setting_table.h"

/* @kept may be NULL. */
static struct error *choose(const char *kept, const char *added, struct settings *settings)
{
	AUTO_DEINIT(counters_deinit) counter_list list = { 0 };
	AUTO_DEINIT(buffer_deinit) struct buffer text = { 0 };
	struct error *err = kept ? counters_parse(kept, &list) : NULL;

	if (err || (err = counters_parse(added, &list)) || (err = counters_check(&list)))
		return err;
	counters_format(&list, &text);
	string_replace(&settings->counters, buffer_string(&text));
	settings->traces[TRACE_COUNTERS] = true;
	return NULL;
}

struct error *setting_parse_hwprofile(const struct setting *setting UNUSED, const char *value,
				      struct settings *settings, struct reply *reply UNUSED)
{
	if (text_equal(value, "on"))
		return choose(NULL, settings->counters ?: COUNTER_CYCLES, settings);
	if (!text_equal(value, "off"))
		return error_new("invalid hwprofile setting '%s': use on, off, list, "
				 "counter COUNTERS or addcounter COUNTERS",
				 value);
	settings->traces[TRACE_COUNTERS] = false;
	return NULL;
}

struct error *setting_parse_counter(const struct setting *setting UNUSED, const char *value,
				    struct settings *settings, struct reply *reply UNUSED)
{
	return choose(NULL, value, settings);
}

struct error *setting_parse_addcounter(const struct setting *setting UNUSED, const char *value,
				       struct settings *settings, struct reply *reply UNUSED)
{
	return choose(settings->counters, value, settings);
}
