/* Writes GDB commands in which any text stays text. */
#pragma once

#include "collector/base/buffer.h"

/* Append @text as the inside of a string in C, or as the argument of `echo`. */
void script_append_escaped(struct buffer *script, const char *text);
void script_echo(struct buffer *script, const char *text);
/* Have _dwell_inspect run the lines of @commands, and send what they print, with @event. */
void script_ask(struct buffer *script, const char *event, const char *commands);
/* Make the user's command fail with @message, once the script has run. */
void script_fail(struct buffer *script, const char *message);
