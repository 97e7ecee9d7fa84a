#include "config.h"

#include "gdbext/hooks.h"

#define HEADING "User command \""

static const struct hook {
	const char *name, *line;
} hooks[] = {
	{ "hook-stop", "_dwell_stopped" },
	{ "hook-run", "_dwell_running" },
	{ "hook-attach", "_dwell_attaching" },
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
	{ "hook-delete", "_dwell_deleting" },
	{ "hookpost-delete", "_dwell_deleted" },
	{ "hookpost-disable", "_dwell_fpe_restore" },
	{ "hookpost-handle", "_dwell_fpe_read_handling" },
};

static const struct hook resuming_hooks[] = {
	{ "hook-continue", "_dwell_resuming continue" }, { "hook-advance", "_dwell_resuming step" },
	{ "hook-finish", "_dwell_resuming step" },	 { "hook-next", "_dwell_resuming step" },
	{ "hook-nexti", "_dwell_resuming step" },	 { "hook-step", "_dwell_resuming step" },
	{ "hook-stepi", "_dwell_resuming step" },	 { "hook-until", "_dwell_resuming step" },
	{ "hook-jump", "_dwell_resuming step" },	 { "hook-signal", "_dwell_resuming step" },
	{ "hook-start", "_dwell_resuming start" },	 { "hook-starti", "_dwell_resuming start" },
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

static void install(const struct hook *hook, const struct request *request, struct buffer *script)
{
	AUTO_FREE char *body = body_of(request->user_commands, hook->name);

	if (body && (request->in_mi_syntax || strstr(body, hook->line)))
		return;
	/* `server` answers the question whether to redefine it. */
	buffer_printf(script, "server define %s\n%s\n%s\nend\n", hook->name, hook->line,
		      body ? body : "");
}

void hooks_install(const struct request *request, struct buffer *script)
{
	for (size_t i = 0; i < ARRAY_SIZE(hooks); i++)
		install(&hooks[i], request, script);
	hooks_install_for_resuming(request, script);
}

void hooks_install_for_resuming(const struct request *request, struct buffer *script)
{
	for (size_t i = 0; i < ARRAY_SIZE(resuming_hooks); i++)
		install(&resuming_hooks[i], request, script);
}

void hooks_add(const struct request *request, const char *name, const char *line,
	       struct buffer *script)
{
	install(&(struct hook){ name, line }, request, script);
}
