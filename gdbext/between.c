#include "config.h"

#include "gdbext/between.h"

#include "collector/base/text.h"
#include "gdbext/brackets.h"
#include "gdbext/hooks.h"
#include "gdbext/port.h"
#include "gdbext/script.h"

enum {
	MAX_LOCATION_SIZE = 2000
};

static const char *const ends[] = { "from", "to" };

static struct host *host;
static pthread_mutex_t *host_lock;
static struct brackets brackets;
static char *locations[2]; /* of the breakpoints that we have, or NULL */
static char *proposed[2];  /* while GDB is trying them */
static pid_t suspended;	   /* the founder of a session, or 0 */
static bool crossed_while_suspended;

void between_init(struct host *new_host, pthread_mutex_t *lock)
{
	host = new_host;
	host_lock = lock;
}

static void on_crossing(bool is_end, pid_t pid, uint32_t thread, uint64_t stack_pointer)
{
	pthread_mutex_lock(host_lock);

	struct session *session = sessions_find(&host->sessions, pid, &host->unsaid);
	if (session && session->settings.between) {
		const struct crossing crossing = { session->pid, thread, stack_pointer };
		const bool was_inside = brackets_any_open(&brackets, session->pid);

		(is_end ? brackets_close : brackets_open)(&brackets, crossing);
		if (was_inside != brackets_any_open(&brackets, session->pid)) {
			if (session->pid == suspended)
				crossed_while_suspended = true;
			else
				session_set_paused(session, was_inside, &host->unsaid);
		}
	}
	pthread_mutex_unlock(host_lock);
}

void between_suspend(struct session *session)
{
	suspended = session->pid;
	crossed_while_suspended = false;
}

bool between_restore(bool otherwise)
{
	const pid_t founder = suspended;

	suspended = 0;
	return founder && crossed_while_suspended ? brackets_any_open(&brackets, founder)
						  : otherwise;
}

void between_forget(pid_t founder)
{
	brackets_forget(&brackets, founder);
}

/* Tell the setting to the open experiments, and keep it for later ones. */
static void publish(const char *value)
{
	vector_for_each (entry, &host->sessions.list) {
		struct session *session = *entry;
		bool done;

		if (!session_is_open(session) || (!value && !session->settings.between))
			continue;
		error_destroy(session_command(session, 2,
					      (const char *[]){ "between", value ?: "off" },
					      &host->unsaid, &done));
		session_set_paused(session, value != NULL, &host->unsaid);
	}
	string_replace(&host->control.settings.between, value);
	vector_deinit(&brackets.open);
}

static void append_locations(char *const *texts, struct buffer *script)
{
	for (size_t i = 0; i < ARRAY_SIZE(ends); i++) {
		buffer_printf(
			script,
			"_dwell_save_status\npipe with language c -- set $_dwell_%s_text = \"",
			ends[i]);
		script_append_escaped(script, texts[i]);
		buffer_append_string(script, "\" | cat >/dev/null\n_dwell_restore_status\n");
	}
}

static void remove_breakpoints(struct buffer *script)
{
	if (locations[0])
		buffer_append_string(script, "_dwell_between_delete\n");
	free(TAKE(locations[0]));
	free(TAKE(locations[1]));
}

static struct error *check_location(const char *text)
{
	AUTO_FREE char *printable = text_printable(text);

	/* `break` alone means here, and `eval` would replace $arg0. */
	if (!text[strspn(text, " ")] || strstr(text, "$arg") || !text_equal(printable, text) ||
	    strstr(text, " if ") || text_starts_with(text, "if "))
		return error_new("invalid location '%s': use FUNCTION, FILE:LINE or *ADDRESS",
				 text);
	if (strlen(text) > MAX_LOCATION_SIZE)
		return error_new("a location is longer than %d bytes", MAX_LOCATION_SIZE);
	return NULL;
}

static struct error *propose(const struct request *request, struct buffer *script)
{
	char *const *words = request->words.list.items;
	const size_t count = request->words.list.count;

	if (count == 2 && text_equal(words[1], "off")) {
		remove_breakpoints(script);
		publish(NULL);
		return NULL;
	}
	if (count != 3 && (count != 4 || !text_equal(words[2], "and")))
		return error_new(
			"usage: collector between LOCATION LOCATION, or collector between off");

	struct error *err = host_check_recordable(request);
	if (err || (err = check_location(words[1])) || (err = check_location(words[count - 1])) ||
	    (err = port_open(on_crossing, script)))
		return err;
	if (text_equal(words[1], words[count - 1]))
		return error_new("the two locations must differ");
	string_replace(&proposed[0], words[1]);
	string_replace(&proposed[1], words[count - 1]);
	append_locations(proposed, script);
	hooks_add(request, "hookpost-delete", "_dwell_event change", script);
	hooks_add(request, "hookpost-disable", "_dwell_event change", script);
	buffer_append_string(script, "_dwell_set $_dwell_proposes 1\n");
	return NULL;
}

/* A bare line number means another place once GDB lists another file. @said is from `break`. */
static char *anchor(const char *location, const char *said)
{
	const char *file = strstr(said, ": file "), *line = file ? strstr(file, ", line ") : NULL;

	if (!line || location[strspn(location, "+-0123456789")])
		return xstrdup(location);
	file += strlen(": file ");
	return xasprintf("%.*s:%ld", (int)(line - file), file,
			 strtol(line + strlen(", line "), NULL, 10));
}

/* GDB has made both breakpoints. In @said, what it said of each follows a \037. */
static void accept_proposal(const char *said, struct buffer *script)
{
	AUTO_DEINIT(buffer_deinit) struct buffer value = { 0 };
	AUTO_FREE char *copy = xstrdup(said);
	char *rest = copy;

	strsep(&rest, "\037");
	remove_breakpoints(script);
	for (size_t i = 0; i < ARRAY_SIZE(ends); i++) {
		AUTO_FREE char *typed = TAKE(proposed[i]);

		locations[i] = anchor(typed, strsep(&rest, "\037") ?: "");
		buffer_append_string(&value, i ? " and " : "");
		text_append_shell_word(&value, locations[i]);
	}
	buffer_append_string(script, "_dwell_between_adopt\n");
	publish(buffer_string(&value));
	reply_say(&host->unsaid, "Recording only between %s%s.", buffer_string(&value),
		  host->control.record_next_run ? "" : ", once you type collector enable");
}

/* @table is the output of `info breakpoints`. */
static void mend(const char *table, struct buffer *script)
{
	append_locations(locations, script);
	for (size_t i = 0; i < ARRAY_SIZE(ends); i++) {
		AUTO_FREE char *condition = xasprintf("$_dwell_%s + ", ends[i]);

		if (strstr(table, condition))
			buffer_printf(script, "enable $_dwell_%s_number\n", ends[i]);
		else
			buffer_printf(script, "_dwell_between_remake %s\n", ends[i]);
	}
}

bool between_answer(const struct request *request, struct buffer *script, struct error **ret_err)
{
	if (request_is_command(request, "between"))
		*ret_err = propose(request, script);
	else if (text_equal(request->event, "placed") && proposed[0])
		accept_proposal(request->text, script);
	else if (text_equal(request->event, "between") && locations[0])
		mend(request->text, script);
	else
		return false;
	return true;
}

void between_adjust(const struct request *request, struct buffer *script)
{
	if (locations[0] && !request_is_command(request, "between") &&
	    (text_equal(request->event, "change") || text_equal(request->event, "run")))
		buffer_append_string(script, "_dwell_ask _dwell_describe_between\n");
}
