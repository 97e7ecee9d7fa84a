/* The reports on data space, and the definitions of memory objects. */
#include "config.h"

#include <strings.h>

#include "collector/base/text.h"
#include "viewer/print/line.h"
#include "viewer/print/script.h"
#include "viewer/views/data/data.h"

#define MODEL_SUFFIX ".ermm"
#define BUILT_IN_MODEL "x86-64"

/* What all x86-64 processors of the last decade have in common. */
static const char *const built_in_model[][2] = {
	{ "L1D_set", "VADDR >> 6 & 63" },
	{ "Line_offset", "VADDR & 63" },
	{ "Page_offset", "VADDR & 4095" },
};

static bool says_absent(struct printer *printer)
{
	if (session_has_addresses(printer->model->session))
		return false;
	error_destroy(command_say_absent(printer, "memory address"));
	return true;
}

static struct error *finish(struct printer *printer, struct error *err, const struct table *table)
{
	if (!err)
		printer_table(printer, table);
	return err;
}

static struct error *run_report(struct printer *printer, const struct call *call)
{
	const struct view_request request = { .limit = printer->limit };
	AUTO_DEINIT(table_deinit) struct table table = { 0 };
	const struct model *model = printer->model;

	if (says_absent(printer))
		return NULL;
	if (call->command->view)
		return command_run_view(printer, call);
	if (call->words[0])
		return finish(
			printer,
			data_single_fill(model, call->words[0], call->words[1], &request, &table),
			&table);
	return finish(printer,
		      text_equal(call->command->name, "data_layout")
			      ? data_layout_fill(model, &request, &table, NULL)
			      : data_objects_fill(model, &request, &table, NULL),
		      &table);
}

struct error *memory_object_run(struct printer *printer, const struct call *call)
{
	const char *name = call->words[0] ?: call->command->name;
	const struct memory_type *type = memory_type_find(printer->model->session, name);
	AUTO_DEINIT(table_deinit) struct table table = { 0 };

	if (says_absent(printer))
		return NULL;
	if (!type)
		return error_new("there is no memory object %s; 'mobj_list' lists them", name);
	if (!memory_type_has_data(printer->model->session, type))
		return command_say_absent(printer, "physical address");
	return finish(printer,
		      memory_objects_fill(printer->model, type,
					  &(struct view_request){ .limit = printer->limit }, &table,
					  NULL),
		      &table);
}

static struct error *define(struct printer *printer, const struct call *call, bool is_from_model)
{
	const char *name = call->words[0];
	const struct command *command = NULL;
	AUTO(error_destroy) struct error *is_no_command = command_find(name, &command);

	if (!is_no_command && command->run != memory_object_run &&
	    strcasecmp(command->name, name) == 0)
		return error_new("%s is a command; choose another name", name);
	struct error *err =
		memory_type_define(printer->model->session, name, call->words[1], is_from_model);
	if (!err)
		index_command_note(call);
	return err;
}

static struct error *run_define(struct printer *printer, const struct call *call)
{
	return define(printer, call, false);
}

static struct error *run_drop(struct printer *printer, const struct call *call)
{
	return memory_type_drop(printer->model->session, call->words[0]);
}

/* NULL if there is none. */
static char *find_model(const char *name)
{
	const char *suffix = text_ends_with(name, MODEL_SUFFIX) ? "" : MODEL_SUFFIX;
	const char *const folders[] = { ".", getenv("HOME"), DWELL_PRIVATEDIR };

	if (strchr(name, '/'))
		return xasprintf("%s%s", name, access(name, F_OK) ? suffix : "");
	for (size_t i = 0; i < ARRAY_SIZE(folders); i++) {
		AUTO_FREE char *path =
			folders[i] ? xasprintf("%s/%s%s", folders[i], name, suffix) : NULL;

		if (path && !access(path, F_OK))
			return TAKE(path);
	}
	return NULL;
}

/* A model may come from a stranger, and so may only define. */
static struct error *read_model(struct printer *printer, struct script *script)
{
	for (;;) {
		struct call call;
		char *line;
		struct error *err = script_read(script, &line);

		if (err || !line)
			return err;
		if (!(err = line_parse(line, &call)) && call.command)
			err = call.command->run == run_define && call.words[1]
				      ? define(printer, &call, true)
				      : error_new(
						"a machine model holds only mobj_define TYPE EXPR");
		if (err)
			return error_wrap(err, "%s, line %zu", script->name, script->number);
	}
}

static struct error *define_built_in(struct printer *printer)
{
	struct call call = { 0 };
	struct error *err = command_find("mobj_define", &call.command);

	for (size_t i = 0; !err && i < ARRAY_SIZE(built_in_model); i++) {
		memcpy(call.words, built_in_model[i], sizeof(call.words));
		err = define(printer, &call, true);
	}
	return err;
}

static struct error *run_model(struct printer *printer, const struct call *call)
{
	const char *name = call->words[0];
	const bool is_none = text_equal(name, "none");
	AUTO_FREE char *path = is_none ? NULL : find_model(name);
	AUTO_DEINIT(script_deinit) struct script script = { 0 };
	struct error *err = path ? script_open(path, &script) : NULL;

	if (!path && !is_none && !text_equal(name, BUILT_IN_MODEL))
		return error_new("there is no %s" MODEL_SUFFIX " here, in your home or in %s; "
				 "the built-in model is " BUILT_IN_MODEL,
				 name, DWELL_PRIVATEDIR);
	if (err)
		return err;
	memory_types_drop_model(printer->model->session);
	if (!is_none && (err = path ? read_model(printer, &script) : define_built_in(printer)))
		memory_types_drop_model(printer->model->session);
	return err;
}

#define UNIT(name) \
	{ "V" name, "", NULL, .run = memory_object_run }, \
	{ \
		"P" name, "", NULL, .run = memory_object_run \
	}

static const struct command commands[] = {
	{ "data_objects", "", "metrics by variable, allocation site and stack", .run = run_report },
	{ "data_single", "NAME [N]", "one of those, or a type or member, and who touches it",
	  ARGUMENT_FUNCTION, .run = run_report },
	{ "data_layout", "", "structures, member by member", .run = run_report },
	{ "data_metric_list", "", "the metrics that have data addresses",
	  .view = &data_metric_list_view, .run = run_report },
	{ "memobj", "TYPE", "metrics by memory object, such as Vline_64b or Vpage_4K",
	  ARGUMENT_WORD, .run = memory_object_run },
	{ "mobj_list", "", "the memory objects", .view = &memory_type_list_view,
	  .run = command_run_view },
	{ "mobj_define", "TYPE EXPR", "a new one, which groups data addresses by EXPR",
	  ARGUMENT_WORD_AND_TEXT, .is_default = true, .run = run_define },
	{ "memobj_drop", "TYPE", "forget one", ARGUMENT_WORD, .is_default = true, .run = run_drop },
	{ "machinemodel", "NAME", "define those of NAME.ermm, of x86-64, or none", ARGUMENT_WORD,
	  .is_default = true, .run = run_model },
	UNIT("line_64b"),
	UNIT("page_4K"),
	UNIT("page_8K"),
	UNIT("page_64K"),
	UNIT("page_512K"),
	UNIT("page_2M"),
	UNIT("page_4M"),
	UNIT("address"),
};

const struct command_topic data_topic = COMMAND_TOPIC("Data space", commands);
