#include "config.h"

#include "gdbext/call.h"

#include <stdio.h>
#include <string.h>

#include "collector/base/alloc.h"
#include "collector/base/cleanup.h"
#include "collector/base/text.h"

#define MI_ROW "bkpt={number=\""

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
void call_make(const struct buffer *answer, const char *breakpoints, struct buffer *script)
{
	AUTO_DEINIT(buffer_deinit) struct buffer numbers = { 0 };
	const char *function = (const char *)answer->data;
	const char *locking = strchr(function, '\0') + 1, *stacks = strchr(locking, '\0') + 1;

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
		      locking, function, stacks);
	if (numbers.size)
		buffer_printf(script, "enable%s\n", buffer_string(&numbers));
	buffer_append_string(script, "_dwell_ask _dwell_describe_call\n");
}
