/* Which events count, and reports that group them by something other than code. */
#include "config.h"

#include <strings.h>

#include "collector/base/text.h"
#include "viewer/analysis/constructs.h"
#include "viewer/analysis/ranks.h"
#include "viewer/print/commands.h"
#include "viewer/print/nearest.h"
#include "viewer/views/filtering.h"

static void print_warning(struct printer *printer)
{
	AUTO_FREE char *warning = criteria_take_warning(printer->model->session);

	if (warning)
		printer_warn(printer, error_new("%s", warning));
}

static void show_filter(struct printer *printer)
{
	printer_echo(printer, "current filter setting: \"%s\"",
		     printer->model->session->criteria->filter ?: "1");
}

static struct error *run_filters(struct printer *printer, const struct call *call)
{
	struct session *session = printer->model->session;
	struct error *err = criteria_set_filter(session, call->words[0]);

	if (err)
		return err;
	print_warning(printer);
	model_events_changed(printer->model);
	show_filter(printer);
	return NULL;
}

static struct error *run_select(struct printer *printer, const struct call *call)
{
	const char *name = call->command->name;
	const enum selection_target target = text_starts_with(name, "sample")	? SELECT_SAMPLES
					     : text_starts_with(name, "thread") ? SELECT_THREADS
					     : text_starts_with(name, "lwp")	? SELECT_LWPS
										: SELECT_CPUS;
	struct error *err = criteria_select(printer->model->session, target, call->words[0]);

	if (!err)
		model_events_changed(printer->model);
	return err;
}

static struct error *run_describe(struct printer *printer, const struct call *call UNUSED)
{
	AUTO_DEINIT(table_deinit) struct table table = { 0 };
	struct error *err = describe_fill(printer->model->session, &table);

	if (!err)
		printer_table(printer, &table);
	return err;
}

static struct error *unknown_index(const struct session *session, const char *name)
{
	struct nearest nearest = { .wanted = name };

	vector_for_each (index, &session->criteria->indexes)
		nearest_offer(&nearest, index->name);
	if (nearest.name)
		return error_new("there is no index object %s; did you mean %s?", name,
				 nearest.name);
	return error_new("there is no index object %s; 'indxobj_list' lists them", name);
}

static struct error *run_index(struct printer *printer, const struct call *call)
{
	const char *name = call->words[0] ? call->words[0] : call->command->name;
	const struct index_type *type = criteria_find_index(printer->model->session, name);
	AUTO_DEINIT(table_deinit) struct table table = { 0 };

	if (!type)
		return unknown_index(printer->model->session, name);
	const ptrdiff_t number = type - printer->model->session->criteria->indexes.items;
	if ((number == INDEX_OPENMP_REGIONS || number == INDEX_OPENMP_TASKS) &&
	    !session_has_openmp(printer->model->session))
		return command_say_absent(printer, "OpenMP");
	if (number == INDEX_RANKS && !session_has_ranks(printer->model->session))
		return command_say_absent(printer, "MPI rank");
	struct error *err = index_fill(printer->model, type,
				       &(struct view_request){ .limit = printer->limit }, &table);
	if (!err)
		printer_table(printer, &table);
	return err;
}

static struct error *run_define(struct printer *printer, const struct call *call)
{
	const char *name = call->words[0];
	const struct command *command = NULL;
	AUTO(error_destroy) struct error *is_no_command = command_find(name, &command);

	if (!is_no_command && command->run != run_index && strcasecmp(command->name, name) == 0)
		return error_new("%s is a command; choose another name", name);
	struct error *err = criteria_define_index(printer->model->session, name, call->words[1]);
	if (err)
		return err;
	print_warning(printer);
	index_command_note(call);
	return NULL;
}

/* They last as long as the table of commands does. */
static VECTOR(struct command *) index_commands;

const struct command *index_command_named(const char *word)
{
	vector_for_each (command, &index_commands)
		if (strcasecmp((*command)->name, word) == 0)
			return *command;
	return NULL;
}

void index_command_note(const struct call *call)
{
	const bool is_index = call->command->run == run_define;

	if ((!is_index && !text_equal(call->command->name, "mobj_define")) || !call->words[1] ||
	    index_command_named(call->words[0]))
		return;
	struct command *command = NEW(struct command);
	*command = (struct command){ xstrdup(call->words[0]), "", "metrics by this type of object",
				     .run = is_index ? run_index : memory_object_run };
	vector_push(&index_commands, command);
}

static const struct command commands[] = {
	{ "filters", "EXPR", "count only the events for which EXPR is true; 1 for all",
	  ARGUMENT_TEXT, .run = run_filters, .show = show_filter },
	{ "describe", "", "the keywords and labels that EXPR may use", .run = run_describe },
	{ "sample_select", "LIST", "count only these samples, such as 2-5,7 or 1:2+3:all",
	  ARGUMENT_WORD, .run = run_select },
	{ "thread_select", "LIST", "only these threads", ARGUMENT_WORD, .run = run_select },
	{ "lwp_select", "LIST", "only the threads with these kernel ids", ARGUMENT_WORD,
	  .run = run_select },
	{ "cpu_select", "LIST", "only these CPUs", ARGUMENT_WORD, .run = run_select },
	{ "thread_list", "", "the threads that are selected", .view = &thread_list_view,
	  .run = command_run_view },
	{ "lwp_list", "", "the same by kernel id", .view = &lwp_list_view,
	  .run = command_run_view },
	{ "cpu_list", "", "the CPUs that are selected", .view = &cpu_list_view,
	  .run = command_run_view },
	{ "threads", "", "metrics by thread", .run = run_index },
	{ "cpus", "", "by CPU", .run = run_index },
	{ "samples", "", "by sample", .run = run_index },
	{ "seconds", "", "by second of the run", .run = run_index },
	{ "OMP_preg", "", "by OpenMP parallel region", .run = run_index },
	{ "OMP_task", "", "by OpenMP task construct", .run = run_index },
	{ "ranks", "", "by MPI rank, with the imbalance", .run = run_index },
	{ "processes", "", "by process", .run = run_index },
	{ "experiment_ids", "", "by experiment", .run = run_index },
	{ "indxobj", "TYPE", "by any index object; TYPE alone does the same", ARGUMENT_WORD,
	  .run = run_index },
	{ "indxobj_define", "TYPE EXPR", "a new index object, which groups events by EXPR",
	  ARGUMENT_WORD_AND_TEXT, .is_default = true, .run = run_define },
	{ "indxobj_list", "", "the index objects", .view = &index_list_view,
	  .run = command_run_view },
};

const struct command_topic filter_topic = COMMAND_TOPIC("Filters and index objects", commands);
