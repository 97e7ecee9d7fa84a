#include "config.h"

#include "viewer/analysis/sites.h"

#include "viewer/analysis/ratios.h"

#include "collector/base/file.h"
#include "collector/base/text.h"

struct finder {
	struct sites *sites;
	const struct symbols *symbols;
	enum site_kind kind;
	struct map ids; /* by hash */
};

static bool goes_by_file(const struct finder *finder, const struct site *site)
{
	return finder->kind == SITE_FILE_LINE && site->source.file;
}

/* Code that is in no module, or stands for a whole one, has no address to go by. */
static uint64_t holder_of(const struct finder *finder, const struct site *site)
{
	const struct function *function = symbols_function(finder->symbols, site->function);

	return finder->kind == SITE_PC && function->module && site->address
		       ? (uintptr_t)function->module
		       : site->function;
}

static const char *object_of(const struct finder *finder, const struct site *site)
{
	const struct function *function = symbols_function(finder->symbols, site->function);

	return function->object_path ? path_base(function->object_path) : function->name;
}

static uint64_t hash_of(const struct finder *finder, const struct site *site)
{
	if (finder->kind == SITE_OBJECT)
		return hash_bytes(object_of(finder, site), strlen(object_of(finder, site)));
	const char *file = site->source.file;
	const uint64_t key[] = {
		goes_by_file(finder, site) ? hash_bytes(file, strlen(file))
					   : holder_of(finder, site),
		finder->kind == SITE_PC ? site->address : site->source.line,
	};

	return hash_bytes(key, sizeof(key));
}

static bool are_same(const struct finder *finder, const struct site *a, const struct site *b)
{
	if (finder->kind == SITE_OBJECT)
		return text_equal(object_of(finder, a), object_of(finder, b));
	if (finder->kind == SITE_PC)
		return a->address == b->address && holder_of(finder, a) == holder_of(finder, b);
	if (a->source.line != b->source.line || !a->source.file != !b->source.file)
		return false;
	return (goes_by_file(finder, a) || a->function == b->function) &&
	       (!a->source.file || text_equal(a->source.file, b->source.file));
}

static site_id find(struct finder *finder, const struct location *location)
{
	struct sites *sites = finder->sites;
	struct site site = { location->function, location->address, location->source };

	if (!site.source.line)
		site.source.file = NULL;
	for (uint64_t key = hash_of(finder, &site);; key = hash_next(key)) {
		struct map_entry *entry = map_insert(&finder->ids, key);

		if (!entry->value) {
			entry->value = sites->list.count;
			vector_push(&sites->list, site);
			return entry->value;
		}
		struct site *found = &sites->list.items[entry->value];
		if (!are_same(finder, found, &site))
			continue;
		/* The locations of an address are first met from the outside in. */
		if (finder->kind == SITE_PC && site.source.file)
			found->source = site.source;
		else if (found->function == site.function)
			found->address = MIN(found->address, site.address);
		return entry->value;
	}
}

struct sites *sites_create(struct profile *profile, enum site_kind kind)
{
	const struct symbols *symbols = profile->session->symbols;
	const size_t count = kind == SITE_OBJECT ? symbols_function_count(symbols)
						 : symbols_location_count(symbols);
	AUTO_FREE site_id *known = xcalloc(count, sizeof(*known));
	struct sites *sites = NEW(struct sites);
	struct finder finder = { .sites = sites, .symbols = symbols, .kind = kind };

	sites->profile = profile;
	sites->kind = kind;
	sites->by_node = xcalloc(profile->nodes.count, sizeof(*sites->by_node));
	sites->values = xcalloc(profile->session->metrics.count, sizeof(*sites->values));
	vector_push(&sites->list, (struct site){ .function = TOTAL_FUNCTION });
	for (node_id id = ROOT_NODE + 1; id < profile->nodes.count; id++) {
		const struct node *node = &profile->nodes.items[id];
		const struct location whole = { .function = node->function };
		site_id *site = &known[kind == SITE_OBJECT ? node->function : node->location];

		if (!*site)
			*site = find(&finder, kind == SITE_OBJECT
						      ? &whole
						      : symbols_location(symbols, node->location));
		sites->by_node[id] = *site;
	}
	map_deinit(&finder.ids);
	return sites;
}

void sites_destroy(struct sites *sites)
{
	if (!sites)
		return;
	for (size_t metric = 0; metric < sites->profile->session->metrics.count; metric++)
		free(sites->values[metric]);
	free(sites->values);
	free(sites->by_node);
	vector_deinit(&sites->list);
	free(sites);
}

const struct function_value *sites_values(struct sites *sites, size_t metric)
{
	const struct metric *wanted = &sites->profile->session->metrics.items[metric];

	if (!sites->values[metric] && wanted->is_ratio)
		sites->values[metric] =
			ratios_of(sites_values(sites, wanted->parts[0]),
				  sites_values(sites, wanted->parts[1]), sites->list.count);
	if (sites->values[metric])
		return sites->values[metric];
	const uint64_t *inclusive = profile_inclusive(sites->profile, metric);
	struct function_value *values = xcalloc(sites->list.count, sizeof(*values));
	/* By site: the depth, from 1, at which it last counted. It holds while the path has it. */
	AUTO_FREE uint32_t *depths = xcalloc(sites->list.count, sizeof(*depths));
	AUTO_DEINIT(walk_deinit) struct walk walk = walk_start(sites->profile);

	while (walk_next(&walk)) {
		const site_id site = sites->by_node[walk.node];
		const uint32_t depth = depths[site];

		values[site].exclusive += sites->profile->exclusive[metric][walk.node];
		if (depth && depth < walk.path.count &&
		    sites->by_node[walk.path.items[depth - 1]] == site)
			continue;
		depths[site] = walk.path.count;
		values[site].inclusive += inclusive[walk.node];
	}
	values[TOTAL_SITE].exclusive = inclusive[ROOT_NODE];
	return sites->values[metric] = values;
}
