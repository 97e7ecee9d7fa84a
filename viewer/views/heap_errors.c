/* The reports about single blocks: errors, and the block at an address. */
#include "config.h"

#include <inttypes.h>

#include "viewer/reader/progress.h"
#include "viewer/views/heap.h"

enum event_column {
	COLUMN_ADDRESS,
	COLUMN_SIZE,
	COLUMN_TIME,
	COLUMN_THREAD,
	COLUMN_PROCESS,
	COLUMN_INSTANCES,
};

struct lister {
	const struct session *session;
	struct placer *placer;
	struct table *table;
	size_t index; /* of the experiment at hand */
};

static struct lister lister_start(const struct session *session, struct table *table)
{
	stack_rows_add_column(table, "address", "Address", UNIT_NUMBER);
	stack_rows_add_column(table, "bytes", "Bytes", UNIT_BYTES);
	stack_rows_add_column(table, "time", "Time", UNIT_NANOSECONDS);
	stack_rows_add_column(table, "thread", "Thread", UNIT_NUMBER);
	stack_rows_add_column(table, "pid", "Process", UNIT_NUMBER);
	return (struct lister){ session, placer_create(session), table, 0 };
}

static void lister_deinit(struct lister *lister)
{
	placer_destroy(lister->placer);
}

static node_id node_of(const struct lister *lister, uint32_t stack)
{
	return stack == EMPTY_STACK ? ROOT_NODE : placer_node(lister->placer, lister->index, stack);
}

static void fill_act(const struct lister *lister, struct heap_act act, struct cell *cells)
{
	const struct experiment *experiment = lister->session->experiments.items[lister->index];

	cells[COLUMN_TIME] = cell_of_unit(UNIT_NANOSECONDS, heap_elapsed(experiment, act.time));
	if (act.thread != NO_THREAD)
		cells[COLUMN_THREAD] = cell_of_unit(UNIT_NUMBER, act.thread);
}

static void fill_block(const struct lister *lister, uint64_t address, uint64_t size,
		       struct cell *cells)
{
	if (address)
		cells[COLUMN_ADDRESS] =
			cell_of_text(table_text(lister->table, "0x%" PRIx64, address));
	cells[COLUMN_SIZE] = cell_of_unit(UNIT_BYTES, size);
	if (lister->session->experiments.count > 1)
		cells[COLUMN_PROCESS] = cell_of_unit(
			UNIT_NUMBER, lister->session->experiments.items[lister->index]->run.pid);
}

static void add_stack(const struct lister *lister, uint32_t stack, const char *caption)
{
	if (stack == EMPTY_STACK)
		caption = table_text(lister->table, "%s a stack that was not recorded", caption);
	stack_rows_add_stack(lister->table, lister->placer, node_of(lister, stack), caption);
}

static const char *name_error(struct table *table, const struct heap_error *error)
{
	if (error->type != HEAP_BAD_FREE)
		return error->type == HEAP_FAILED ? "failed allocation" : "double free";
	if (!error->block)
		return "free of a pointer that was never allocated";
	if (!error->block_address)
		return "free of a pointer inside a block";
	return table_text(table, "free of a pointer %" PRIu64 " bytes inside a block",
			  error->address - error->block_address);
}

static void add_error(const struct lister *lister, const struct heap_error *error, size_t number)
{
	struct table *table = lister->table;
	const char *name = table_text(table, "Error #%zu: %s", number, name_error(table, error));
	struct cell *cells =
		stack_rows_add_entry(table, lister->placer, node_of(lister, error->stack), name);

	fill_block(lister, error->address, error->size, cells);
	fill_act(lister, (struct heap_act){ error->time, error->thread, error->stack }, cells);
	cells[COLUMN_INSTANCES] = cell_of_unit(UNIT_NUMBER, error->count);
	if (error->type == HEAP_BAD_FREE && !error->block)
		cells[COLUMN_SIZE].type = CELL_BLANK;
	if (error->type == HEAP_DOUBLE_FREE || error->freed_by != EMPTY_STACK)
		add_stack(lister, error->freed_by, "Already freed by");
	if (error->type == HEAP_DOUBLE_FREE || error->allocated_by != EMPTY_STACK)
		add_stack(lister, error->allocated_by, "Allocated by");
}

