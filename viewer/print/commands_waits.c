/* The reports of synchronization and I/O tracing. */
#include "config.h"

#include "collector/format/kind_io.h"
#include "collector/format/kind_sync.h"
#include "viewer/print/commands.h"
#include "viewer/views/io.h"
#include "viewer/views/locks.h"

static bool has_kind(const struct printer *printer, const struct kind_spec *kind)
{
	vector_for_each (experiment, &printer->model->session->experiments)
		if (experiment_kind_like(*experiment, kind))
			return true;
	return false;
}

static struct error *run_io(struct printer *printer, const struct call *call)
{
	return has_kind(printer, &io_kind) ? command_run_view(printer, call)
					   : command_say_absent(printer, "I/O tracing");
}

static struct error *run_sync(struct printer *printer, const struct call *call)
{
	return has_kind(printer, &sync_kind)
		       ? command_run_view(printer, call)
		       : command_say_absent(printer, "synchronization tracing");
}

static struct error *run_locks(struct printer *printer, const struct call *call)
{
	struct error *err = run_sync(printer, call);

	if (err || !has_kind(printer, &sync_kind))
		return err;
	return printer_view(printer, &lock_stacks_view,
			    &(struct view_request){ .limit = printer->limit });
}

static const struct command commands[] = {
	{ "locks", "", "both of the next two", .view = &locks_view, .run = run_locks },
	{ "lock_list", "", "synchronization objects by the time waited for them",
	  .view = &locks_view, .run = run_sync },
	{ "lock_stacks", "", "who held each while others waited, and who waited",
	  .view = &lock_stacks_view, .run = run_sync },
	{ "ioactivity", "", "I/O by file", .view = &io_files_view, .run = run_io },
	{ "iodetail", "", "I/O by descriptor", .view = &io_descriptors_view, .run = run_io },
	{ "iocallstack", "", "I/O by call stack", .view = &io_stacks_view, .run = run_io },
	{ "iostat", "", "totals and sizes of I/O calls, and their errors",
	  .view = &io_statistics_view, .run = run_io },
};

const struct command_topic waits_topic = COMMAND_TOPIC("Locks and I/O", commands);
