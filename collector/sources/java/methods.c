#include "config.h"

#include "collector/sources/java/methods.h"

#include <string.h>

#include "collector/base/cleanup.h"

#define JAVA_OBJECT_PATH "<Java>"

enum {
	LINE_SIZE = 2 * sizeof(uint32_t)
};

void java_methods_deinit(struct java_methods *methods)
{
	vector_deinit(&methods->list);
	map_deinit(&methods->by_id);
	map_deinit(&methods->by_address);
	buffer_deinit(&methods->descriptions);
}

static void index_method(struct map *index, uint64_t key, size_t number)
{
	if (key && key != MAP_NO_KEY)
		map_insert(index, key)->value = number;
}

bool java_methods_add_class(struct java_methods *methods, struct cursor body)
{
	const size_t class_at = methods->descriptions.size;
	const uint8_t *start = body.next;

	buffer_append(&methods->descriptions, start, cursor_left(&body));
	cursor_string(&body);
	cursor_string(&body);
	while (cursor_left(&body) && !body.failed) {
		const uint64_t id = cursor_u64(&body), address = cursor_u64(&body);
		struct java_method method = { .bytecodes = cursor_u64(&body),
					      .class_at = class_at };

		method.size = cursor_u32(&body);
		method.name_at = class_at + (size_t)(body.next - start);
		cursor_string(&body);
		cursor_string(&body);
		cursor_bytes(&body, (size_t)cursor_u32(&body) * LINE_SIZE);
		if (body.failed || method.size > UINT16_MAX)
			return false;
		vector_push(&methods->list, method);
		index_method(&methods->by_id, id, methods->list.count);
		index_method(&methods->by_address, address, methods->list.count);
	}
	return !body.failed;
}

struct java_method *java_methods_find(const struct java_methods *methods, const struct map *index,
				      uint64_t key)
{
	const struct map_entry *entry = map_find(index, key);

	return entry ? &methods->list.items[entry->value - 1] : NULL;
}

static struct cursor description_at(const struct java_methods *methods, size_t position)
{
	return cursor_over(methods->descriptions.data + position,
			   methods->descriptions.size - position);
}

/* Ljava/util/Map; is java.util.Map. A hidden class ends in its address, which differs by run. */
static void append_class(struct buffer *out, const char *signature)
{
	for (const char *at = signature + !!*signature; *at && !strchr(";.", *at); at++)
		buffer_append_byte(out, *at == '/' ? '.' : *at);
}

/* Returns what follows the type at @at. */
static const char *append_type(struct buffer *out, const char *at)
{
	static const char letters[] = "BCDFIJSZ";
	static const char *const names[] = { "byte", "char", "double", "float",
					     "int",  "long", "short",  "boolean" };
	size_t dimensions = strspn(at, "[");

	at += dimensions;
	if (*at == 'L') {
		const char *end = strchrnul(at, ';'), *slash = memrchr(at, '/', (size_t)(end - at));
		const char *name = (slash ? slash : at) + 1;

		buffer_append(out, name, (size_t)(end - name));
		at = end;
	} else if (*at && strchr(letters, *at)) {
		buffer_append_string(out, names[strchr(letters, *at) - letters]);
	}
	while (dimensions--)
		buffer_append_string(out, "[]");
	return at + !!*at;
}

char *java_method_name(const struct java_methods *methods, const struct java_method *method)
{
	struct cursor class = description_at(methods, method->class_at);
	struct cursor own = description_at(methods, method->name_at);
	struct buffer name = { 0 };

	append_class(&name, cursor_string(&class));
	buffer_printf(&name, ".%s(", cursor_string(&own));

	const char *signature = cursor_string(&own), *first = signature + !!*signature;
	for (const char *at = first; *at && *at != ')'; at = append_type(&name, at))
		if (at != first)
			buffer_append_string(&name, ", ");
	buffer_append_byte(&name, ')');
	return buffer_take_string(&name);
}

/* In the folder of its package, by convention. */
static char *source_of(const struct java_methods *methods, const struct java_method *method)
{
	struct cursor class = description_at(methods, method->class_at);
	const char *signature = cursor_string(&class), *file = cursor_string(&class);
	const char *slash = strrchr(signature, '/');

	if (!*file)
		return NULL;
	return xasprintf("%.*s%s", slash ? (int)(slash - signature) : 0, signature + !!slash, file);
}

/* Offset 0 is for code that belongs to no bytecode, so each lies one further on. */
static void store(struct java_methods *methods, struct java_method *method, struct process *process)
{
	const struct stored_object object = { .type = STORED_GENERATED, .path = JAVA_OBJECT_PATH };
	AUTO_FREE char *name = java_method_name(methods, method);
	AUTO_FREE char *source = source_of(methods, method);
	AUTO_DEINIT(buffer_deinit) struct buffer lines = { 0 };
	struct cursor own = description_at(methods, method->name_at);
	struct record record = { .type = RECORD_SYMBOL };

	cursor_string(&own);
	cursor_string(&own);
	for (uint32_t left = cursor_u32(&own); left; left--) {
		const uint32_t offset = cursor_u32(&own) + 1, line = cursor_u32(&own);

		buffer_append(&lines, (const uint32_t[]){ offset, line }, LINE_SIZE);
	}
	if (!methods->stored_object)
		methods->stored_object = writer_add_object(process->writer, &object);
	method->stored_offset = methods->stored_size + 1;
	methods->stored_size += method->size + 2;
	record_number(&record, SYMBOL_OBJECT, methods->stored_object);
	record_number(&record, SYMBOL_OFFSET, method->stored_offset);
	record_number(&record, SYMBOL_SIZE, method->size + 1);
	record_text(&record, SYMBOL_NAME, name);
	record_text(&record, SYMBOL_SOURCE, source);
	if (lines.size)
		record_bytes(&record, SYMBOL_LINES, lines.data, lines.size);
	process_add_record(process, &record);
}

struct stored_frame java_method_frame(struct java_methods *methods, struct java_method *method,
				      struct process *process, uint32_t index,
				      uint64_t *ret_function)
{
	if (!method->stored_offset)
		store(methods, method, process);
	*ret_function = method->stored_offset;
	return (struct stored_frame){ method->stored_offset +
					      (index < method->size ? index + 1 : 0),
				      methods->stored_object, FRAME_MANAGED };
}
