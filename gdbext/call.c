#include "config.h"

#include "gdbext/call.h"

#include <stdio.h>
#include <string.h>

#include "collector/base/alloc.h"
#include "collector/base/cleanup.h"
#include "collector/base/text.h"
#include "collector/format/protocol.h"
#include "gdbext/hooks.h"

#define MI_ROW "bkpt={number=\""
#define QUIETLY(command) \
	"_dwell_save_status\npipe " command " | cat >/dev/null\n_dwell_restore_status\n"

static const char *string_of(const struct call *call, enum call_string which)
{
	const char *string = (const char *)call->strings.data;

	for (enum call_string i = 0; i < which; i++)
		string = strchr(string, '\0') + 1;
	return string;
}

void call_adopt_parting(struct call *call, const struct buffer *strings, pid_t pid)
{
	_Static_assert(CALL_PROCESS == 0, "it is the first string");
	call->is_parting = !call->strings.size && strings->size &&
			   strtol((const char *)strings->data, NULL, 10) == pid;
	if (call->is_parting)
		buffer_append(&call->strings, strings->data, strings->size);
}

/* GDB only remarks on one that has been hit, and so has gone. */
static void remove_tripwires(struct call *call, struct buffer *script)
{
	for (; call->tripwires; call->tripwires--)
		buffer_printf(script, QUIETLY("delete $_dwell_tripwire%u"), call->tripwires);
}

void call_consider(struct call *call, const struct request *request, struct buffer *script,
		   struct reply *reply)
{
	const bool restarts =
		text_equal(request->event, "run") || text_equal(request->event, "start");
	const bool waits = call->strings.size && !restarts && !*string_of(call, CALL_FUNCTION);

	remove_tripwires(call, script);
	if (waits && !call->waits) {
		reply_say(reply,
			  "The process is stopped %s, where Dwell's runtime cannot be loaded. "
			  "That waits for the first safe moment after you %s.",
			  string_of(call, CALL_PLACE),
			  request->in_mi_syntax ? "type continue or a collector command"
						: "continue or step");
		hooks_install_for_resuming(request, script);
	}
	if (waits != call->waits)
		buffer_printf(script, "_dwell_set $_dwell_waits %d\n", waits);
	call->waits = waits;
	if (restarts || (waits && !text_equal(request->event, "continue")))
		call->strings.size = 0;
}

void call_begin(struct buffer *script)
{
	buffer_append_string(script, "_dwell_ask _dwell_describe_breakpoints\n");
}

/* A row reads "2  hw watchpoint  keep y  x"; that of a location has a dot in its number. */
static void list_enabled_in_table(const char *table, struct buffer *numbers)
{
	static const char *const dispositions[] = { " keep ", " del ", " dis ", " dstp " };
	AUTO_FREE char *copy = xstrdup(table);
	char *rest = copy;

	for (const char *row; (row = strsep(&rest, "\n"));) {
		const size_t digits = strspn(row, "0123456789");
		const char *first = NULL;

		for (size_t i = 0; i < ARRAY_SIZE(dispositions); i++) {
			const char *found = strstr(row, dispositions[i]);

			if (found && (!first || found < first))
				first = found;
		}
		if (!digits || row[digits] != ' ' || !first)
			continue;
		first = strchr(first + 1, ' ');
		if (first[strspn(first, " ")] == 'y')
			buffer_printf(numbers, " %.*s", (int)digits, row);
	}
}

static void list_enabled_in_mi(const char *table, struct buffer *numbers)
{
	while ((table = strstr(table, MI_ROW))) {
		const char *enabled = strstr(table += strlen(MI_ROW), "enabled=\"");

		if (enabled && text_starts_with(enabled, "enabled=\"y"))
			buffer_printf(numbers, " %.*s", (int)strspn(table, "0123456789"), table);
	}
}

/* A breakpoint in malloc or mmap would otherwise stop the process in the middle of dlopen. */
static void make_call(const struct call *call, const char *breakpoints, struct buffer *script)
{
	AUTO_DEINIT(buffer_deinit) struct buffer numbers = { 0 };

	list_enabled_in_table(breakpoints, &numbers);
	list_enabled_in_mi(breakpoints, &numbers);
	if (numbers.size)
		buffer_printf(script, "disable%s\n", buffer_string(&numbers));
	/* The pipe hides new threads, and the warning that C is not the language of the frame. */
	buffer_printf(script,
		      "_dwell_save_status\n"
		      "pipe with language c -- with scheduler-locking %s -- _dwell_call %s %s"
		      " | cat >/dev/null\n"
		      "_dwell_restore_status\n",
		      string_of(call, CALL_LOCKING), string_of(call, CALL_FUNCTION),
		      string_of(call, CALL_STACKS));
	if (numbers.size)
		buffer_printf(script, "enable%s\n", buffer_string(&numbers));
	buffer_append_string(script, "_dwell_ask _dwell_describe_call\n");
}

/*
 * Each only continues, and the hook of that command asks again. Where the user has a breakpoint,
 * ours would take the process past it.
 */
static void set_tripwires(struct call *call, const char *breakpoints, struct buffer *script)
{
	AUTO_FREE char *addresses = xstrdup(string_of(call, CALL_ADDRESSES));
	char *rest = addresses;

	for (const char *address; (address = strsep(&rest, " ")) && *address;) {
		if (strstr(breakpoints, address))
			continue;
		buffer_printf(
			script,
			QUIETLY("with language c -- tbreak *%s") "_dwell_set $_dwell_tripwire%u $bpnum\n"
								 "commands\nsilent\ncontinue\nend\n",
			address, ++call->tripwires);
	}
	call->strings.size = 0;
}

void call_proceed(struct call *call, const char *breakpoints, struct buffer *script)
{
	if (call->waits)
		set_tripwires(call, breakpoints, script);
	else
		make_call(call, breakpoints, script);
}
