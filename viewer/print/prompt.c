#include "config.h"

#include "viewer/print/prompt.h"

#include <poll.h>
#include <readline/history.h>
#include <readline/readline.h>
#include <signal.h>

#include "collector/base/file.h"
#include "collector/base/text.h"
#include "viewer/print/line.h"
#include "viewer/reader/progress.h"

#define PROMPT "(er_print) "
#define HISTORY_FILE ".dwell_history"

enum {
	HISTORY_LINES = 1000
};

/* Readline's callbacks have no context. */
static struct {
	struct printer *printer;
	text_list matches;
	char *line;
	bool has_line;
} prompt;

/* The name may have blanks, so readline's word is only its end, from @skipped on. */
static void offer_functions(const char *typed, size_t skipped)
{
	AUTO(error_destroy) struct error *err = model_load_profile(prompt.printer->model);

	progress_clear();
	for (char **label = prompt.printer->model->labels; !err && *label; label++)
		if (text_starts_with(*label, typed))
			vector_push(&prompt.matches, *label + skipped);
}

static char *next_match(const char *word UNUSED, int state UNUSED)
{
	return prompt.matches.count ? xstrdup(prompt.matches.items[--prompt.matches.count]) : NULL;
}

static char **complete(const char *word, int start, int end)
{
	AUTO_FREE char *line = xasprintf("%.*s", end, rl_line_buffer);
	char *name = line + strspn(line, " \t"), *after = name + strcspn(name, " \t");
	const char *argument = after + strspn(after, " \t\"'");
	const bool is_first = !*after;
	const struct command *command = NULL;

	*after = '\0';
	AUTO(error_destroy) struct error *unknown = command_find_typed(name, &command);
	prompt.matches.count = 0;
	if (is_first || (!unknown && text_equal(command->name, "help")))
		commands_starting_with(word, &prompt.matches);
	else if (!unknown && command->argument == ARGUMENT_FUNCTION && argument <= line + start)
		offer_functions(argument, line + start - argument);
	else
		return NULL; /* readline goes on to file names */
	rl_attempted_completion_over = true;
	return rl_completion_matches(word, next_match);
}

static void on_interrupt(int signal UNUSED)
{
	progress_cancel();
}

static void on_line(char *line)
{
	prompt.line = line;
	prompt.has_line = true;
	rl_callback_handler_remove();
}

static void drop_line(void)
{
	rl_callback_sigcleanup();
	rl_free_line_state();
	rl_replace_line("", 1);
	rl_crlf();
	on_line(xstrdup(""));
}

/* NULL at the end of input. SIGINT gets in only during the wait, so that none is missed. */
static char *read_line(void)
{
	sigset_t interrupt, usual;

	sigemptyset(&interrupt);
	sigaddset(&interrupt, SIGINT);
	prompt.has_line = false;
	progress_begin();
	rl_callback_handler_install(PROMPT, on_line);
	while (!prompt.has_line) {
		struct pollfd input = { STDIN_FILENO, POLLIN, 0 };

		sigprocmask(SIG_BLOCK, &interrupt, &usual);
		const int ready = progress_is_cancelled() ? 0 : ppoll(&input, 1, NULL, &usual);
		sigprocmask(SIG_SETMASK, &usual, NULL);
		rl_check_signals();
		if (progress_is_cancelled())
			drop_line();
		else if (ready > 0)
			rl_callback_read_char();
	}
	return TAKE(prompt.line);
}

static void remember(const char *line, const char *path)
{
	const HIST_ENTRY *last = history_get(history_base + history_length - 1);

	if (!*line || (last && text_equal(last->line, line)))
		return;
	add_history(line);
	if (path && append_history(1, path) == ENOENT)
		write_history(path);
}

/* A paste arrives as one piece with newlines in it. */
static void run_typed(struct printer *printer, char *text, const char *history)
{
	progress_begin();
	while (text && !printer->is_done && !progress_is_cancelled()) {
		char *line = strsep(&text, "\n");
		struct call call;

		remember(line, history);
		printer->has_echoed = printer->is_after_report = false;
		struct error *err = line_parse(line, &call);
		printer_fail(printer, err || !call.command ? err : command_run(printer, &call));
	}
}

void prompt_run(struct printer *printer)
{
	const struct sigaction cancel = { .sa_handler = on_interrupt, .sa_flags = SA_RESTART };
	AUTO_FREE char *history = getenv("HOME") ? path_join(getenv("HOME"), HISTORY_FILE) : NULL;
	const size_t failures = printer->failures;
	struct sigaction usual;

	if (printer->has_prompt)
		return;
	printer->has_prompt = true;
	prompt.printer = printer;
	rl_readline_name = "dwell";
	rl_outstream = isatty(STDOUT_FILENO) ? stdout : stderr;
	rl_persistent_signal_handlers = true;
	rl_completer_word_break_characters = " \t\"'";
	rl_completer_quote_characters = "\"'";
	rl_filename_quote_characters = " \t";
	rl_attempted_completion_function = complete;
	if (history && history_truncate_file(history, HISTORY_LINES) == 0)
		read_history(history);
	sigaction(SIGINT, &cancel, &usual);
	while (!printer->is_done) {
		fflush(printer->out);
		AUTO_FREE char *text = read_line();

		if (!text)
			break;
		run_typed(printer, text, history);
	}
	if (!printer->is_done)
		rl_crlf();
	sigaction(SIGINT, &usual, NULL);
	clear_history();
	vector_deinit(&prompt.matches);
	printer->failures = failures;
	printer->has_prompt = false;
	progress_begin();
}
