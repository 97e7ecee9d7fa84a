#include "config.h"

#include "viewer/views/heap.h"

#include <inttypes.h>

#include "viewer/views/heap_quality.h"

bool heap_has_data(const struct session *session)
{
	vector_for_each (experiment, &session->experiments)
		if (heap_kind_of(*experiment))
			return true;
	return false;
}

struct error *heap_load(struct model *model)
{
	const size_t count = model->session->experiments.count;
	struct error *err = NULL;

	if (model->heaps)
		return NULL;
	model->heaps = xcalloc(count, sizeof(*model->heaps));
	for (size_t i = 0; !err && i < count; i++)
		err = heap_summarize(model->session, i, &model->heaps[i]);
	if (err)
		model_forget_heaps(model);
	return err;
}

struct error *heap_load_process(struct model *model, const struct view_request *request,
				struct table *table, size_t *ret)
{
	struct error *err = heap_load(model);
	size_t traced = 0;

	if (err)
		return err;
	*ret = 0;
	for (size_t i = 0; i < model->session->experiments.count; i++) {
		if (!model->heaps[i].has_events || !view_wants_experiment(request, i))
			continue;
		if (!traced++ || model->heaps[i].peak.bytes > model->heaps[*ret].peak.bytes)
			*ret = i;
	}
	if (!traced)
		return error_new("the experiment has no heap tracing data");
	if (traced > 1)
		vector_push(&table->notes,
			    table_text(table,
				       "This is experiment %zu (process %" PRIu64
				       "), whose peak is the highest of %zu.",
				       *ret + 1, model->session->experiments.items[*ret]->run.pid,
				       traced));
	return NULL;
}

struct error *heap_add_overview(struct model *model, struct table *table)
{
	if (!heap_has_data(model->session))
		return NULL;
	struct error *err = heap_load(model);
	uint64_t peak = 0;

	for (size_t i = 0; !err && i < model->session->experiments.count; i++)
		peak = MAX(peak, model->heaps[i].peak.bytes);
	table_add_section(table, "Heap:");
	table_add_field(table, "Peak", cell_of_unit(UNIT_BYTES, peak));
	table_add_field(table, "Reports",
			cell_of_text("leaks, allocs, heappeak, heapshort, heaperrors"));
	return err;
}

static void add_amount(struct heap_amount *sum, struct heap_amount more)
{
	sum->count += more.count;
	sum->bytes += more.bytes;
}

static void note_amount(struct table *table, const char *what, struct heap_amount amount,
			const char *command)
{
	if (amount.count)
		vector_push(&table->notes,
			    table_text(table, "%s: %" PRIu64 " (%" PRIu64 " bytes); see '%s'.",
				       what, amount.count, amount.bytes, command));
}

static void note_endings(const struct model *model, struct table *table)
{
	const struct session *session = model->session;
	const char *reason = NULL;
	size_t count = 0, first = 0;

	for (size_t i = session->experiments.count; i-- > 0;) {
		const char *doubt = heap_why_unfinished(session->experiments.items[i]);

		if (!doubt || !model->heaps[i].leaked.total.count)
			continue;
		reason = doubt;
		first = i;
		count++;
	}
	if (!count)
		return;
	const char *others = count > 1 ? table_text(table, " and %zu more", count - 1) : "";
	const char *where = session->experiments.count > 1
				    ? table_text(table, " in experiment %zu%s", first + 1, others)
				    : "";
	vector_push(&table->notes,
		    table_text(table, "The leaks%s are only blocks that were still live: %s.",
			       where, reason));
}

static bool has_doubtful_results(const struct model *model, size_t index, bool shows_leaks)
{
	if (!experiment_setting(model->session->experiments.items[index], HEAP_LATE_SETTING))
		return false;
	vector_for_each (error, &model->heaps[index].errors)
		if (error->type == HEAP_DOUBLE_FREE)
			return true;
	return shows_leaks && model->heaps[index].leaked.total.count;
}

static void note_late_start(const struct model *model, bool shows_leaks, struct table *table)
{
	for (size_t i = 0; i < model->session->experiments.count; i++) {
		if (!has_doubtful_results(model, i, shows_leaks))
			continue;
		vector_push(&table->notes,
			    "Tracing began late. Calls through a pointer to malloc or free that "
			    "was on the heap or a stack by then are unseen, and can make false "
			    "leaks and double frees.");
		return;
	}
}

void heap_add_notes(const struct model *model, bool shows_leaks, struct table *table)
{
	struct heap_amount live[HEAP_CLASS_COUNT] = { 0 }, unknown = { 0 };
	uint64_t errors = 0, gaps = 0;

	for (size_t i = 0; i < model->session->experiments.count; i++) {
		gaps += model->heaps[i].gaps;
		vector_for_each (error, &model->heaps[i].errors)
			errors += error->count;
		vector_for_each (site, &model->heaps[i].sites) {
			add_amount(&live[site->class], site->live);
			add_amount(&unknown, site->unknown);
		}
	}
	if (gaps)
		vector_push(&table->notes,
			    table_text(table,
				       "The heap events have %" PRIu64 " gap%s (events were lost, "
				       "tracing was off, or exec was called). The heap's size "
				       "starts from 0 after each.",
				       gaps, gaps == 1 ? "" : "s"));
	note_late_start(model, shows_leaks, table);
	if (!shows_leaks)
		return;
	note_endings(model, table);
	note_amount(table, "Blocks that were live at a gap, and may have leaked", unknown,
		    "heapunknown");
	note_amount(table, "Blocks that the runtime libraries keep, which are no leaks",
		    live[HEAP_OF_RUNTIME], "heapruntime");
	note_amount(table, "Mappings left, which are not counted", live[HEAP_OF_MAPPINGS], "mmaps");
	if (errors)
		vector_push(
			&table->notes,
			table_text(table, "Heap errors: %" PRIu64 "; see 'heaperrors'.", errors));
}

const char *heap_bar(struct table *table, uint64_t part, uint64_t whole, unsigned width)
{
	static const char full[] = "################################################";
	const unsigned __int128 scaled = (unsigned __int128)MIN(part, whole) * width;
	const int filled = whole ? (int)((scaled + whole - 1) / whole) : 0;

	return table_text(table, "%.*s", filled, full);
}
