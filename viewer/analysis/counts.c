#include "config.h"

#include "viewer/analysis/counts.h"

#include <strings.h>

#include "collector/base/text.h"
#include "viewer/analysis/filter/criteria.h"
#include "viewer/reader/events.h"
#include "viewer/symbols/image.h"

struct reading {
	struct counts *counts;
	const struct experiment *experiment;
	struct module_counts **by_object;
};

bool experiment_has_counts(const struct experiment *experiment)
{
	const struct kind *kind = experiment_kind_like(experiment, &count_kind);

	return kind && kind->fields.items[COUNT_FIELD_INSTRUCTIONS].flags & FIELD_SUMMED;
}

bool counts_own_metric(const struct session *session, size_t metric)
{
	vector_for_each (experiment, &session->experiments) {
		vector_for_each (kind, &(*experiment)->kinds) {
			if (kind_is(kind, &count_kind) ||
			    text_starts_with(kind->name, COUNT_KIND_PREFIX))
				continue;
			vector_for_each (stored, &kind->metrics)
				if (!strcasecmp(stored->name, session->metrics.items[metric].name))
					return false;
		}
	}
	return true;
}

struct module_counts *counts_of(struct counts *counts, struct module *module)
{
	vector_for_each (known, &counts->modules)
		if ((*known)->module == module)
			return *known;
	struct module_counts *added = NEW(struct module_counts);
	added->module = module;
	vector_push(&counts->modules, added);
	return added;
}

/* NULL if the row is in no module. */
static const struct frame *frame_of(const struct reading *reading, const struct event_batch *batch,
				    size_t row)
{
	const struct experiment *experiment = reading->experiment;

	if (batch->stacks[row] == EMPTY_STACK)
		return NULL;
	const struct frame *frame =
		&experiment->frames.items[experiment->stacks.items[batch->stacks[row]].frame];
	return reading->by_object[frame->object] && frame->offset != MAP_NO_KEY ? frame : NULL;
}

static void add_executions(void *context, const struct event_batch *batch)
{
	const struct reading *reading = context;

	for (size_t row = 0; row < batch->rows; row++) {
		const struct frame *frame = frame_of(reading, batch, row);
		const uint64_t count = batch->fields[COUNT_FIELD_INSTRUCTIONS][row];

		if (!frame)
			reading->counts->placeless += count;
		else if (count)
			map_insert(&reading->by_object[frame->object]->executions, frame->offset)
				->value += count;
	}
}

static void add_arcs(void *context, const struct event_batch *batch)
{
	const struct reading *reading = context;

	for (size_t row = 0; row < batch->rows; row++) {
		const struct frame *frame = frame_of(reading, batch, row);
		const struct map_entry *object = map_find(&reading->experiment->object_indexes,
							  batch->fields[ARC_FIELD_OBJECT][row]);

		if (!frame)
			continue;
		struct module_counts *from = reading->by_object[frame->object];
		const bool stays = object && reading->by_object[object->value] == from;
		vector_push(&from->arcs,
			    (struct counted_arc){ frame->offset,
						  stays ? batch->fields[ARC_FIELD_OFFSET][row] : 0,
						  batch->fields[ARC_FIELD_TAKEN][row] });
	}
}

static int compare_arcs(const void *left, const void *right)
{
	const struct counted_arc *a = left, *b = right;

	return a->from != b->from ? COMPARE(a->from, b->from) : COMPARE(a->to, b->to);
}

struct error *counts_add(struct counts *counts, const struct session *session, size_t index)
{
	struct experiment *experiment = session->experiments.items[index];
	const struct event_request executions = {
		EVENTS_SUMMED, .only = experiment_kind_like(experiment, &count_kind),
		.skips_model = true
	};
	const struct event_request arcs = { EVENTS_EACH, NEEDS_FIELDS,
					    .only = experiment_kind_like(experiment, &arc_kind),
					    .skips_model = true };

	if (!experiment_has_counts(experiment))
		return NULL;
	AUTO_FREE struct module_counts **by_object =
		xcalloc(experiment->objects.count, sizeof(*by_object));
	struct reading reading = { counts, experiment, by_object };
	for (size_t i = 0; i < experiment->objects.count; i++)
		if (session->modules.items[index][i])
			by_object[i] = counts_of(counts, session->modules.items[index][i]);

	struct error *err = events_read_some(experiment, &executions, add_executions, &reading);
	if (!err && arcs.only)
		err = events_read_some(experiment, &arcs, add_arcs, &reading);
	vector_for_each (module, &counts->modules)
		vector_sort(&(*module)->arcs, compare_arcs);
	return err;
}

void counts_deinit(struct counts *counts)
{
	vector_for_each (module, &counts->modules) {
		map_deinit(&(*module)->executions);
		vector_deinit(&(*module)->arcs);
		vector_deinit(&(*module)->parts);
		free(*module);
	}
	vector_deinit(&counts->modules);
}

uint64_t counts_at(const struct module_counts *counts, uint64_t address)
{
	const struct map_entry *entry = map_find(&counts->executions, address);

	return entry ? entry->value : 0;
}

/* The run of sorted @items that begin with the number @key. */
static const void *find_run(const void *items, size_t count, size_t size, uint64_t key,
			    size_t *ret_count)
{
	const uint64_t *words = items;
	const size_t stride = size / sizeof(*words);
	const size_t first = BISECT(i, 0, count, words[i * stride] < key);

	for (*ret_count = 0;
	     first + *ret_count < count && words[(first + *ret_count) * stride] == key;)
		++*ret_count;
	return *ret_count ? &words[first * stride] : NULL;
}

const struct counted_arc *counts_arcs(const struct module_counts *counts, uint64_t address,
				      size_t *ret_count)
{
	return find_run(counts->arcs.items, counts->arcs.count, sizeof(struct counted_arc), address,
			ret_count);
}

static int compare_parts(const void *left, const void *right)
{
	const struct function_part *a = left, *b = right;

	return a->function != b->function ? COMPARE(a->function, b->function)
					  : COMPARE(a->start, b->start);
}

bool counts_have_code(const struct module_counts *counts, struct symbols *symbols)
{
	const struct image *image = symbols_object(counts->module)->type == STORED_ELF
					    ? symbols_image(symbols, counts->module)
					    : NULL;

	return image && elf_getident(image_elf(image), NULL)[EI_CLASS] == ELFCLASS64;
}

const struct function_part *counts_parts(struct module_counts *counts, struct symbols *symbols,
					 uint64_t address, size_t *ret_count)
{
	*ret_count = 0;
	if (!counts_have_code(counts, symbols))
		return NULL;
	struct image *image = symbols_image(symbols, counts->module);
	if (!counts->parts.count) {
		code_ranges pieces = image_pieces(image);

		vector_for_each (piece, &pieces)
			vector_push(&counts->parts,
				    (struct function_part){
					    image_function_at(image, piece->start).start,
					    piece->start, piece->end });
		vector_deinit(&pieces);
		vector_sort(&counts->parts, compare_parts);
	}
	const struct code_range function = image_function_at(image, address);
	const struct function_part *parts = find_run(counts->parts.items, counts->parts.count,
						     sizeof(*parts), function.start, ret_count);
	if (parts || function.end <= function.start)
		return parts;
	counts->lone = (struct function_part){ function.start, function.start, function.end };
	*ret_count = 1;
	return &counts->lone;
}