static struct error *read_errors(struct model *model, const struct view_request *request,
				 struct table *table)
{
	const size_t experiments = model->session->experiments.count;
	uint64_t counts[HEAP_FAILED + 1] = { 0 };
	size_t distinct = 0, listed = 0;
	struct error *err = heap_load(model);

	if (err)
		return err;
	AUTO_DEINIT(lister_deinit) struct lister lister = lister_start(model->session, table);
	stack_rows_add_column(table, "instances", "Instances", UNIT_NUMBER);
	for (size_t i = 0; i < experiments; i++)
		distinct += model->heaps[i].errors.count;
	const size_t shown = view_limit(request, distinct, table);
	for (; lister.index < experiments; lister.index++) {
		vector_for_each (error, &model->heaps[lister.index].errors) {
			counts[error->type] += error->count;
			if (listed < shown && progress_step("Listing errors", listed, shown))
				add_error(&lister, error, ++listed);
		}
	}
	table->title =
		table_text(table,
			   "Summary Results: Double Frees = %" PRIu64 ", Bad Frees = %" PRIu64
			   ", Failed Allocations = %" PRIu64,
			   counts[HEAP_DOUBLE_FREE], counts[HEAP_BAD_FREE], counts[HEAP_FAILED]);
	heap_add_notes(model, false, table);
	return NULL;
}

const struct view_ops heaperrors_view = { .read = read_errors };

static void add_act(const struct lister *lister, struct heap_act act, const char *caption)
{
	const size_t first = lister->table->cells.count;

	add_stack(lister, act.stack, caption);
	fill_act(lister, act, &lister->table->cells.items[first]);
}

static void add_holder(const struct lister *lister, const struct heap_holder *holder,
		       uint64_t address)
{
	struct table *table = lister->table;
	const char *noun = holder->is_mapping ? "mapping" : "block";
	const char *what = holder->fate == FATE_UNKNOWN
				   ? table_text(table, "%s of unknown fate", noun)
			   : holder->fate == FATE_LIVE ? table_text(table, "live %s", noun)
			   : holder->is_mapping	       ? "mapping that no longer has it"
						       : "freed block";
	const uint64_t offset = address - holder->address;
	const char *where = !offset ? "at the start of"
				    : table_text(table, "%" PRIu64 " byte%s inside", offset,
						 offset == 1 ? "" : "s");
	const char *name = table_text(table, "0x%" PRIx64 " is %s a %s", address, where, what);

	fill_block(lister, holder->address, holder->size,
		   stack_rows_add_entry(table, lister->placer, ROOT_NODE, name));
	add_act(lister, holder->allocated, holder->is_mapping ? "Mapped by" : "Allocated by");
	if (holder->fate == FATE_FREED)
		add_act(lister, holder->freed, holder->is_mapping ? "Unmapped by" : "Freed by");
	if (holder->fate == FATE_UNKNOWN)
		stack_rows_add_stack(table, lister->placer, ROOT_NODE,
				     "It was live at a gap in the events, and may be gone.");
}

struct error *heap_holder_build(struct model *model, uint64_t address, struct table *table)
{
	const struct session *session = model->session;
	AUTO_DEINIT(lister_deinit) struct lister lister = lister_start(session, table);

	for (; lister.index < session->experiments.count; lister.index++) {
		struct heap_holder holder;
		struct error *err = heap_find_holder(session->experiments.items[lister.index],
						     address, &holder);

		if (err)
			return err;
		if (holder.fate != FATE_NONE)
			add_holder(&lister, &holder, address);
	}
	if (!table->rows.count)
		table->title = table_text(
			table, "0x%" PRIx64 " is in no block that was allocated while tracing",
			address);
	return NULL;
}
