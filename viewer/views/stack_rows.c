#include "config.h"

#include "viewer/views/stack_rows.h"

#include <inttypes.h>

#include "collector/base/file.h"
#include "collector/base/text.h"
#include "viewer/reader/progress.h"

void stack_rows_add_column(struct table *table, const char *key, const char *heading,
			   enum unit unit)
{
	const char *symbol = unit == UNIT_NANOSECONDS ? "sec." : unit == UNIT_BYTES ? "bytes" : "";

	table->style = TABLE_STACKS;
	vector_push(&table->columns, (struct column){ key, heading, symbol, false });
}

static struct cell cell_of_column(const struct column *column, uint64_t value)
{
	return cell_of_unit(text_equal(column->unit, "sec.")	? UNIT_NANOSECONDS
			    : text_equal(column->unit, "bytes") ? UNIT_BYTES
								: UNIT_NUMBER,
			    value);
}

static const char *name_frame(struct table *table, const struct row_frame *frame)
{
	const char *mark = frame->is_inlined ? " (inlined)" : "";

	if (frame->file && frame->line)
		return table_text(table, "%s, line %" PRIu32 " in \"%s\"%s", frame->function,
				  frame->line, path_base(frame->file), mark);
	if (!frame->object)
		return table_text(table, "%s%s", frame->function, mark);
	if (!frame->offset)
		return table_text(table, "%s, in %s%s", frame->function, path_base(frame->object),
				  mark);
	return table_text(table, "%s + 0x%08" PRIX64 ", in %s", frame->function, frame->offset,
			  path_base(frame->object));
}

/* A frame is described once, however many stacks have it. */
static const struct row_frame *frame_of(struct table *table, const struct profile *profile,
					const struct node *node)
{
	const struct symbols *symbols = profile->session->symbols;
	const struct function *function = symbols_function(symbols, node->function);
	const struct location *location = symbols_location(symbols, node->location);
	struct map_entry *known =
		map_insert(&table->frames, (uint64_t)node->function << 32 | node->location);

	if (known->pointer)
		return known->pointer;
	AUTO_FREE char *name = naming_name(&profile->session->naming, function);
	struct row_frame *frame = known->pointer = NEW(struct row_frame);

	frame->function = table_text(table, "%s", name);
	frame->is_inlined = function->is_inlined;
	frame->line = location->source.line;
	if (location->source.file)
		frame->file = table_text(table, "%s", location->source.file);
	if (function->module && !text_equal(function->object_path, GENERATED_PATH))
		frame->object = table_text(table, "%s", function->object_path);
	if (frame->object && !function->is_inlined && location->address > function->address)
		frame->offset = location->address - function->address;
	frame->name = name_frame(table, frame);
	return frame;
}

const char *stack_frame_name(struct table *table, const struct placer *placer, node_id node)
{
	const struct profile *profile = placer_profile(placer);

	return frame_of(table, profile, &profile->nodes.items[node])->name;
}

static void add_row_at(struct table *table, const struct profile *profile, node_id id,
		       struct row row)
{
	const struct node *node = &profile->nodes.items[id];

	row.function = node->function;
	row.location = node->location;
	row.frame = id == ROOT_NODE ? NULL : frame_of(table, profile, node);
	if (row.role == ROW_FRAME && row.frame)
		row.name = row.frame->name;
	table_add_row(table, row);
}

/* The caller, but for that of `main`: the C library's start would be the same three rows each time.
 */
static node_id next_shown(const struct profile *profile, node_id id)
{
	const struct symbols *symbols = profile->session->symbols;
	const struct node *node = &profile->nodes.items[id];
	const struct function *caller =
		symbols_function(symbols, profile->nodes.items[node->parent].function);

	if (text_equal(symbols_function(symbols, node->function)->name, "main") &&
	    object_is_runtime(caller->object_path))
		return ROOT_NODE;
	return node->parent;
}

static void add_headed(struct table *table, const struct placer *placer, node_id node,
		       struct row head)
{
	const struct profile *profile = placer_profile(placer);

	table->style = TABLE_STACKS;
	add_row_at(table, profile, stack_program_node(profile, node), head);
	for (node_id id = node; id != ROOT_NODE; id = next_shown(profile, id))
		add_row_at(table, profile, id,
			   (struct row){ .role = ROW_FRAME, .depth = head.depth + 1 });
}

struct cell *stack_rows_add_entry(struct table *table, const struct placer *placer, node_id node,
				  const char *name)
{
	const size_t first = table->cells.count;

	add_headed(table, placer, node,
		   (struct row){ .name = name, .role = ROW_ENTRY, .opens_section = true });
	return &table->cells.items[first];
}

void stack_rows_add_stack(struct table *table, const struct placer *placer, node_id node,
			  const char *caption)
{
	add_headed(table, placer, node,
		   (struct row){ .name = caption, .role = ROW_CAPTION, .depth = 1 });
}

void stack_rows_add_list(struct table *table, const struct stack_list *list, const char *noun,
			 const struct view_request *request)
{
	const size_t shown = view_limit(request, list->entries.count, table);

	table->style = TABLE_STACKS;
	for (size_t i = 0; i < shown && progress_step("Listing stacks", i, shown); i++) {
		const struct stack_entry *entry = &list->entries.items[i];
		struct cell *cells =
			stack_rows_add_entry(table, list->placer, entry->node,
					     table_text(table, "%s #%zu", noun, i + 1));

		for (size_t j = 0; j < MIN(list->width, table->columns.count); j++)
			cells[j] = cell_of_column(&table->columns.items[j], entry->values[j]);
	}
}

const char *stack_brief_place(struct table *table, const struct placer *placer, node_id node)
{
	if (node == ROOT_NODE)
		return "unknown";

	const struct profile *profile = placer_profile(placer);
	const node_id own = stack_program_node(profile, node);
	const struct location *location =
		symbols_location(profile->session->symbols, profile->nodes.items[own].location);
	if (!location->source.file || !location->source.line)
		return stack_frame_name(table, placer, own);
	return table_text(table, "%s:%" PRIu32, path_base(location->source.file),
			  location->source.line);
}
