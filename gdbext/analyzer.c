#include "config.h"

#include "gdbext/analyzer.h"

#include <limits.h>
#include <string.h>
#include <sys/mman.h>

#include "collector/base/alloc.h"
#include "collector/base/file.h"
#include "collector/base/text.h"
#include "gdbext/process.h"
#include "gdbext/script.h"

enum {
	MAX_FILE_SIZE = 64 << 20
};

/* Each ends in a NUL. viewer/tui/breakpoints.c writes them. */
enum mark_field {
	MARK_SYMBOL,
	MARK_FILE,
	MARK_LINE,
	MARK_FIELD_COUNT,
};

/* Open while the analyzer is. */
static int command_fd = -1, marks_fd = -1;

/* A front end may well talk MI through a terminal, and GDB has no command that tells. */
static bool was_started_for_mi(void)
{
	AUTO_DEINIT(buffer_deinit) struct buffer line = { 0 };

	error_destroy(file_read("/proc/self/cmdline", MAX_FILE_SIZE, &line));
	const char *const start = buffer_string(&line), *const end = start + line.size;
	for (const char *word = start; word < end && !text_ends_with(word, "-args");
	     word += strlen(word) + 1) {
		const char *name = word + strspn(word, "-");
		const size_t length = strcspn(name, "=");

		if (name > word && length && strncmp(name, "interpreter", length) == 0 &&
		    name + length + 1 < end && text_starts_with(name + length + 1, "mi"))
			return true;
	}
	return false;
}

bool analyzer_has_terminal(void)
{
	return isatty(STDIN_FILENO) && isatty(STDOUT_FILENO) && !was_started_for_mi();
}

static void close_files(void)
{
	close_and_reset(&command_fd);
	close_and_reset(&marks_fd);
}

/* The command is in a file, since `shell` runs $SHELL, whose quoting is not known. */
struct error *analyzer_open(const char *experiment, struct buffer *script)
{
	AUTO_DEINIT(buffer_deinit) struct buffer command = { 0 };
	AUTO_FREE char *dwell = NULL;
	struct error *err = process_find_dwell(&dwell);

	if (err)
		return err;
	close_files();
	command_fd = memfd_create("dwell", MFD_CLOEXEC);
	marks_fd = memfd_create("dwell", MFD_CLOEXEC);
	buffer_append_string(&command, "exec ");
	text_append_shell_word(&command, dwell);
	buffer_append_string(&command, " gdb-view ");
	text_append_shell_word(&command, experiment);
	buffer_printf(&command, " /proc/%d/fd/%d\n", getpid(), marks_fd);
	if (command_fd < 0 || marks_fd < 0 || !write_all(command_fd, command.data, command.size))
		return error_from_errno(errno, "cannot create a file for the analyzer");
	buffer_printf(script,
		      "_dwell_save_status\nshell exec /bin/sh /proc/%d/fd/%d\n"
		      "_dwell_set $_dwell_viewed $_shell_exitcode\n_dwell_restore_status\n",
		      getpid(), command_fd);
	script_ask(script, ANALYZER_EVENT, "output $_dwell_viewed");
	return NULL;
}

/* GDB's locations have no escapes, so not every text can be one. */
static bool append_option(struct buffer *command, const char *option, const char *text)
{
	const char quote = strchr(text, '\'') ? '"' : '\'';

	for (const char *next = text; *next; next++)
		if ((uint8_t)*next < ' ' || *next == quote)
			return false;
	if (*text)
		buffer_printf(command, " %s %c%s%c", option, quote, text, quote);
	return !text_ends_with(text, "\\");
}

/* Pending, because the library may not be loaded now, and one error would lose the rest. */
static void set_breakpoint(const char *const *fields, struct buffer *script)
{
	AUTO_DEINIT(buffer_deinit) struct buffer command = { 0 };
	uint64_t line = 0;

	if (!append_option(&command, "-source", fields[MARK_FILE]) ||
	    !append_option(&command, "-qualified -function", fields[MARK_SYMBOL]) ||
	    !text_to_unsigned(fields[MARK_LINE], INT_MAX, &line)) {
		AUTO_FREE char *warning = xasprintf(
			"warning: collector: no breakpoint, as GDB cannot be given the name %s",
			*fields[MARK_SYMBOL] ? fields[MARK_SYMBOL] : fields[MARK_FILE]);
		AUTO_FREE char *printable = text_printable(warning);

		script_echo(script, printable);
		return;
	}
	if (line)
		buffer_printf(&command, " -line %d", (int)line);
	buffer_printf(script, "with breakpoint pending on -- break%s\n", buffer_string(&command));
}

struct error *analyzer_closed(const char *status, struct buffer *script)
{
	AUTO_DEINIT(buffer_deinit) struct buffer marks = { 0 };
	struct error *err = file_read_fd(marks_fd, "the breakpoints", MAX_FILE_SIZE, &marks);
	const char *const start = buffer_string(&marks), *const end = start + marks.size;
	const char *fields[MARK_FIELD_COUNT];
	size_t count = 0;
	char *rest;

	close_files();
	for (const char *field = start; field < end; field += strlen(field) + 1) {
		fields[count++ % MARK_FIELD_COUNT] = field;
		if (count % MARK_FIELD_COUNT == 0)
			set_breakpoint(fields, script);
	}
	/* It is void after a signal. */
	if (!err && (strtol(status, &rest, 0) || rest == status))
		return error_new("the analyzer has failed");
	return err;
}
