#include "config.h"

#include "viewer/print/commands.h"

#include <strings.h>

#include "collector/base/text.h"
#include "viewer/print/nearest.h"
#include "viewer/reader/progress.h"

const struct command_topic *const command_topics[] = {
	&profile_topic,	 &details_topic,     &objects_topic, &listings_topic,
	&heap_topic,	 &tuning_topic,	     &waits_topic,   &memory_topic,
	&data_topic,	 &fpe_topic,	     &threads_topic, &mpi_topic,
	&syscalls_topic, &counts_topic,	     &stalls_topic,  &metrics_topic,
	&filter_topic,	 &experiments_topic, &flat_topic,    &output_topic,
	&control_topic,	 &defaults_topic,    &absent_topic,  NULL,
};

/* Saved command lines use these, so a prefix that fits just one of them goes on meaning it. */
static const char *const established[] = {
	"functions",   "callers-callees",
	"calltree",    "header",
	"sample_list", "sample_detail",
	"metrics",     "sort",
	"metric_list", "limit",
	"inlines",     "name",
	"version",     "help",
};

static bool is_established(const struct command *command)
{
	for (size_t i = 0; i < ARRAY_SIZE(established); i++)
		if (text_equal(command->name, established[i]))
			return true;
	return false;
}

static bool is_prefix(const char *word, const char *name)
{
	return *word && name && strncasecmp(word, name, strlen(word)) == 0;
}

static bool is_named(const struct command *command, const char *word)
{
	return strcasecmp(word, command->name) == 0 ||
	       (command->alias && strcasecmp(word, command->alias) == 0);
}

static struct error *find(const char *word, const char *dash, const struct command **ret)
{
	AUTO_DEINIT(buffer_deinit) struct buffer candidates = { 0 };
	struct nearest nearest = { .wanted = word };
	const struct command *preferred = NULL;
	size_t matches = 0, preferences = 0;

	for (const struct command_topic *const *topic = command_topics; *topic; topic++) {
		for (size_t i = 0; i < (*topic)->count; i++) {
			const struct command *command = &(*topic)->commands[i];

			nearest_offer(&nearest, command->name);
			if (!is_prefix(word, command->name) && !is_prefix(word, command->alias))
				continue;
			*ret = command;
			if (is_named(command, word))
				return NULL;
			if (is_established(command) && !preferences++)
				preferred = command;
			buffer_printf(&candidates, "%s%s%s", matches++ ? " or " : "", dash,
				      command->name);
		}
	}
	if (index_command_named(word)) {
		*ret = index_command_named(word);
		return NULL;
	}
	if (!matches && nearest.name)
		return error_new("unknown command %s%s; did you mean %s%s?", dash, word, dash,
				 nearest.name);
	if (!matches)
		return error_new("unknown command %s%s; '%shelp' lists them", dash, word,
				 *dash ? "dwell print --" : "");
	if (preferences == 1)
		*ret = preferred;
	else if (matches > 1)
		return error_new("%s%s is ambiguous: it could be %s", dash, word,
				 buffer_string(&candidates));
	return NULL;
}

struct error *command_find(const char *word, const struct command **ret)
{
	return find(word, "-", ret);
}

struct error *command_find_typed(const char *word, const struct command **ret)
{
	return find(word, "", ret);
}

static size_t required_words(enum command_argument argument)
{
	if (argument == ARGUMENT_TWO_WORDS || argument == ARGUMENT_WORD_AND_TEXT)
		return 2;
	return argument == ARGUMENT_WORD || argument == ARGUMENT_TEXT ||
	       argument == ARGUMENT_FUNCTION;
}

struct error *command_run(struct printer *printer, const struct call *call)
{
	const struct command *command = call->command;
	const size_t required = required_words(command->argument);

	if (command->show && !call->words[0]) {
		printer->commands++;
		command->show(printer);
		return NULL;
	}
	if (required && !call->words[required - 1])
		return error_new("%s: give %s", command->name, command->synopsis);
	printer->command = command->name;
	printer->commands++;
	struct error *err = command->run(printer, call);
	progress_clear();
	if (!err)
		workspace_remember(&printer->workspace, call);
	if (!err && progress_is_cancelled())
		err = error_new("cancelled");
	if (!err && fflush(printer->out) && printer->out_path)
		err = error_from_errno(errno, "cannot write to %s", printer->out_path);
	return error_wrap(err, "%s", command->name);
}

struct error *command_run_view(struct printer *printer, const struct call *call)
{
	const size_t experiments = printer->model->session->experiments.count;
	const char *word = call->words[0];
	uint64_t id = 0;

	if (word && strcasecmp(word, "all") != 0 &&
	    (!text_to_unsigned(word, experiments, &id) || !id))
		return error_new("there is no experiment %s; give 'all' or an id from 1 to %zu",
				 word, experiments);
	return printer_view(printer, call->command->view,
			    &(struct view_request){ .limit = printer->limit, .experiment = id });
}

void commands_starting_with(const char *text, text_list *names)
{
	for (const struct command_topic *const *topic = command_topics; *topic; topic++) {
		for (size_t i = 0; i < (*topic)->count; i++) {
			const struct command *command = &(*topic)->commands[i];

			if (command->summary && strncasecmp(command->name, text, strlen(text)) == 0)
				vector_push(names, command->name);
		}
	}
}
