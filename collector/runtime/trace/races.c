#include "config.h"

#include "collector/runtime/trace/races.h"

#include <unistd.h>

#include "collector/format/trace_races.h"
#include "collector/runtime/kernel.h"
#include "collector/runtime/trace/hooks.h"

static void (*set_report_path)(const char *path);
static struct race_body body;

static char *put_hex(char *out, uint64_t value, unsigned digits)
{
	while (digits--)
		*out++ = "0123456789abcdef"[value >> 4 * digits & 0xf];
	*out = '\0';
	return out;
}

/* ThreadSanitizer gives a child of fork a file of its own. */
static void tell(void)
{
	trace_emit(TRACED_RACES, 0, NULL, &body, sizeof(body));
}

static const char *start(void)
{
	char path[sizeof(RACE_LOG_PREFIX) + 8 + 16] = RACE_LOG_PREFIX;

	body.key = 0;
	set_report_path = trace_find_symbol("__tsan_init", NULL)
				  ? trace_find_symbol("__sanitizer_set_report_path", NULL)
				  : NULL;
	if (set_report_path) {
		if (KERNEL(access, RACE_LOG_FOLDER, W_OK))
			return "it may not write to " RACE_LOG_FOLDER ", where reports of races go";
		KERNEL(getrandom, &body.key, sizeof(body.key));
		body.key |= 1;
		put_hex(put_hex(path + sizeof(RACE_LOG_PREFIX) - 1, trace_control->token, 8),
			body.key, 16);
		set_report_path(path);
	}
	tell();
	return NULL;
}

static void stop(void)
{
	if (set_report_path)
		set_report_path("stderr");
}

const struct traced_kind_ops races_ops = { .start = start, .stop = stop, .forked = tell };
