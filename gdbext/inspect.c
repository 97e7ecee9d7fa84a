/*
 * Each takes up to three requests: "arguments", whose answer hands over however many there are;
 * the command; and what GDB has said to the question that it led to.
 */
#include "config.h"

#include "gdbext/inspect.h"

#include <ctype.h>
#include <inttypes.h>
#include <sys/mman.h>

#include "collector/base/file.h"
#include "collector/base/text.h"
#include "gdbext/analyzer.h"
#include "gdbext/report.h"
#include "gdbext/script.h"

#define LISTING_END "\035"
#define RANGE_START " from 0x"

static char *experiment;	/* of the command that is under way */
static char *typed, *listed_at; /* the last line of GDB's history: now, and at the last `list` */

static void take_arguments(const char *text, struct buffer *script)
{
	const unsigned long count = strtoul(text, NULL, 10);
	AUTO_FREE char *history = xstrndup(text, strlen(text) - text_ends_with(text, "\n"));

	string_replace(&typed, strrchr(history, '\n') ?: "");
	/* Only inside `if` does a sourced file see the arguments. */
	buffer_append_string(script, "if 1\nset environment _DWELL_ARGUMENTS=:");
	for (unsigned long i = 0; i < count; i++)
		buffer_printf(script, " $arg%lu", i);
	buffer_append_string(script, "\nend\n");
}

/* Enter repeats a command without adding to the history, and then `list` is to go on. */
static bool is_repeated(const char *arguments)
{
	AUTO_FREE char *earlier = TAKE(listed_at);

	listed_at = xstrdup(typed ?: "");
	return earlier && text_equal(earlier, listed_at) && strstr(earlier, " li") &&
	       text_ends_with(earlier, arguments);
}

static struct error *run_list(const struct request *request, struct buffer *script)
{
	/* The blank keeps a backslash from joining the next line. */
	AUTO_FREE char *commands =
		xasprintf("list %s \necho \\035\ninfo source",
			  is_repeated(request->arguments) ? "" : request->arguments);

	script_ask(script, "listing", commands);
	return NULL;
}

static struct error *show(const char *const *arguments, struct buffer *script)
{
	AUTO_DEINIT(reply_deinit) struct reply reply = { 0 };
	struct error *err = report_run_viewer(arguments, &reply);

	script_echo(script, buffer_string(&reply.output));
	return err;
}

/* The viewer opens it by the path that is returned. */
static char *file_with(const char *text, size_t size, int *ret_fd)
{
	*ret_fd = memfd_create("dwell", MFD_CLOEXEC);
	if (*ret_fd < 0 || !write_all(*ret_fd, text, size))
		return NULL;
	return xasprintf("/proc/%d/fd/%d", getpid(), *ret_fd);
}

/* Source that GDB has once coloured for the terminal stays so, even in a pipe. */
static char *without_styles(const char *text)
{
	struct buffer plain = { 0 };

	while (*text) {
		const size_t length =
			text_starts_with(text, "\033[") ? 2 + strspn(text + 2, "0123456789;") : 0;

		if (length && text[length] == 'm')
			text += length + 1;
		else
			buffer_append_byte(&plain, (uint8_t)*text++);
	}
	return buffer_take_string(&plain);
}

static struct error *on_listing(const char *text, struct buffer *script)
{
	const char *end = strchrnul(text, *LISTING_END), *info = end + !!*end;
	AUTO_CLOSE int listing_fd = -1, info_fd = -1;
	AUTO_FREE char *listing = file_with(text, (size_t)(end - text), &listing_fd);
	AUTO_FREE char *source = file_with(info, strlen(info), &info_fd);

	if (!listing || !source)
		return error_from_errno(errno, "cannot create a file for the listing");
	if (end == text)
		return error_new("GDB has listed no lines; in its TUI, use collector print source");
	return show((const char *[]){ "gdb-list", experiment, listing, source, NULL }, script);
}

