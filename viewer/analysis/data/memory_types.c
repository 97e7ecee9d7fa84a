#include "config.h"

#include "viewer/analysis/data/memory_types.h"

#include <strings.h>

#include "collector/base/text.h"
#include "viewer/analysis/data/events.h"
#include "viewer/analysis/filter/criteria.h"
#include "viewer/analysis/filter/keywords.h"

enum {
	MAX_MEMORY_TYPES = 1024
};

void memory_types_init(memory_type_list *types)
{
	static const struct {
		const char *name;
		unsigned size;
	} units[] = {
		{ "line_64b", 64 },	  { "page_4K", 4 << 10 },     { "page_8K", 8 << 10 },
		{ "page_64K", 64 << 10 }, { "page_512K", 512 << 10 }, { "page_2M", 2 << 20 },
		{ "page_4M", 4 << 20 },	  { "address", 1 },
	};

	for (const char *space = "VP"; *space; space++)
		for (size_t i = 0; i < ARRAY_SIZE(units); i++)
			vector_push(types, (struct memory_type){
						   xasprintf("%c%s", *space, units[i].name),
						   xasprintf("%cADDR & -%u", *space, units[i].size),
						   .is_built_in = true });
}

static void remove_type(memory_type_list *types, size_t index)
{
	free(types->items[index].name);
	free(types->items[index].expression);
	memmove(types->items + index, types->items + index + 1,
		(--types->count - index) * sizeof(*types->items));
}

void memory_types_deinit(memory_type_list *types)
{
	while (types->count)
		remove_type(types, types->count - 1);
	vector_deinit(types);
}

const struct memory_type *memory_type_find(const struct session *session, const char *name)
{
	vector_for_each (type, &session->criteria->memory_types)
		if (strcasecmp(type->name, name) == 0)
			return type;
	return NULL;
}

static bool mentions(const char *text, const char *name)
{
	for (size_t length; text && *text; text += length ?: 1) {
		length = keyword_length(text);
		if (length == strlen(name) && strncasecmp(text, name, length) == 0)
			return true;
	}
	return false;
}

bool memory_type_is_physical(const struct session *session, const struct memory_type *type)
{
	const memory_type_list *types = &session->criteria->memory_types;
	AUTO_FREE bool *is_used = xcalloc(types->count, sizeof(*is_used));
	const size_t own = (size_t)(type - types->items);

	/* A definition uses only earlier ones. */
	is_used[own] = true;
	for (size_t i = own + 1; i-- > 0;) {
		if (is_used[i] && mentions(types->items[i].expression, "PADDR"))
			return true;
		for (size_t earlier = 0; is_used[i] && earlier < i; earlier++)
			is_used[earlier] |=
				mentions(types->items[i].expression, types->items[earlier].name);
	}
	return false;
}

bool memory_type_has_data(const struct session *session, const struct memory_type *type)
{
	return session_has_addresses(session) &&
	       (!memory_type_is_physical(session, type) || keyword_find_field(session, "PADDR"));
}

struct error *memory_type_define(struct session *session, const char *name, const char *expression,
				 bool is_from_model)
{
	memory_type_list *types = &session->criteria->memory_types;
	const struct memory_type *known = memory_type_find(session, name);
	AUTO_DEINIT(query_deinit) struct query query = { 0 };
	struct error *err;

	/* As when a script is run twice. */
	if (known && text_equal(known->expression, expression))
		return NULL;
	if (types->count == MAX_MEMORY_TYPES)
		return error_new("more than the limit of %d memory objects", MAX_MEMORY_TYPES);
	if ((err = criteria_check_name(session, name)))
		return err;
	if (mentions(expression, name))
		return error_new("%s is defined by itself", name);
	vector_push(types, (struct memory_type){ xstrdup(name), xstrdup(expression), false,
						 is_from_model });
	if (memory_type_has_data(session, &vector_last(types)) &&
	    (err = query_compile(&query, session, expression)))
		remove_type(types, types->count - 1);
	return err;
}

static bool is_in_use(const struct criteria *criteria, const char *name)
{
	vector_for_each (type, &criteria->memory_types)
		if (mentions(type->expression, name))
			return true;
	vector_for_each (index, &criteria->indexes)
		if (mentions(index->expression, name))
			return true;
	return mentions(criteria->filter, name);
}

struct error *memory_type_drop(struct session *session, const char *name)
{
	memory_type_list *types = &session->criteria->memory_types;
	const struct memory_type *type = memory_type_find(session, name);

	if (!type)
		return error_new("there is no memory object %s; 'mobj_list' lists them", name);
	if (type->is_built_in)
		return error_new("%s is built in", type->name);
	if (is_in_use(session->criteria, name))
		return error_new("%s is used by the filter or by another definition", type->name);
	query_deinit(&session->criteria->query);
	remove_type(types, (size_t)(type - types->items));
	return NULL;
}

void memory_types_drop_model(struct session *session)
{
	memory_type_list *types = &session->criteria->memory_types;

	query_deinit(&session->criteria->query);
	for (size_t i = types->count; i-- > 0;)
		if (types->items[i].is_from_model &&
		    !is_in_use(session->criteria, types->items[i].name))
			remove_type(types, i);
}
