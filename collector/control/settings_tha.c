/* The setting `tha`, which Studio named after its thread analyzer. */
#include "config.h"

#include "collector/control/setting_table.h"
#include "collector/control/values.h"

#define DEADLOCKS (TRACE_BIT(TRACE_DEADLOCK) | TRACE_BIT(TRACE_HANGS))
#define RACES TRACE_BIT(TRACE_RACES)
#define THA_KINDS (DEADLOCKS | RACES)

/* Each with the kinds that it switches on. Of words that mean the same, the first is shown. */
static const struct value_word choices[] = {
	{ "off", 0 },
	{ "deadlock", DEADLOCKS },
	{ "hang", TRACE_BIT(TRACE_HANGS) },
	{ "race", RACES },
	{ "all", THA_KINDS },
	{ "on", RACES },
	{ "datarace", RACES },
	{ NULL, 0 },
};

struct error *setting_parse_tha(const struct setting *setting, const char *value,
				struct settings *settings, struct reply *reply UNUSED)
{
	uint64_t kinds;

	if (!value_find_word(choices, value, &kinds))
		return error_new("invalid tha setting '%s': use %s", value, setting->syntax);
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
