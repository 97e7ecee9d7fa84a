#include "config.h"

#include "viewer/analysis/matching.h"

#include "collector/base/file.h"

/* Functions go by the least of these that tells namesakes apart. */
enum detail {
	DETAIL_NAME, /* and which library, whatever its version; programs count as one */
	DETAIL_SOURCE,
	DETAIL_OBJECT,
	DETAIL_IDENTITY,
};

struct member {
	function_id function;
	size_t profile;
	uint64_t key, source; /* hashes; the source is 0 if unknown */
};

typedef VECTOR(struct member) member_vector;

static uint64_t mix(uint64_t a, uint64_t b)
{
	const uint64_t both[] = { a, b };

	return hash_bytes(both, sizeof(both));
}

static uint64_t hash_of_file(const char *path)
{
	return path ? hash_bytes(path_base(path), strlen(path_base(path))) : 0;
}

static struct member member_of(struct symbols *symbols, function_id id, size_t profile)
{
	const struct function *function = symbols_function(symbols, id);
	const char *object = function->object_path ? path_base(function->object_path) : "";
	const char *suffix = strstr(object, ".so");
	const uint64_t library = hash_bytes(object, suffix ? (size_t)(suffix - object) : 0);
	/* A name that is made of an address says nothing of another build. */
	const uint64_t name = function->symbol || function->is_inlined
				      ? hash_bytes(function->name, strlen(function->name))
				      : id;
	const char *source =
		function->is_inlined ? symbols_definition(symbols, id).file : function->unit_name;

	return (struct member){ id, profile, mix(name, library), hash_of_file(source) };
}

static member_vector list_members(struct symbols *symbols, struct profile *const *profiles,
				  size_t count)
{
	AUTO_FREE size_t *last_seen = xcalloc(symbols_function_count(symbols), sizeof(*last_seen));
	member_vector members = { 0 };

	for (size_t i = 0; i < count; i++) {
		vector_for_each (node, &profiles[i]->nodes) {
			if (last_seen[node->function] != i + 1)
				vector_push(&members, member_of(symbols, node->function, i));
			last_seen[node->function] = i + 1;
		}
	}
	return members;
}

/* The keys that two functions of one profile share, or two from different source files. */
static struct map find_clashes(const struct symbols *symbols, const member_vector *members)
{
	AUTO_DEINIT(map_deinit) struct map uses = { 0 }, sources = { 0 };
	struct map clashes = { 0 };

	vector_for_each (member, members) {
		/* A function and its inlined copies belong together. */
		const uint64_t key =
			mix(member->key, symbols_function(symbols, member->function)->is_inlined);
		uint64_t *source = &map_insert(&sources, key)->value;

		if (map_insert(&uses, mix(key, member->profile))->value++ ||
		    (*source && member->source && *source != member->source))
			map_insert(&clashes, member->key);
		if (member->source)
			*source = member->source;
	}
	return clashes;
}

static void refine(const struct symbols *symbols, member_vector *members, enum detail detail)
{
	AUTO_DEINIT(map_deinit) struct map clashes = find_clashes(symbols, members);

	vector_for_each (member, members) {
		const struct function *function = symbols_function(symbols, member->function);
		const uint64_t details[] = {
			[DETAIL_SOURCE] = member->source,
			[DETAIL_OBJECT] = hash_of_file(function->object_path),
			[DETAIL_IDENTITY] = member->function,
		};

		if (map_find(&clashes, member->key))
			member->key = mix(member->key, details[detail]);
	}
}

function_id *match_functions(struct symbols *symbols, struct profile *const *profiles, size_t count)
{
	member_vector members = list_members(symbols, profiles, count);
	function_id *matches = xcalloc(symbols_function_count(symbols), sizeof(*matches));
	AUTO_DEINIT(map_deinit) struct map firsts = { 0 };

	for (enum detail detail = DETAIL_SOURCE; detail <= DETAIL_IDENTITY; detail++)
		refine(symbols, &members, detail);
	vector_for_each (member, &members) {
		struct map_entry *first = map_insert(&firsts, member->key);

		if (!first->value)
			first->value = member->function;
		matches[member->function] = first->value;
	}
	vector_deinit(&members);
	return matches;
}

uint32_t match_heading(struct symbols *symbols, function_id function, const char *file)
{
	const struct source_line heading = symbols_definition(symbols, function);

	return hash_of_file(heading.file) == hash_of_file(file) ? heading.line : 0;
}
