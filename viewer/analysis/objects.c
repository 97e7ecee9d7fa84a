#include "config.h"

#include "viewer/analysis/objects.h"

#include "collector/base/file.h"
#include "collector/base/text.h"
#include "collector/format/ring.h"
#include "viewer/analysis/session.h"

void object_rules_deinit(struct object_rules *rules)
{
	vector_for_each (rule, &rules->list)
		free(rule->name);
	vector_deinit(&rules->list);
}

void object_rules_add(struct object_rules *rules, const char *name, enum object_state state,
		      unsigned rank)
{
	vector_push(&rules->list, (struct object_rule){ xstrdup(name), state, rank });
}

void object_rules_reset(struct object_rules *rules)
{
	size_t kept = 0;

	vector_for_each (rule, &rules->list) {
		if (rule->rank)
			rules->list.items[kept++] = *rule;
		else
			free(rule->name);
	}
	rules->list.count = kept;
}

enum object_state object_rules_state(const struct object_rules *rules, const char *path)
{
	const struct object_rule *best = NULL;

	vector_for_each (rule, &rules->list)
		if (path && (!best || rule->rank <= best->rank) &&
		    object_is_called(path, rule->name))
			best = rule;
	if (best)
		return best->state;
	return object_is_ours(path) ? OBJECT_HIDE : OBJECT_SHOW;
}

bool object_is_ours(const char *path)
{
	return path && text_equal(path_base(path), RUNTIME_FILE);
}

bool object_is_called(const char *path, const char *name)
{
	const char *base = path_base(path);
	const size_t length = strlen(name);

	if (text_equal(name, ALL_OBJECTS) || text_equal(name, path))
		return true;
	if (name[0] == '<' && length == strlen(base) + 2 && name[length - 1] == '>')
		return text_starts_with(name + 1, base);
	if (base[0] == '[' && length + 2 == strlen(base) && text_starts_with(base + 1, name))
		return true;
	return length && text_starts_with(base, name) && (!base[length] || base[length] == '.');
}

static int compare_paths(const void *left, const void *right)
{
	const char *a = *(const char *const *)left, *b = *(const char *const *)right;
	const int by_name = strcmp(path_base(a), path_base(b));

	return by_name ? by_name : strcmp(a, b);
}

text_list object_paths(const struct session *session)
{
	text_list paths = { 0 };
	size_t kept = 0;

	vector_for_each (experiment, &session->experiments) {
		for (size_t i = ARTIFICIAL_OBJECT + 1; i < (*experiment)->objects.count; i++) {
			const char *path = (*experiment)->objects.items[i].path;

			vector_push(&paths, *path ? path : GENERATED_PATH);
		}
	}
	vector_sort(&paths, compare_paths);
	vector_for_each (path, &paths)
		if (!kept || !text_equal(paths.items[kept - 1], *path))
			paths.items[kept++] = *path;
	paths.count = kept;
	return paths;
}
