#include "config.h"

#include "viewer/print/print.h"

#include <ctype.h>
#include <fcntl.h>
#include <strings.h>

#include "collector/base/text.h"
#include "viewer/print/commands.h"
#include "viewer/print/defaults.h"
#include "viewer/print/prompt.h"
#include "viewer/print/script.h"
#include "viewer/reader/epochs.h"
#include "viewer/reader/progress.h"

struct plan {
	VECTOR(struct call) steps;
	text_list paths;
	bool needs_experiment, has_graph;
};

static void plan_deinit(struct plan *plan)
{
	vector_deinit(&plan->steps);
	vector_deinit(&plan->paths);
}

static bool is_experiment(const char *word)
{
	return text_ends_with(word, EXPERIMENT_SUFFIX) ||
	       text_ends_with(word, EXPERIMENT_SUFFIX "g") || epochs_are_named(word);
}

static bool is_number(const char *word)
{
	uint64_t number;

	return text_to_unsigned(word + (word[0] == '-'), UINT64_MAX, &number);
}

static bool is_command(const char *word)
{
	const struct command *command;
	AUTO(error_destroy)
	struct error *unknown = word[0] == '-' ? command_find(word + 1, &command) : NULL;

	return word[0] == '-' && !unknown;
}

static bool is_optional_word(const struct command *command, const char *word)
{
	if (word[0] != '-')
		return !strchr(word, '/') && !is_experiment(word);
	return command->argument == ARGUMENT_SORT && word[1] && !is_command(word);
}

/* An argument that may be left out has to be told from the next command or an experiment. */
static bool is_argument(const struct command *command, size_t index, const char *word)
{
	switch (command->argument) {
	case ARGUMENT_NONE:
		return false;
	case ARGUMENT_WORD:
	case ARGUMENT_TEXT:
		return !index;
	case ARGUMENT_TWO_WORDS:
	case ARGUMENT_WORD_AND_TEXT:
		return true;
	case ARGUMENT_FUNCTION:
		return !index || is_number(word) ||
		       (text_starts_with(word, "0x") && !is_experiment(word));
	case ARGUMENT_OPTIONAL_WORD:
	case ARGUMENT_SORT:
		return !index && is_optional_word(command, word);
	default:
		break;
	}
	if (index)
		return false;
	if (is_number(word) || strcasecmp(word, "all") == 0)
		return true;
	if (word[0] == '-')
		return isdigit((unsigned char)word[1]);
	return command->argument == ARGUMENT_COUNT && !strstr(word, EXPERIMENT_SUFFIX) &&
	       !is_experiment(word) && access(word, F_OK) != 0;
}

/* A setting is asked for if a command follows it, or only an experiment. */
static bool is_bare(const struct command *command, char *const *rest)
{
	return command->show && *rest && (is_command(*rest) || (is_experiment(*rest) && !rest[1]));
}

static const char *command_word(const char *option)
{
	if (text_equal(option, "-V"))
		return "version";
	if (text_equal(option, "-"))
		return "script";
	if (text_equal(option, "-h"))
		return "help";
	return option + (option[1] == '-' ? 2 : 1);
}

static bool lacks_dash(const char *word)
{
	const struct command *command;
	AUTO(error_destroy) struct error *unknown = command_find(word, &command);

	return !unknown && strcasecmp(word, command->name) == 0 && access(word, F_OK) != 0;
}

static struct error *parse_arguments(int argc, char **argv, struct plan *plan)
{
	bool only_paths = false;

	for (int i = 1; i < argc; i++) {
		struct call step = { 0 };

		if (!only_paths && lacks_dash(argv[i]))
			return error_new("there is no experiment %s; did you mean -%s?", argv[i],
					 argv[i]);
		if (only_paths || argv[i][0] != '-') {
			vector_push(&plan->paths, argv[i]);
			continue;
		}
		if ((only_paths = text_equal(argv[i], "--")))
			continue;
		struct error *err = command_find(command_word(argv[i]), &step.command);
		if (err)
			return err;
		if (text_equal(argv[i], "-"))
			step.words[0] = argv[i];
		const size_t most =
			is_bare(step.command, &argv[i + 1]) ? 0 : ARRAY_SIZE(step.words);
		for (size_t n = step.words[0] != NULL;
		     n < most && i + 1 < argc && is_argument(step.command, n, argv[i + 1]); n++)
			step.words[n] = argv[++i];
		plan->needs_experiment |= !step.command->needs_no_experiment;
		plan->has_graph |= text_equal(step.command->name, "callgraph") ||
				   text_equal(step.command->name, "block_graph");
		index_command_note(&step);
		vector_push(&plan->steps, step);
	}
	plan->needs_experiment |= !plan->steps.count;
	return NULL;
}

/* nohup leaves standard input open for writing only. */
static bool is_readable(int fd)
{
	const int flags = fcntl(fd, F_GETFL);

	return flags >= 0 && (flags & O_ACCMODE) != O_WRONLY;
}

/* Someone at a terminal gets an answer first, and then the prompt for more. */
static struct error *run_unasked(struct printer *printer)
{
	AUTO_DEINIT(script_deinit) struct script input = { stdin, .name = "standard input" };
	const size_t commands = printer->commands;
	struct error *err = NULL;

	if (!isatty(STDIN_FILENO) && is_readable(STDIN_FILENO))
		err = script_run(printer, &input);
	if (err || printer->commands > commands || printer->failures ||
	    (err = printer_top_functions(printer, true)))
		return err;
	if (tcgetpgrp(STDIN_FILENO) == getpgrp() && isatty(STDOUT_FILENO)) {
		puts("\nType 'help' for the commands, or 'quit'.");
		prompt_run(printer);
	}
	return NULL;
}

static struct error *run_plan(const struct plan *plan, struct printer *printer)
{
	bool has_script = false;
	struct error *err;

	if (!plan->steps.count)
		return run_unasked(printer);
	vector_for_each (step, &plan->steps) {
		if ((err = command_run(printer, step)) || printer->is_done)
			return err;
		has_script |= text_equal(step->command->name, "script");
	}
	/* A setting with no report after it can only be meant for the usual one. */
	const struct call *last = &vector_last(&plan->steps);
	if (printer->reports || has_script || !last->words[0] || !printer->model)
		return NULL;
	printer->command = "functions";
	return printer_view(printer, &functions_view,
			    &(struct view_request){ .limit = printer->limit });
}

struct error *print_main(const char *program, int argc, char **argv)
{
	AUTO_DEINIT(plan_deinit) struct plan plan = { 0 };
	struct printer printer = { .program = program, .out = stdout };
	struct error *err = parse_arguments(argc, argv, &plan);

	printer.echoes_aside = plan.has_graph;
	progress_begin();
	if (!err && plan.needs_experiment)
		err = defaults_open(&printer, &plan.paths);
	printer_fail(&printer, err ?: run_plan(&plan, &printer));
	return printer_finish(&printer);
}
