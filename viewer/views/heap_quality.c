#include "config.h"

#include "viewer/views/heap_quality.h"

#include <inttypes.h>

#include "collector/base/text.h"
#include "viewer/reader/derived.h"

const char *heap_why_unfinished(const struct experiment *experiment)
{
	const char *setting = experiment_setting(experiment, "heaptrace");
	const char *reason = experiment->ending.reason;

	if (experiment->is_damaged)
		return "the experiment is damaged, and may have lost their frees";
	if (experiment->state == EXPERIMENT_LIVE)
		return "the program is still being recorded";
	if (setting && text_equal(setting, "off"))
		return "heap tracing was switched off before the program ended";
	if (experiment->ending.signal)
		return "a signal killed the program";
	/* Only a parent learns the exit code. */
	if (experiment->ending.has_exit_code || (reason && text_equal(reason, END_REASON_EXITED)))
		return NULL;
	return "recording ended before the program did";
}

void heap_add_alerts(const struct session *session, struct buffer *out)
{
	bool is_unfinished = false;
	uint64_t unknown = 0;

	/* Leaks that have not been looked for are in no report. */
	vector_for_each (entry, &session->experiments) {
		is_unfinished |=
			derived_has_leaks((*entry)->derived) && heap_why_unfinished(*entry);
		unknown += derived_unknown_blocks((*entry)->derived);
	}
	if (is_unfinished)
		buffer_printf(out, "%sleaks are only blocks still live", out->size ? ", " : "");
	if (unknown)
		buffer_printf(out, "%s%" PRIu64 " heap block%s of unknown fate",
			      out->size ? ", " : "", unknown, unknown == 1 ? "" : "s");
}
