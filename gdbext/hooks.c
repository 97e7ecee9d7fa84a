#include "config.h"

#include "gdbext/hooks.h"

#define HEADING "User command \""

static const struct hook {
	const char *name, *line;
} hooks[] = {
	{ "hook-stop", "_dwell_stopped" },
	{ "hook-run", "_dwell_event run" },
	{ "hookpost-attach", "_dwell_event attach" },
	{ "hookpost-inferior", "_dwell_event change" },
	{ "hook-detach", "_dwell_event detach" },
	{ "hookpost-kill", "_dwell_ended" },
	{ "hookpost-detach", "_dwell_ended" },
	{ "kill hookpost-inferiors", "_dwell_ended" },
	{ "detach hookpost-inferiors", "_dwell_ended" },
	{ "set hookpost-startup-with-shell", "_dwell_event change" },
	{ "set hookpost-exec-wrapper", "_dwell_event change" },
	{ "unset hookpost-exec-wrapper", "_dwell_event change" },
};

/* The lines of the user command @name, or NULL. */
static char *body_of(const char *user_commands, const char *name)
{
	AUTO_FREE char *heading = xasprintf(HEADING "%s\":\n", name);
	const char *start = strstr(user_commands, heading);

	if (!start)
		return NULL;
	start += strlen(heading);

	const char *end = strstr(start, "\n" HEADING);
	return end ? xstrndup(start, (size_t)(end - start)) : xstrdup(start);
}

void hooks_install(const struct request *request, struct buffer *script)
{
	for (size_t i = 0; i < ARRAY_SIZE(hooks); i++) {
		AUTO_FREE char *body = body_of(request->user_commands, hooks[i].name);

		if (body && (request->in_mi_syntax || strstr(body, hooks[i].line)))
			continue;
		/* `server` answers the question whether to redefine it. */
		buffer_printf(script, "server define %s\n%s\n%s\nend\n", hooks[i].name,
			      hooks[i].line, body ? body : "");
	}
}
