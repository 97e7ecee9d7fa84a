#include "config.h"

#include "viewer/print/print.h"

#include <ctype.h>
#include <strings.h>

#include "collector/base/text.h"
#include "viewer/print/commands.h"

struct step {
	const struct command *command;
	const char *argument;
};

struct plan {
	VECTOR(struct step) steps;
	text_list paths;
	bool needs_experiment;
};

static void plan_deinit(struct plan *plan)
{
	vector_deinit(&plan->steps);
	vector_deinit(&plan->paths);
}

static bool is_metric_spec(const struct command *command, const char *word)
{
	const struct command *next;

	if (word[0] != '-')
		return !strchr(word, '/') && !text_ends_with(word, EXPERIMENT_SUFFIX) &&
		       !text_ends_with(word, EXPERIMENT_SUFFIX "g");
	AUTO(error_destroy) struct error *is_no_command = command_find(word + 1, &next);
	return command->argument == ARGUMENT_SORT && is_no_command;
}

/* An argument that may be left out has to be told from the next command or an experiment. */
static bool is_argument(const struct command *command, const char *word)
{
	uint64_t number;

	if (!word || command->argument == ARGUMENT_NONE)
		return false;
	if (command->argument == ARGUMENT_METRICS || command->argument == ARGUMENT_SORT ||
	    command->argument == ARGUMENT_SWITCH || command->argument == ARGUMENT_FORM)
		return is_metric_spec(command, word);
	if (text_to_unsigned(word, UINT64_MAX, &number) || strcasecmp(word, "all") == 0)
		return true;
	if (word[0] == '-')
		return isdigit((unsigned char)word[1]);
	return command->argument == ARGUMENT_COUNT && !strstr(word, EXPERIMENT_SUFFIX) &&
	       access(word, F_OK) != 0;
}

static const char *command_word(const char *option)
{
	if (text_equal(option, "-V"))
		return "version";
	if (text_equal(option, "-h"))
		return "help";
	return option + (option[1] == '-' ? 2 : 1);
}

static struct error *parse_arguments(int argc, char **argv, struct plan *plan)
{
	bool only_paths = false;

	for (int i = 1; i < argc; i++) {
		struct step step = { 0 };

		if (only_paths || argv[i][0] != '-') {
			vector_push(&plan->paths, argv[i]);
			continue;
		}
		if ((only_paths = text_equal(argv[i], "--")))
			continue;
		struct error *err = command_find(command_word(argv[i]), &step.command);
		if (err)
			return err;
		if (is_argument(step.command, argv[i + 1]))
			step.argument = argv[++i];
		plan->needs_experiment |= !step.command->needs_no_experiment;
		vector_push(&plan->steps, step);
	}
	plan->needs_experiment |= !plan->steps.count;
	return NULL;
}

static struct error *run_plan(const struct plan *plan, struct printer *printer)
{
	const struct command *functions;
	struct error *err;

	vector_for_each (step, &plan->steps)
		if ((err = step->command->run(printer, step->command, step->argument)))
			return err;
	if (!plan->steps.count)
		return command_top_functions(printer);
	/* A setting with no report after it can only be meant for the usual one. */
	if (printer->reports || !vector_last(&plan->steps).argument)
		return NULL;
	err = command_find("functions", &functions);
	return err ? err : functions->run(printer, functions, NULL);
}

struct error *print_main(const char *program, int argc, char **argv)
{
	AUTO_DEINIT(plan_deinit) struct plan plan = { 0 };
	AUTO(model_destroy) struct model *model = NULL;
	struct error *err = parse_arguments(argc, argv, &plan);

	if (err || (plan.needs_experiment && (err = model_open(&plan.paths, &model))))
		return err;
	struct printer printer = { .model = model, .out = stdout };
	if ((err = run_plan(&plan, &printer)) || !model)
		return err;
	/* Warnings come last, where a long report does not scroll them away. */
	fflush(stdout);
	return session_report_problems(model->session, program);
}
