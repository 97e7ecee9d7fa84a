#include "config.h"

#include "viewer/analysis/filter/call_paths.h"

#include <regex.h>

#include "collector/base/file.h"
#include "collector/base/text.h"

enum {
	MAX_PATTERN_LENGTH = 8192,
	MAX_PATTERN_EXPANSION = 1 << 15,
};

static void name_functions(struct call_paths *paths, const struct session *session)
{
	AUTO_DEINIT(map_deinit) struct map firsts = { 0 };

	paths->function_count = symbols_function_count(session->symbols);
	paths->labels = naming_labels(&session->naming, session->symbols);
	paths->names = xcalloc(paths->function_count, sizeof(*paths->names));
	paths->namesakes = xcalloc(paths->function_count, sizeof(*paths->namesakes));
	vector_for_each (node, &paths->tree->nodes) {
		const function_id id = node->function;

		if (paths->names[id])
			continue;
		char *name = naming_name(&(struct naming){ .form = session->naming.form },
					 symbols_function(session->symbols, id));
		struct map_entry *first = map_insert(&firsts, hash_bytes(name, strlen(name)));
		if (!first->value)
			first->value = id;
		paths->names[id] = name;
		paths->namesakes[id] = first->value;
	}
}

struct error *call_paths_create(const struct session *session, struct call_paths **ret)
{
	const struct selection all = { .experiment_count = session->experiments.count,
				       .maps_stacks = true,
				       .ignores_events = true };
	struct profile *tree;
	struct error *err = profile_build(session, &all, &tree);

	if (err)
		return err;
	*ret = NEW(struct call_paths);
	(*ret)->tree = tree;
	name_functions(*ret, session);
	return NULL;
}

void call_paths_destroy(struct call_paths *paths)
{
	if (!paths)
		return;
	for (size_t i = 0; i < paths->function_count; i++) {
		free(paths->labels[i]);
		free(paths->names[i]);
	}
	profile_destroy(paths->tree);
	free(paths->labels);
	free(paths->names);
	free(paths->namesakes);
	free(paths);
}

/* regcomp() writes out each `{N}`, so that a few of them can take all memory. */
static bool is_too_large(const char *pattern)
{
	uint64_t size = strlen(pattern);

	if (size > MAX_PATTERN_LENGTH)
		return true;
	for (const char *c = pattern; size <= MAX_PATTERN_EXPANSION && (c = strchr(c, '{'));) {
		char *end;
		const uint64_t least = strtoul(++c, &end, 10);
		const uint64_t most = *end == ',' ? strtoul(end + 1, NULL, 10) : least;

		size *= MIN(MAX(MAX(least, most), 1), MAX_PATTERN_EXPANSION + 1);
	}
	return size > MAX_PATTERN_EXPANSION;
}

static bool matches(const regex_t *regex, const char *pattern, const char *name)
{
	regmatch_t match;

	return text_equal(name, pattern) || (regex && regexec(regex, name, 1, &match, 0) == 0 &&
					     match.rm_so == 0 && !name[match.rm_eo]);
}

struct error *name_pattern_init(struct name_pattern *pattern, const char *text)
{
	*pattern = (struct name_pattern){ .text = text, .failure = REG_ESIZE };
	if (is_too_large(text))
		return error_new("the pattern is over the limit of %d bytes, or of %d with its "
				 "repeats written out",
				 MAX_PATTERN_LENGTH, MAX_PATTERN_EXPANSION);
	pattern->failure = regcomp(&pattern->compiled, text, REG_EXTENDED);
	return NULL;
}

bool name_pattern_matches(const struct name_pattern *pattern, const char *name)
{
	return matches(pattern->failure ? NULL : &pattern->compiled, pattern->text, name);
}

struct error *name_pattern_finish(struct name_pattern *pattern, bool has_matched)
{
	char reason[128];

	if (!pattern->failure)
		regfree(&pattern->compiled);
	if (!pattern->failure || has_matched)
		return NULL;
	regerror(pattern->failure, &pattern->compiled, reason, sizeof(reason));
	return error_new("bad regular expression: %s", reason);
}

