#include "config.h"

#include "viewer/views/stalls.h"

#include <inttypes.h>

#include "collector/base/file.h"
#include "viewer/reader/progress.h"

typedef void function_visitor(void *context, const struct timed_function *function);

static bool is_wanted(const place_list *places, const struct function *function, uint64_t first,
		      uint64_t end)
{
	vector_for_each (place, places)
		if (place_has_function(place, function) &&
		    (!place->has_range || (first <= place->last && end > place->first)))
			return true;
	return !places->count;
}

/* Each function that has samples. One whose code cannot be read comes without instructions. */
static struct error *visit_functions(struct study *study, const place_list *places,
				     function_visitor *visit, void *context)
{
	const struct join *join = &study->join;

	for (function_id id = 0; id < join->functions.count; id++) {
		const struct function *named = symbols_function(join->session->symbols, id);
		AUTO_DEINIT(timed_function_deinit)
		struct timed_function function = { join, .id = id };

		if (join->functions.items[id].spent.samples == 0 ||
		    !is_wanted(places, named, named->address, named->address + named->size))
			continue;
		if (!progress_step("Finding stalls", id, join->functions.count))
			break;
		if (join->functions.items[id].instructions)
			error_destroy(timed_function_init(&function, study, id));
		visit(context, &function);
	}
	progress_clear();
	return progress_is_cancelled() ? error_new("cancelled") : NULL;
}

static struct error *open_summed(struct model *model, bool has_blame, study_list *studies,
				 struct table *table)
{
	struct error *err = studies_open(model, false, studies);

	table_deinit(table);
	if (err)
		return err;
	studies_add_notes(studies, has_blame, table);
	if (studies_are_compared(model))
		vector_push(&table->notes,
			    "This report sums the experiments; it does not compare them.");
	return NULL;
}

struct placed {
	uint64_t address;
	const char *text;
	const struct row_frame *frame;
};

struct stall {
	function_id function;
	struct timed_instruction timed;
	uint64_t executions;
	struct placed victim, culprit;
};

struct ranking_of_stalls {
	const struct stall_request *request;
	struct table *table;
	VECTOR(struct stall) stalls;
};

static struct placed placed_at(const struct timed_function *function, uint32_t index,
			       struct table *table)
{
	return (struct placed){ timed_address(function, index), timed_text(function, index, table),
				timed_frame(function, index, table) };
}

static void gather_stalls(void *context, const struct timed_function *function)
{
	struct ranking_of_stalls *found = context;
	const struct stall_request *request = found->request;

	for (uint32_t i = 0; i < function->graph.instructions.count; i++) {
		const struct timed_instruction *timed = &function->instructions[i];
		const uint64_t address = timed_address(function, i);

		if (timed->stall > 0 && (!request->cause || request->cause == timed->cause) &&
		    is_wanted(&request->places,
			      symbols_function(function->join->session->symbols, function->id),
			      address, address + 1))
			vector_push(&found->stalls,
				    (struct stall){
					    function->id, *timed,
					    function->graph.instructions.items[i].count,
					    placed_at(function, i, found->table),
					    placed_at(function, timed->culprit, found->table) });
	}
}

static int compare_stalls(const void *left, const void *right)
{
	const struct stall *a = left, *b = right;

	return COMPARE(b->timed.stall, a->timed.stall)
		       ?: COMPARE(a->victim.address, b->victim.address);
}

static void add_top_columns(enum stall_layout layout, struct table *table)
{
	static const char *const fields[][2] = {
		{ "evidence", "Evidence" },
		{ "object", "Load Object" },
		{ "address", "Address" },
		{ "instruction", "Instruction" },
		{ "file", "File" },
		{ "line", "Line" },
		{ "culprit_address", "Culprit's Address" },
		{ "culprit_instruction", "Culprit" },
		{ "culprit_file", "Culprit's File" },
		{ "culprit_line", "Culprit's Line" },
	};

	if (layout != LAYOUT_NARROW)
		stall_column(table, "stall", "Stall", "cycles");
	stall_column(table, "stall_percent", layout == LAYOUT_NARROW ? "Stall" : NULL, "%");
	table->columns.items[0].is_sort_key = true;
	if (layout != LAYOUT_NARROW) {
		stall_column(table, "cumulative_percent", "Cum.", "%");
		stall_column(table, "samples", "Samples", "#");
		stall_column(table, "executions", "Executions", "#");
	}
	stall_column(table, "stall_each", "Each", "cycles");
	stall_column(table, "cause", "Likely Cause", "");
	for (size_t i = 0; layout == LAYOUT_FIELDS && i < ARRAY_SIZE(fields); i++)
		stall_column(table, fields[i][0], fields[i][1], "");
}