static bool has_options(const struct words *words)
{
	vector_for_each (word, &words->list)
		if ((*word)[0] == '-' && isalpha((unsigned char)(*word)[1]))
			return true;
	return false;
}

static struct error *run_print(const struct request *request, struct buffer *script)
{
	char *const *words = request->words.list.items;
	const size_t count = request->words.list.count;
	VECTOR(const char *) arguments = { 0 };

	if (count < 2)
		return error_new("usage: collector print COMMAND; collector print help lists them");
	if (!has_options(&request->words))
		return show((const char *[]){ "gdb-print", experiment, request->arguments, NULL },
			    script);

	AUTO_FREE char *first = xasprintf("-%s", words[1] + (words[1][0] == '-'));
	vector_push(&arguments, "print");
	vector_push(&arguments, experiment);
	for (size_t i = 1; i < count; i++)
		vector_push(&arguments, i == 1 ? first : words[i]);
	vector_push(&arguments, NULL);

	struct error *err = show(arguments.items, script);
	vector_deinit(&arguments);
	return err;
}

/* In any language, `disassemble` takes an array, a reference or a number for an address. */
static struct error *run_whoalloc(const struct request *request, struct buffer *script)
{
	AUTO_FREE char *command = xasprintf("disassemble (%s),+0", request->arguments);

	if (!*request->arguments)
		return error_new("usage: collector whoalloc EXPRESSION");
	script_ask(script, "address", command);
	return NULL;
}

static struct error *on_address(const char *text, struct buffer *script)
{
	const char *start = strstr(text, RANGE_START);

	if (!start)
		return error_new("GDB has given no address; close its window of instructions");

	AUTO_FREE char *address =
		xasprintf("0x%" PRIx64, (uint64_t)strtoull(start + strlen(RANGE_START), NULL, 16));
	return show((const char *[]){ "print", experiment, "-whoalloc", address, NULL }, script);
}

static struct error *run_view(const struct request *request, struct buffer *script)
{
	if (*request->arguments)
		return error_new("usage: collector view");
	if (!request->in_mi_syntax && analyzer_has_terminal())
		return analyzer_open(experiment, script);
	script_echo(script, "There is no terminal for the analyzer, so here is the text report.");
	return show((const char *[]){ "view", "--", experiment, NULL }, script);
}

static const struct inspection {
	const char *name;
	struct error *(*run)(const struct request *request, struct buffer *script);
	const char *event; /* of GDB's answer */
	struct error *(*proceed)(const char *text, struct buffer *script);
} inspections[] = {
	{ "list", run_list, "listing", on_listing },
	{ "print", run_print, NULL, NULL },
	{ "whoalloc", run_whoalloc, "address", on_address },
	{ "view", run_view, ANALYZER_EVENT, analyzer_closed },
};

static struct error *begin(struct host *host, const struct inspection *inspection,
			   const struct request *request, struct buffer *script)
{
	const char *path;
	struct error *err = host_prepare_report(host, request, script, &path);

	if (err)
		return err;
	string_replace(&experiment, path);
	return inspection->run(request, script);
}

bool inspect_answer(struct host *host, const struct request *request, struct buffer *script)
{
	const bool is_command = request->described && text_equal(request->event, "command") &&
				request->words.list.count;

	if (text_equal(request->event, "arguments")) {
		take_arguments(request->text, script);
		return true;
	}
	for (size_t i = 0; i < ARRAY_SIZE(inspections); i++) {
		const struct inspection *inspection = &inspections[i];
		AUTO(error_destroy) struct error *err = NULL;
		AUTO_FREE char *said = NULL;

		if (is_command && text_equal(request->words.list.items[0], inspection->name))
			err = begin(host, inspection, request, script);
		else if (inspection->event && text_equal(request->event, inspection->event))
			err = inspection->proceed(said = without_styles(request->text), script);
		else
			continue;
		if (err)
			script_fail(script, err->message);
		return true;
	}
	return false;
}
