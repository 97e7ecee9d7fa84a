/* The reports of heap tracing, and those that suit any traced kind. */
#include "config.h"

#include <ctype.h>
#include <strings.h>

#include "collector/base/clock.h"
#include "viewer/print/commands.h"
#include "viewer/views/heap.h"

#define DATA_NAME "heap tracing"
#define LATEST_SECONDS 1e9

static struct error *run_view(struct printer *printer, const struct call *call)
{
	if (!heap_has_data(printer->model->session))
		return command_say_absent(printer, DATA_NAME);
	return command_run_view(printer, call);
}

static struct error *parse_moment(const char *word, enum heap_map_moment *moment, uint64_t *time)
{
	char *end;

	if (strcasecmp(word, "peak") == 0 || strcasecmp(word, "end") == 0) {
		*moment = strcasecmp(word, "end") == 0 ? MAP_AT_END : MAP_AT_PEAK;
		return NULL;
	}
	const double seconds = strtod(word, &end);
	if (end == word || *end || !(seconds >= 0 && seconds <= LATEST_SECONDS))
		return error_new("'%s' is no moment; give peak, end or a number of seconds", word);
	*moment = MAP_AT_TIME;
	*time = (uint64_t)(seconds * NS_PER_SECOND);
	return NULL;
}

static struct error *run_map(struct printer *printer, const struct call *call)
{
	AUTO_DEINIT(table_deinit) struct table table = { 0 };
	enum heap_map_moment moment = MAP_AT_PEAK;
	uint64_t time = 0;
	struct error *err = call->words[0] ? parse_moment(call->words[0], &moment, &time) : NULL;

	if (err || !heap_has_data(printer->model->session))
		return err ?: command_say_absent(printer, DATA_NAME);
	err = heap_map_build(printer->model, &(struct view_request){ .limit = printer->limit },
			     moment, time, &table);
	if (!err)
		printer_table(printer, &table);
	return err;
}

static struct error *run_whoalloc(struct printer *printer, const struct call *call)
{
	AUTO_DEINIT(table_deinit) struct table table = { 0 };
	const char *word = call->words[0];
	char *end;

	errno = 0;
	const uint64_t address = strtoull(word, &end, strncasecmp(word, "0x", 2) == 0 ? 16 : 10);
	if (!isdigit((unsigned char)*word) || *end || errno)
		return error_new("'%s' is no address; give one such as 0x5555555592a0", word);
	if (!heap_has_data(printer->model->session))
		return command_say_absent(printer, DATA_NAME);
	struct error *err = heap_holder_build(printer->model, address, &table);
	if (!err)
		printer_table(printer, &table);
	return err;
}

static const struct command commands[] = {
	{ "allocs", "", "the stacks that allocated", .view = &allocs_view, .run = run_view },
	{ "leaks", "", "the stacks whose blocks were never freed", .view = &leaks_view,
	  .run = run_view },
	{ "heap", "", "allocations and leaks of each stack", .view = &heap_view, .run = run_view },
	{ "heapstat", "", "the peak, and the sizes and lifetimes of blocks", .view = &heapstat_view,
	  .run = run_view },
	{ "heappeak", "[ID]", "who held the heap at its peak", ARGUMENT_EXPERIMENT,
	  .view = &heappeak_view, .run = run_view },
	{ "heapshort", "", "the stacks whose blocks were soon freed", .view = &heapshort_view,
	  .run = run_view },
	{ "heapsize", "[ID]", "the size of the heap over time", ARGUMENT_EXPERIMENT,
	  .view = &heapsize_view, .run = run_view },
	{ "heapmap", "[peak|end|SEC]", "the heap by address, at that moment",
	  ARGUMENT_OPTIONAL_WORD, .run = run_map },
	{ "heaperrors", "", "double frees, bad frees and failed allocations",
	  .view = &heaperrors_view, .run = run_view },
	{ "heapruntime", "", "the blocks that the C and C++ libraries keep",
	  .view = &heapruntime_view, .run = run_view },
	{ "heapunknown", "", "the blocks that were live at a gap in the events",
	  .view = &heapunknown_view, .run = run_view },
	{ "mmaps", "", "the stacks that mapped memory", .view = &mmaps_view, .run = run_view },
	{ "whoalloc", "ADDRESS", "who allocated and freed the block at an address", ARGUMENT_WORD,
	  .run = run_whoalloc },
	{ "datasize", "", "traced events of any kind by their size", .view = &datasize_view,
	  .run = command_run_view },
	{ "duration", "", "traced events of any kind by their duration", .view = &duration_view,
	  .run = command_run_view },
};

const struct command_topic heap_topic = COMMAND_TOPIC("Heap, sizes and durations", commands);
