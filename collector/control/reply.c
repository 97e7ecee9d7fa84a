#include "config.h"

#include "collector/control/control.h"

#include "collector/base/alloc.h"
#include "collector/base/text.h"

void reply_deinit(struct reply *reply)
{
	buffer_deinit(&reply->output);
	buffer_deinit(&reply->warnings);
}

static PRINTF_LIKE(2, 0) void add_line(struct buffer *lines, const char *format, va_list args)
{
	AUTO_FREE char *raw = xvasprintf(format, args);
	AUTO_FREE char *line = text_printable(raw);

	buffer_printf(lines, "%s\n", line);
}

void reply_say(struct reply *reply, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	add_line(&reply->output, format, args);
	va_end(args);
}

void reply_warn(struct reply *reply, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	add_line(&reply->warnings, format, args);
	va_end(args);
}
