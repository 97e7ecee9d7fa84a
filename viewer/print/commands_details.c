/* Closer looks: summaries, stack fragments, lines and instructions. */
#include "config.h"

#include "collector/base/file.h"
#include "viewer/print/commands.h"
#include "viewer/print/resolve.h"

/* A function of a hidden object would seem to have cost nothing. */
static struct error *find_function(struct model *model, const struct call *call, function_id *ret)
{
	struct error *err = resolve_function(model, call->words[0], call->words[1], ret);

	if (err)
		return err;
	const struct function *function = symbols_function(model->session->symbols, *ret);
	if (function->module &&
	    object_rules_state(&model->session->objects, function->object_path) == OBJECT_HIDE)
		return error_new("'%s' is in %s, which is hidden; object_show brings it back",
				 call->words[0], path_base(function->object_path));
	return NULL;
}

static struct error *run_fsingle(struct printer *printer, const struct call *call)
{
	function_id function;
	struct error *err = find_function(printer->model, call, &function);

	if (err)
		return err;
	return printer_view(printer, &function_summary_view,
			    &(struct view_request){ .centre = &function });
}

static struct error *print_fragment(struct printer *printer)
{
	const function_list *fragment = &printer->model->fragment;

	return printer_view(printer, &fragment_view,
			    &(struct view_request){ .centre = fragment->items,
						    .centre_length = fragment->count });
}

/* The function takes the place of the frames from @start up to @end. */
static struct error *splice(struct printer *printer, const struct call *call, size_t start,
			    size_t end)
{
	function_list *fragment = &printer->model->fragment;
	const size_t after = fragment->count - end;
	function_id function;
	struct error *err = find_function(printer->model, call, &function);

	if (err)
		return err;
	fragment->count = start + 1 + after;
	vector_reserve(fragment, fragment->count);
	memmove(fragment->items + start + 1, fragment->items + end, after * sizeof(function));
	fragment->items[start] = function;
	return print_fragment(printer);
}

static struct error *run_csingle(struct printer *printer, const struct call *call)
{
	return splice(printer, call, 0, printer->model->fragment.count);
}

static struct error *run_cprepend(struct printer *printer, const struct call *call)
{
	return splice(printer, call, 0, 0);
}

static struct error *run_cappend(struct printer *printer, const struct call *call)
{
	return splice(printer, call, printer->model->fragment.count,
		      printer->model->fragment.count);
}

static struct error *shorten(struct printer *printer, size_t first_kept)
{
	function_list *fragment = &printer->model->fragment;

	if (!fragment->count)
		return error_new("there is no stack fragment yet; csingle starts one");
	if (fragment->count == 1)
		return error_new("the stack fragment has only one function, which must stay");
	fragment->count--;
	memmove(fragment->items, fragment->items + first_kept,
		fragment->count * sizeof(*fragment->items));
	return print_fragment(printer);
}

static struct error *run_crmfirst(struct printer *printer, const struct call *call)
{
	(void)call;
	return shorten(printer, 1);
}

static struct error *run_crmlast(struct printer *printer, const struct call *call)
{
	(void)call;
	return shorten(printer, 0);
}

static const struct command commands[] = {
	{ "fsummary", "", "every metric and fact of each function", .view = &function_summary_view,
	  .run = command_run_view },
	{ "fsingle", "FUNCTION [N]", "the same for one function", ARGUMENT_FUNCTION,
	  .run = run_fsingle },
	{ "csingle", "FUNCTION [N]", "its callers and callees; starts a stack fragment",
	  ARGUMENT_FUNCTION, .run = run_csingle },
	{ "cprepend", "FUNCTION [N]", "add a caller to the stack fragment", ARGUMENT_FUNCTION,
	  .run = run_cprepend },
	{ "cappend", "FUNCTION [N]", "add a callee to it", ARGUMENT_FUNCTION, .run = run_cappend },
	{ "crmfirst", "", "drop its first function", .run = run_crmfirst },
	{ "crmlast", "", "drop its last function", .run = run_crmlast },
	{ "lines", "", "the time in and beneath each source line", .view = &lines_view,
	  .run = command_run_view },
	{ "lsummary", "", "every metric and fact of each line", .view = &line_summary_view,
	  .run = command_run_view },
	{ "pcs", "", "the time in and beneath each instruction", .view = &pcs_view,
	  .run = command_run_view },
	{ "psummary", "", "every metric and fact of each instruction", .view = &pc_summary_view,
	  .run = command_run_view },
};

const struct command_topic details_topic = COMMAND_TOPIC("Details", commands);
