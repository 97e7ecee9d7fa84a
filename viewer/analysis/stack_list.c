#include "config.h"

#include "viewer/analysis/stack_list.h"

#include "collector/base/file.h"
#include "collector/base/text.h"

struct stack_list stack_list_start(const struct session *session, size_t width)
{
	return (struct stack_list){ .placer = placer_create(session), .width = width };
}

void stack_list_deinit(struct stack_list *list)
{
	vector_for_each (values, &list->values)
		free(*values);
	vector_deinit(&list->values);
	vector_deinit(&list->entries);
	if (list->placer)
		placer_destroy(TAKE(list->placer));
}

uint64_t *stack_list_values(struct stack_list *list, size_t experiment, uint64_t stack)
{
	const node_id node = placer_node(list->placer, experiment, (uint32_t)stack);

	vector_extend(&list->values, (size_t)node + 1);
	if (!list->values.items[node]) {
		list->values.items[node] = xcalloc(list->width, sizeof(uint64_t));
		vector_push(&list->entries, (struct stack_entry){ node, list->values.items[node] });
	}
	return list->values.items[node];
}

struct order {
	size_t first, width;
};

static int compare_entries(const void *left, const void *right, void *context)
{
	const struct stack_entry *a = left, *b = right;
	const struct order *order = context;
	int result = COMPARE(b->values[order->first], a->values[order->first]);

	for (size_t i = 0; !result && i < order->width; i++)
		result = COMPARE(b->values[i], a->values[i]);
	return result ?: COMPARE(a->node, b->node);
}

void stack_list_sort(struct stack_list *list, size_t column)
{
	if (list->entries.count > 1)
		qsort_r(list->entries.items, list->entries.count, sizeof(*list->entries.items),
			compare_entries, &(struct order){ column, list->width });
}

uint64_t stack_list_total(const struct stack_list *list, size_t column)
{
	uint64_t total = 0;

	vector_for_each (entry, &list->entries)
		total += entry->values[column];
	return total;
}

bool object_is_runtime(const char *path)
{
	static const char *const prefixes[] = {
		"libc.so",   "libc-2.",	     "ld-linux",    "ld-2.",	   "libpthread",
		"libdl.so",  "libm.so",	     "librt.so",    "libgcc_s.so", "libstdc++.so",
		"libc++.so", "libc++abi.so", "libjemalloc", "libtcmalloc", "dwell-runtime",
		"libdwell",  "libtsan",
	};

	for (size_t i = 0; path && i < ARRAY_SIZE(prefixes); i++)
		if (text_starts_with(path_base(path), prefixes[i]))
			return true;
	return false;
}

/* The templates of the C++ library are compiled into the program, but are not its own. */
static bool is_programs(const struct symbols *symbols, const struct node *node)
{
	const struct function *function = symbols_function(symbols, node->function);
	const char *file = symbols_location(symbols, node->location)->source.file;

	return function->module && !object_is_runtime(function->object_path) &&
	       !(file && text_starts_with(file, "/usr/include/"));
}

node_id stack_program_node(const struct profile *profile, node_id node)
{
	for (node_id id = node; id != ROOT_NODE; id = profile->nodes.items[id].parent)
		if (is_programs(profile->session->symbols, &profile->nodes.items[id]))
			return id;
	return node;
}
