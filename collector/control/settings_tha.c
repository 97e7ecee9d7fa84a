/* The setting `tha`, which Studio named after its thread analyzer. */
#include "config.h"

#include "collector/control/setting_table.h"
#include "collector/control/values.h"

#define DEADLOCKS (TRACE_BIT(TRACE_DEADLOCK) | TRACE_BIT(TRACE_HANGS))
#define THA_KINDS DEADLOCKS
#define NOT_IN_THIS_RELEASE UINT64_MAX

/* Each with the kinds that it switches on. Of words that mean the same, the first is shown. */
static const struct value_word choices[] = {
	{ "off", 0 },
	{ "deadlock", DEADLOCKS },
	{ "hang", TRACE_BIT(TRACE_HANGS) },
	{ "race", NOT_IN_THIS_RELEASE },
	{ "all", NOT_IN_THIS_RELEASE },
	{ "on", NOT_IN_THIS_RELEASE },
	{ "datarace", NOT_IN_THIS_RELEASE },
	{ NULL, 0 },
};

struct error *setting_parse_tha(const struct setting *setting, const char *value,
				struct settings *settings, struct reply *reply UNUSED)
{
	uint64_t kinds;

	if (!value_find_word(choices, value, &kinds))
		return error_new("invalid tha setting '%s': use %s", value, setting->syntax);
	if (kinds == NOT_IN_THIS_RELEASE)
		return error_new("'%s' asks for data races, which cannot be detected: use %s",
				 value, setting->syntax);
	for (enum trace_kind kind = 0; kind < TRACE_KIND_COUNT; kind++)
		if (THA_KINDS & TRACE_BIT(kind))
			settings->traces[kind] = kinds & TRACE_BIT(kind);
	return NULL;
}

void setting_format_tha(const struct setting *setting UNUSED, const struct settings *settings,
			struct buffer *out)
{
	const struct value_word *choice = choices;

	while (choice->word && choice->value != (settings_traces(settings) & THA_KINDS))
		choice++;
	buffer_append_string(out, choice->word ?: "off");
}