static struct cell *fill_place(const struct placed *place, struct cell *cells, struct table *table)
{
	cells[0] = cell_of_address(place->address, table);
	cells[1] = cell_of_text(place->text);
	if (place->frame->file) {
		cells[2] = cell_of_text(table_text(table, "%s", place->frame->file));
		cells[3] = cell_of_unit(UNIT_NUMBER, place->frame->line);
	}
	return cells + 4;
}

static const char *line_of(const struct placed *place, struct table *table)
{
	return place->frame->file ? table_text(table, " %s:%" PRIu32, path_base(place->frame->file),
					       place->frame->line)
				  : "";
}

/* Without the padding of a listing. */
static const char *describe(const struct placed *place, struct table *table)
{
	const int length = (int)strcspn(place->text, " ");
	const char *rest = place->text + length + strspn(place->text + length, " ");

	return table_text(table, "%" PRIx64 ": %.*s%s%s", place->address, length, place->text,
			  *rest ? " " : "", rest);
}

static struct row top_row(const struct model *model, const struct stall *stall,
			  enum stall_layout layout, struct table *table)
{
	const char *label = study_label(model, stall->function);
	const char *culprit = table_text(table, "%s%s", describe(&stall->culprit, table),
					 line_of(&stall->culprit, table));
	const bool is_other = stall->culprit.address != stall->victim.address;
	struct row_frame *frame = NEW(struct row_frame);

	*frame = *stall->victim.frame;
	frame->name = stall->timed.cause == STALL_UNEXPLAINED ? NULL : culprit;
	vector_push(&table->strings, (char *)frame);
	return (struct row){
		.name = layout == LAYOUT_FIELDS
				? label
				: table_text(table, "%s%s  %s%s%s", label,
					     line_of(&stall->victim, table),
					     describe(&stall->victim, table),
					     is_other && layout == LAYOUT_TEXT ? "  <- " : "",
					     is_other && layout == LAYOUT_TEXT ? culprit : ""),
		.function = stall->function,
		.frame = frame,
	};
}

static void add_top_row(const struct model *model, const struct stall *stall, double so_far,
			double total, enum stall_layout layout, struct table *table)
{
	const struct timed_instruction *timed = &stall->timed;
	struct cell *cells = table_add_row(table, top_row(model, stall, layout, table));

	if (layout != LAYOUT_NARROW)
		*cells++ = cell_of_cycles(timed->stall);
	*cells++ = cell_of_share(timed->stall, total);
	if (layout != LAYOUT_NARROW) {
		*cells++ = cell_of_share(so_far, total);
		*cells++ = cell_of_cycles(timed->spent.samples);
		*cells++ = cell_of_unit(UNIT_NUMBER, stall->executions);
	}
	*cells++ = cell_of_each(timed->stall, stall->executions);
	*cells++ = cell_of_text(layout == LAYOUT_FIELDS ? cause_name(timed->cause)
							: timed_cause(timed, table));
	if (layout != LAYOUT_FIELDS)
		return;
	if (timed->cause != STALL_UNEXPLAINED)
		cells[0] = cell_of_text(timed->is_simulated ? "simulated" : "static");
	cells[1] = cell_of_text(table_text(
		table, "%s",
		symbols_function(model->session->symbols, stall->function)->object_path));
	cells = fill_place(&stall->victim, cells + 2, table);
	if (timed->cause != STALL_UNEXPLAINED)
		fill_place(&stall->culprit, cells, table);
}

struct error *stall_top(struct model *model, const struct stall_request *request,
			struct table *table)
{
	AUTO_DEINIT(studies_deinit) study_list studies = { 0 };
	struct ranking_of_stalls found = { request, .table = table };
	struct error *err =
		open_summed(model, true, &studies, table)
			?: visit_functions(studies.items, &request->places, gather_stalls, &found);
	double so_far = 0;

	vector_sort(&found.stalls, compare_stalls);
	const size_t shown = view_limit(&(struct view_request){ .limit = request->limit },
					found.stalls.count, table);
	found.stalls.count = MIN(found.stalls.count, shown);
	table->title = "Instructions sorted by cycles above their ideal";
	add_top_columns(request->layout, table);
	for (size_t i = 0; !err && i < found.stalls.count; i++) {
		so_far += found.stalls.items[i].timed.stall;
		add_top_row(model, &found.stalls.items[i], so_far, studies.items->join.total.cycles,
			    request->layout, table);
	}
	if (!found.stalls.count)
		vector_push(&table->notes, "No instruction is slower than its ideal by more than "
					   "noise: a longer run or -p hi gives more samples.");
	else if (request->layout == LAYOUT_TEXT)
		vector_push(&table->notes,
			    "<- leads to the culprit, where that is another instruction.");
	vector_deinit(&found.stalls);
	return err;
}

