#include "config.h"

#include "viewer/views/code_rows.h"

#define ALL_LANES ((1 << MAX_JUMP_LANES) - 1)

void code_rows_deinit(struct code_rows *code)
{
	table_deinit(&code->table);
	listing_parts_deinit(&code->parts);
	vector_deinit(&code->rows);
	*code = (struct code_rows){ 0 };
}

/* Rows between instructions have the address of the next, so the whole is in order. */
size_t code_rows_find(const struct code_rows *code, uint64_t address)
{
	const size_t next =
		BISECT(i, 0, code->rows.count, code->rows.items[i].entry.address <= address);

	const struct entry *entry = next ? &code->rows.items[next - 1].entry : NULL;
	return entry && address - entry->address < entry->size ? next - 1 : SIZE_MAX;
}

static void choose_rows(struct code_rows *code, enum listing_kind kind)
{
	const entry_list *entries = &code->parts.entries;
	uint64_t address = 0;

	for (size_t i = 0; i < entries->count; i++) {
		const struct entry *entry = &entries->items[i];

		if (entry->kind == ENTRY_BRANCH_TARGET ||
		    (kind == LISTING_DISASSEMBLY && entry->changes_file))
			continue;
		vector_push(&code->rows, (struct code_row){ *entry, i, .jump = SIZE_MAX });
		code->hottest = MAX(code->hottest, entry->inclusive_share);
	}
	for (size_t i = code->rows.count; i--;)
		code->rows.items[i].entry.address = address =
			code->rows.items[i].entry.address ?: address;
}

struct span {
	size_t from, top, bottom;
};

static int by_length(const void *left, const void *right)
{
	const struct span *a = left, *b = right;

	return COMPARE(a->bottom - a->top, b->bottom - b->top) ?: COMPARE(a->from, b->from);
}

static void take_lane(struct code_rows *code, const struct span *span)
{
	struct code_row *rows = code->rows.items;
	unsigned taken = 0;

	for (size_t i = span->top; i <= span->bottom && taken != ALL_LANES; i++)
		taken |= rows[i].lanes.passing | rows[i].lanes.tops | rows[i].lanes.bottoms;
	if (taken == ALL_LANES)
		return;

	const int lane = __builtin_ctz(~taken);
	const uint8_t bit = rows[span->from].own_lane = 1 << lane;
	code->lane_count = MAX(code->lane_count, lane + 1);
	rows[span->top].lanes.tops |= bit;
	rows[span->bottom].lanes.bottoms |= bit;
	for (size_t i = span->top + 1; i < span->bottom; i++)
		rows[i].lanes.passing |= bit;
}

/* Short jumps get the inner lanes, so that loops nest. */
static void route_jumps(struct code_rows *code)
{
	VECTOR(struct span) spans = { 0 };

	for (size_t i = 0; i < code->rows.count; i++) {
		struct code_row *row = &code->rows.items[i];

		if (!row->entry.target || row->entry.is_call)
			continue;
		row->jump = code_rows_find(code, row->entry.target);
		if (row->jump == SIZE_MAX || row->jump == i)
			continue;
		code->rows.items[row->jump].is_jumped_to = true;
		vector_push(&spans, (struct span){ i, MIN(i, row->jump), MAX(i, row->jump) });
	}
	vector_sort(&spans, by_length);
	vector_for_each (span, &spans)
		take_lane(code, span);
	vector_deinit(&spans);
}

/* By location: its row plus one, or 0. Rows of source learn their function. */
static size_t *place_locations(struct code_rows *code, const struct session *session,
			       enum listing_kind kind)
{
	const struct symbols *symbols = session->symbols;
	size_t *places = xcalloc(symbols_location_count(symbols), sizeof(*places));
	AUTO_DEINIT(map_deinit) struct map lines = { 0 };

	for (size_t i = 0; kind == LISTING_SOURCE && i < code->rows.count; i++)
		if (code->rows.items[i].entry.kind == ENTRY_SOURCE)
			map_insert(&lines, code->rows.items[i].entry.source.line)->value = i + 1;
	for (location_id id = 1; id < symbols_location_count(symbols); id++) {
		const struct location *location = symbols_location(symbols, id);
		const struct map_entry *line = map_find(&lines, location->source.line);
		const struct function *function = symbols_function(symbols, location->function);

		if (function->module != code->target.module ||
		    (function->is_inlined && session->folds_inlines))
			continue;
		if (kind == LISTING_DISASSEMBLY) {
			places[id] = code_rows_find(code, location->address) + 1;
		} else if (line && same_file(location->source.file, code->target.file)) {
			places[id] = line->value;
			code->rows.items[line->value - 1].function = location->function;
		}
	}
	return places;
}

/* A line without events is of the function above it, unless another begins in between. */
static void spread_functions(struct code_rows *code)
{
	function_id function = TOTAL_FUNCTION;

	vector_for_each (row, &code->rows) {
		if (row->function || row->entry.kind == ENTRY_INDEX)
			function = row->function;
		row->function = function;
	}
}

static void find_callees(struct code_rows *code, struct profile *profile, size_t metric,
			 enum listing_kind kind)
{
	const struct symbols *symbols = profile->session->symbols;
	const struct node *nodes = profile->nodes.items;
	const uint64_t *values = profile_inclusive(profile, metric);
	AUTO_FREE size_t *places = place_locations(code, profile->session, kind);
	AUTO_FREE uint64_t *highest = xcalloc(code->rows.count + 1, sizeof(*highest));
	AUTO_DEINIT(map_deinit) struct map sums = { 0 };

	for (node_id id = ROOT_NODE + 1; id < profile->nodes.count; id++) {
		const size_t place = places[nodes[nodes[id].parent].location];

		if (!place || !values[id])
			continue;

		const struct function *callee = symbols_function(symbols, nodes[id].function);
		struct code_row *row = &code->rows.items[place - 1];
		if (!callee->module ||
		    (kind == LISTING_DISASSEMBLY && (callee->is_inlined || !row->entry.is_call)))
			continue;
		const uint64_t sum =
			map_insert(&sums, (uint64_t)place << 32 | nodes[id].function)->value +=
			values[id];
		if (sum > highest[place]) {
			highest[place] = sum;
			row->callee = nodes[id].function;
		}
	}
}

struct error *code_rows_build(struct model *model, struct listing_request request,
			      struct code_rows *code)
{
	const struct measure *sort = model_sort_measure(model);

	code_rows_deinit(code);
	code->target = request.target;
	request.parts = &code->parts;
	request.marks_one_metric = true;
	struct error *err = listings_build(model, model->located, &request, &code->table);
	if (err)
		return err;
	choose_rows(code, request.kind);
	route_jumps(code);
	if (sort)
		find_callees(code,
			     request.comparison ? vector_last(&request.comparison->sides).profile
						: model->located,
			     sort->metric, request.kind);
	spread_functions(code);
	return NULL;
}
