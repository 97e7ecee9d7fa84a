#include "config.h"

#include "viewer/analysis/link_order.h"

#include "collector/base/file.h"
#include "collector/base/text.h"

static bool is_named(const char *path, const char *name)
{
	return text_equal(path, name) || text_equal(path_base(path), name) ||
	       (text_starts_with(name, "./") && text_equal(path_base(path), path_base(name)));
}

static struct error *check_object(const struct session *session, const char *name)
{
	AUTO_DEINIT(buffer_deinit) struct buffer known = { 0 };
	AUTO_DEINIT(map_deinit) struct map seen = { 0 };

	vector_for_each (experiment, &session->experiments) {
		vector_for_each (object, &(*experiment)->objects) {
			const char *base = path_base(object->path);

			if (object->type != STORED_ELF || !*base)
				continue;
			if (is_named(object->path, name))
				return NULL;
			if (!map_insert(&seen, hash_bytes(base, strlen(base)))->value++)
				buffer_printf(&known, " %s", base);
		}
	}
	return error_new("there is no load object '%s'; there are:%s", name,
			 known.size ? buffer_string(&known) : " none");
}

/* The symbol decides, as it does for the linker, so that several builds add up. */
static void add_code(link_order *order, struct map *indexes, struct placed_code code)
{
	const char *symbol = code.symbols.items[0];
	struct map_entry *entry = map_insert(indexes, hash_bytes(symbol, strlen(symbol)));

	if (entry->value) {
		order->items[entry->value - 1].value += code.value;
		vector_deinit(&code.symbols);
		return;
	}
	vector_push(order, code);
	entry->value = order->count;
}

static int compare_density(const void *left, const void *right)
{
	const struct placed_code *a = left, *b = right;
	const int by_density = COMPARE((double)b->value * a->size, (double)a->value * b->size);

	return by_density ? by_density : strcmp(a->symbols.items[0], b->symbols.items[0]);
}

struct error *link_order_build(struct profile *profile, size_t metric, const char *object,
			       link_order *order)
{
	struct symbols *symbols = profile->session->symbols;
	const uint64_t *inclusive = profile_inclusive(profile, metric);
	AUTO_DEINIT(map_deinit) struct map values = { 0 }, indexes = { 0 };
	struct error *err = check_object(profile->session, object);

	if (err)
		return err;
	for (node_id id = ROOT_NODE + 1; id < profile->nodes.count; id++)
		if (inclusive[id])
			map_insert(&values, profile->nodes.items[id].location)->value +=
				profile->exclusive[metric][id];
	map_for_each (entry, &values) {
		const struct location *location = symbols_location(symbols, entry->key);
		const struct function *function = symbols_function(symbols, location->function);
		struct placed_code code = { .value = entry->value };

		if (function->module && is_named(function->object_path, object))
			code.size = symbols_linker_names(function->module, location->address,
							 &code.symbols);
		if (code.symbols.count)
			add_code(order, &indexes, code);
	}
	vector_sort(order, compare_density);
	return order->count ? NULL
			    : error_new("no function with a symbol in %s has any %s", object,
					profile->session->metrics.items[metric].title);
}

void link_order_deinit(link_order *order)
{
	vector_for_each (code, order)
		vector_deinit(&code->symbols);
	vector_deinit(order);
}
