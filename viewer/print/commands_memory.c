/* The reports of page faults and of the address space. */
#include "config.h"

#include "viewer/print/commands.h"
#include "viewer/views/memory.h"

static struct error *run_faults(struct printer *printer, const struct call *call UNUSED)
{
	const struct view_request request = { .limit = printer->limit };

	if (!memory_kind_is_present(printer->model->session, &fault_kind))
		return command_say_absent(printer, "page fault");

	struct error *err = printer_view(printer, &fault_segments_view, &request);
	return err ? err : printer_view(printer, &fault_callers_view, &request);
}

static struct error *print_page_map(struct printer *printer, const char *segment)
{
	AUTO_DEINIT(table_deinit) struct table table = { 0 };
	struct error *err = page_map_fill(printer->model->session, segment, &table);

	if (!err && table.rows.count)
		printer_table(printer, &table);
	return err;
}

static struct error *run_addrspace(struct printer *printer, const struct call *call)
{
	if (!memory_kind_is_present(printer->model->session, &segment_kind))
		return command_say_absent(printer, "address space");

	struct error *err = command_run_view(printer, call);
	return err || call->words[0] ? err : print_page_map(printer, NULL);
}

static struct error *run_pagemap(struct printer *printer, const struct call *call)
{
	if (!memory_kind_is_present(printer->model->session, &segment_kind))
		return command_say_absent(printer, "address space");
	return print_page_map(printer, call->words[0]);
}

static const struct command commands[] = {
	{ "faults", "", "page faults by segment and by caller", .run = run_faults },
	{ "addrspace", "[ID|all]", "the segments at each sample point, and their growth",
	  ARGUMENT_EXPERIMENT, .view = &address_space_view, .run = run_addrspace },
	{ "pagemap", "SEGMENT", "the pages of the segment with this address or name", ARGUMENT_WORD,
	  .run = run_pagemap },
};

const struct command_topic memory_topic = COMMAND_TOPIC("Pages", commands);