static bool has_match(const struct call_paths *paths, function_id id, enum function_trait trait,
		      const struct name_pattern *pattern)
{
	const char *path = symbols_function(paths->tree->session->symbols, id)->object_path;

	/* What is in no object, such as <Unknown>, is listed as an object of its own. */
	if (trait == TRAIT_OBJECT && path)
		return name_pattern_matches(pattern, path_base(path)) ||
		       name_pattern_matches(pattern, path);
	return name_pattern_matches(pattern, paths->names[id]) ||
	       (!text_equal(paths->labels[id], paths->names[id]) &&
		name_pattern_matches(pattern, paths->labels[id]));
}

struct error *call_paths_match(const struct call_paths *paths, enum function_trait trait,
			       const char *pattern, bool **ret)
{
	struct name_pattern compiled;
	struct error *err = name_pattern_init(&compiled, pattern);

	if (err)
		return err;
	AUTO_FREE bool *set = xcalloc(paths->function_count, sizeof(*set));
	for (function_id id = TOTAL_FUNCTION + 1; id < paths->function_count; id++)
		set[id] = paths->names[id] && has_match(paths, id, trait, &compiled);
	if ((err = name_pattern_finish(&compiled, memchr(set, true, paths->function_count))))
		return err;
	*ret = TAKE(set);
	return NULL;
}

static bool ends_chain(const struct node *nodes, node_id node, bool *const *sets, size_t count)
{
	for (; count && sets[count - 1][nodes[node].function]; count--)
		node = nodes[node].parent;
	return !count;
}

static bool has_namesake_above(const struct call_paths *paths, const bool *set, node_id node)
{
	const struct node *nodes = paths->tree->nodes.items;
	const function_id name = paths->namesakes[nodes[node].function];

	while ((node = nodes[node].parent) != ROOT_NODE)
		if (set[nodes[node].function] && paths->namesakes[nodes[node].function] == name)
			return true;
	return false;
}

/* A set that is empty stands for a name that no stack has. */
static size_t count_names(const struct call_paths *paths, bool *const *sets, size_t count)
{
	AUTO_FREE bool *is_counted = xcalloc(paths->function_count, sizeof(*is_counted));
	size_t names = 0;

	for (size_t i = 0; i < count; i++) {
		names += !memchr(sets[i], true, paths->function_count);
		for (size_t id = 0; id < paths->function_count; id++) {
			names += sets[i][id] && !is_counted[paths->namesakes[id]];
			is_counted[paths->namesakes[id]] |= sets[i][id];
		}
	}
	return names;
}

bool *call_paths_test(const struct call_paths *paths, enum stack_relation relation,
		      bool *const *sets, size_t count)
{
	const struct node *nodes = paths->tree->nodes.items;
	const size_t node_count = paths->tree->nodes.count, names = count_names(paths, sets, count);
	AUTO_FREE bool *all = xcalloc(paths->function_count, sizeof(*all));
	AUTO_FREE uint32_t *names_seen = xcalloc(node_count, sizeof(*names_seen));
	bool *holds = xcalloc(node_count, sizeof(*holds));

	for (size_t i = 0; i < count; i++)
		for (size_t id = 0; id < paths->function_count; id++)
			all[id] |= sets[i][id];
	holds[ROOT_NODE] = relation == STACK_HAS_ONLY;
	for (node_id id = ROOT_NODE + 1; id < node_count; id++) {
		const bool is_member = all[nodes[id].function], above = holds[nodes[id].parent];

		switch (relation) {
		case LEAF_IS_ONE:
			holds[id] = is_member;
			break;
		case LEAF_IS_ALL:
			holds[id] = is_member && names == 1;
			break;
		case STACK_HAS_ONE:
			holds[id] = above || is_member;
			break;
		case STACK_HAS_ALL:
			names_seen[id] = names_seen[nodes[id].parent] +
					 (is_member && !has_namesake_above(paths, all, id));
			holds[id] = names_seen[id] == names;
			break;
		case STACK_HAS_ONLY:
			holds[id] = above && is_member;
			break;
		case STACK_HAS_CHAIN:
			holds[id] = above || ends_chain(nodes, id, sets, count);
			break;
		}
	}
	return holds;
}