static void add_split(void *context, const struct timed_function *function)
{
	const struct split own = timed_function_split(function);
	struct split *sum = context;

	for (size_t cause = 0; cause < STALL_CAUSE_COUNT; cause++) {
		sum->cycles[cause] += own.cycles[cause];
		sum->ideal[cause] += own.ideal[cause];
	}
}

static double sum_of(const double cycles[STALL_CAUSE_COUNT])
{
	double sum = 0;

	for (size_t cause = 0; cause < STALL_CAUSE_COUNT; cause++)
		sum += cycles[cause];
	return sum;
}

static void add_cause_row(struct table *table, const char *name, const char *title, double cycles,
			  double ideal, double total)
{
	const bool has_field = table->columns.count > 3;
	struct cell *cells = table_add_row(
		table,
		(struct row){ .name = has_field || !table->rows.count
					      ? title
					      : table_text(table, "%-11s  %s", name, title) });

	cells[0] = cell_of_cycles(cycles);
	cells[1] = cell_of_share(cycles, total);
	cells[2] = cell_of_share(ideal, total);
	if (has_field)
		cells[3] = cell_of_text(name);
}

struct error *stall_split(struct model *model, const struct stall_request *request,
			  struct table *table)
{
	AUTO_DEINIT(studies_deinit) study_list studies = { 0 };
	struct split split = { 0 };
	struct error *err =
		open_summed(model, true, &studies, table)
			?: visit_functions(studies.items, &request->places, add_split, &split);

	if (err)
		return err;
	const struct join *join = &studies.items->join;
	split.cycles[STALL_SYSTEM] = request->places.count ? 0 : join->system.cycles;
	const double total = sum_of(split.cycles);
	table->title = request->places.count ? "Cycles by cause, in the chosen functions"
					     : "Cycles by cause";
	stall_column(table, "cycles", "Time", "cycles");
	stall_column(table, "percent", NULL, "%");
	stall_column(table, "ideal_percent", "Ideal", "%");
	if (request->layout == LAYOUT_FIELDS)
		stall_column(table, "cause", "Cause", "");
	add_cause_row(table, "all", "<Total>", total, sum_of(split.ideal), total);
	for (enum stall_cause cause = 0; cause < STALL_CAUSE_COUNT; cause++) {
		const bool is_inferred = (cause == STALL_DCACHE && !join->has_cache_misses) ||
					 (cause == STALL_BRANCH && !join->has_branch_misses);

		add_cause_row(
			table,
			table_text(table, "%s%s", cause_name(cause),
				   is_inferred && request->layout != LAYOUT_FIELDS ? "?" : ""),
			cause_title(cause), split.cycles[cause], split.ideal[cause], total);
	}
	if (split.cycles[STALL_NOISE] > total / 5)
		vector_push(
			&table->notes,
			"A longer run or -p hi gives more samples, and so leaves less as noise.");
	return NULL;
}

struct share {
	function_id function;
	double cycles, all;
};

struct shares {
	enum stall_cause cause;
	VECTOR(struct share) list;
};

static void gather_share(void *context, const struct timed_function *function)
{
	const struct split split = timed_function_split(function);
	struct shares *shares = context;

	if (split.cycles[shares->cause] >= 1)
		vector_push(&shares->list,
			    (struct share){ function->id, split.cycles[shares->cause],
					    sum_of(split.cycles) });
}

static int compare_shares(const void *left, const void *right)
{
	const struct share *a = left, *b = right;

	return COMPARE(b->cycles, a->cycles) ?: COMPARE(a->function, b->function);
}

struct error *stall_functions(struct model *model, const struct stall_request *request,
			      struct table *table)
{
	AUTO_DEINIT(studies_deinit) study_list studies = { 0 };
	struct shares shares = { .cause = request->cause };
	struct error *err =
		open_summed(model, true, &studies, table)
			?: visit_functions(studies.items, &request->places, gather_share, &shares);

	vector_sort(&shares.list, compare_shares);
	shares.list.count = view_limit(&(struct view_request){ .limit = request->limit },
				       err ? 0 : shares.list.count, table);
	table->title = table_text(table, "Functions sorted by cycles of one cause: %s",
				  cause_title(request->cause));
	stall_column(table, "cycles", "This Cause", "cycles");
	stall_column(table, "percent", NULL, "%");
	stall_column(table, "own_percent", "Of Its Own", "%");
	table->columns.items[0].is_sort_key = true;
	vector_for_each (share, &shares.list) {
		struct cell *cells = table_add_row(
			table, (struct row){ .name = study_label(model, share->function),
					     .function = share->function });

		cells[0] = cell_of_cycles(share->cycles);
		cells[1] = cell_of_share(share->cycles, studies.items->join.total.cycles);
		cells[2] = cell_of_share(share->cycles, share->all);
	}
	vector_deinit(&shares.list);
	return err;
}
