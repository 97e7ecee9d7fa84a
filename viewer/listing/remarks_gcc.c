/* GCC's remarks, from -fsave-optimization-record and from -fopt-info. */
#include "config.h"

#include <jansson.h>

#include "collector/base/text.h"
#include "viewer/listing/remarks.h"

DEFINE_AUTO(json_t, json_decref)

static const char *string_at(const json_t *object, const char *key)
{
	return json_string_value(json_object_get(object, key)) ?: "";
}

/* The value after @punctuation, or NULL. A whole record as a tree would take gigabytes. */
static json_t *next_value(const char **at, const char *end, const char *punctuation)
{
	json_error_t error;

	for (; *punctuation; punctuation++, ++*at) {
		*at += strspn(*at, " \t\r\n");
		if (**at != *punctuation)
			return NULL;
	}
	json_t *value = json_loadb(*at, end - *at, JSON_DISABLE_EOF_CHECK, &error);
	if (value)
		*at += error.position;
	return value;
}

/* Sets the name and groups of each pass in @topics, by its id. Passes nest. */
static void list_passes(json_t *passes, json_t *topics)
{
	AUTO(json_decref) json_t *queue = json_array();

	json_array_extend(queue, passes);
	for (size_t i = 0; i < json_array_size(queue); i++) {
		const json_t *pass = json_array_get(queue, i);
		const json_t *groups = json_object_get(pass, "optgroups");
		AUTO_DEINIT(buffer_deinit) struct buffer topic = { 0 };

		buffer_printf(&topic, "%s %s", string_at(pass, "type"), string_at(pass, "name"));
		for (size_t group = 0; group < json_array_size(groups); group++)
			buffer_printf(&topic, " %s_",
				      json_string_value(json_array_get(groups, group)) ?: "");
		json_object_set_new(topics, string_at(pass, "id"),
				    json_string(buffer_string(&topic)));
		json_array_extend(queue, json_object_get(pass, "children"));
	}
}

/* Notes, and all that is nested in a scope, are meant for GCC's own developers. */
static void add_record(struct remarks *remarks, const json_t *record, const json_t *topics)
{
	const json_t *location = json_object_get(record, "location");
	const json_t *message = json_object_get(record, "message");
	const bool was_done = text_equal(string_at(record, "kind"), "success");
	AUTO_DEINIT(buffer_deinit) struct buffer text = { 0 };

	if (!was_done && !text_equal(string_at(record, "kind"), "failure"))
		return;
	for (size_t i = 0; i < json_array_size(message); i++) {
		const json_t *item = json_array_get(message, i);

		buffer_printf(&text, "%s%s%s%s", json_string_value(item) ?: "",
			      string_at(item, "expr"), string_at(item, "stmt"),
			      string_at(item, "symtab_node"));
	}
	remarks_add(remarks,
		    (struct source_line){ string_at(location, "file"),
					  json_integer_value(json_object_get(location, "line")) },
		    was_done, string_at(topics, string_at(record, "pass")), buffer_string(&text));
}

/* The file is [header, passes, [record...]]. */
struct error *remarks_read_gcc_record(struct remarks *remarks, struct buffer *text)
{
	const char *start = buffer_string(text), *at = start, *end = at + text->size;
	AUTO(json_decref) json_t *header = next_value(&at, end, "[");
	AUTO(json_decref) json_t *passes = next_value(&at, end, ",");
	AUTO(json_decref) json_t *topics = json_object();
	const json_t *generator = json_object_get(header, "generator");

	if (!generator || !passes)
		return error_new("it is not one of GCC's optimization records");
	if (!remarks->compiler)
		remarks->compiler = xasprintf("%s %s", string_at(generator, "name"),
					      string_at(generator, "version"));
	list_passes(passes, topics);
	for (json_t *record = next_value(&at, end, ",["); record;
	     record = next_value(&at, end, ",")) {
		add_record(remarks, record, topics);
		json_decref(record);
	}
	return *at == ']' ? NULL : error_new("bad JSON after byte %td", at - start);
}

/* Lines such as `x.c:3:8: optimized: loop vectorized`, among others. */
struct error *remarks_read_gcc_text(struct remarks *remarks, struct buffer *text)
{
	for (char *rest = buffer_string(text); rest;) {
		char *line = strsep(&rest, "\n");
		char *done = strstr(line, ": optimized: ");
		char *kind = done ?: strstr(line, ": missed: ");

		if (!kind)
			continue;
		const char *message = strchr(kind + 1, ':') + 1;
		const char *file = strsep(&line, ":");
		remarks_add(remarks, (struct source_line){ file, strtoul(line, NULL, 10) }, done,
			    message, message);
	}
	return NULL;
}
