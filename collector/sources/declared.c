#include "config.h"

#include "collector/sources/declared.h"

#include "collector/sources/collection.h"
#include "collector/sources/generated/lookout.h"

enum {
	MAX_FUNCTIONS = 500000,
	MAX_UNNAMED = 1 << 20,
};

/* As the unwinder gives a frame. Code without a file has no object here, and its address. */
struct place {
	const struct object *object;
	uint64_t offset;
};

struct declared_function {
	struct place start;
	uint64_t address, size;
	struct buffer attributes; /* of its symbol record, but for the object and offset */
	void *detail;
	uint64_t serial;
	bool may_name_earlier;
	uint32_t stored_object; /* 0 until an event falls in it */
	uint64_t stored_offset;
};

static void function_destroy(struct declared_function *function)
{
	buffer_deinit(&function->attributes);
	free(function->detail);
	free(function);
}

void declared_deinit(struct declared_code *code)
{
	vector_for_each (function, &code->functions)
		function_destroy(*function);
	vector_deinit(&code->functions);
	map_deinit(&code->unnamed);
}

void declared_inherit(struct declared_code *code, const struct declared_code *parent)
{
	vector_for_each (original, &parent->functions) {
		const struct declared_function *from = *original;
		struct declared_function *copy = NEW(struct declared_function);

		*copy = (struct declared_function){ .start = from->start,
						    .address = from->address,
						    .size = from->size };
		buffer_append(&copy->attributes, from->attributes.data, from->attributes.size);
		vector_push(&code->functions, copy);
	}
}

static struct place place_in(const struct object *object, uint64_t offset)
{
	return (struct place){ object && object->type != OBJECT_ANONYMOUS ? object : NULL, offset };
}

static struct place place_of(struct process *process, uint64_t address)
{
	/* Not every engine hears of new mappings. */
	if (!address_space_find(process->space, address))
		error_destroy(address_space_reload(process->space));

	const struct mapping *mapping = address_space_find(process->space, address);
	return mapping ? place_in(mapping->object, address - mapping->bias)
		       : place_in(NULL, address);
}

static bool is_before(const struct declared_function *function, struct place place)
{
	return function->start.object == place.object
		       ? function->start.offset + function->size <= place.offset
		       : (uintptr_t)function->start.object < (uintptr_t)place.object;
}

/* The index of the first function that ends after @place. */
static size_t first_after(const struct declared_code *code, struct place place)
{
	return BISECT(i, 0, code->functions.count, is_before(code->functions.items[i], place));
}

/* Function @index, if it starts before the end of the @size bytes at @place. */
static struct declared_function *overlapping(const struct declared_code *code, size_t index,
					     struct place place, uint64_t size)
{
	struct declared_function *function =
		index < code->functions.count ? code->functions.items[index] : NULL;

	return function && function->start.object == place.object &&
			       function->start.offset < place.offset + size
		       ? function
		       : NULL;
}

static void remove_at(struct declared_code *code, size_t index)
{
	struct declared_function **slot = code->functions.items + index;

	/* Its symbol covers these addresses for good, so later code needs another object. */
	if (code->unnamed_object && (*slot)->stored_object == code->unnamed_object) {
		code->unnamed_object = 0;
		map_clear(&code->unnamed);
	}
	function_destroy(*slot);
	memmove(slot, slot + 1, (--code->functions.count - index) * sizeof(*slot));
}

static struct declared_function *function_at(const struct declared_code *code, struct place place)
{
	return overlapping(code, first_after(code, place), place, 1);
}

static struct declared_function *function_create(struct process *process,
						 const struct declaration *declaration)
{
	struct declared_function *function = NEW(struct declared_function);
	struct record record = { .type = RECORD_SYMBOL };

	record_number(&record, SYMBOL_SIZE, declaration->size);
	record_text(&record, SYMBOL_NAME,
		    declaration->name ? declaration->name : declaration->alias);
	record_text(&record, SYMBOL_ALIAS, declaration->alias);
	record_text(&record, SYMBOL_SOURCE, declaration->source);
	if (declaration->lines_size)
		record_bytes(&record, SYMBOL_LINES, declaration->lines, declaration->lines_size);
	*function = (struct declared_function){
		.start = declaration->origin == DECLARED_BY_CALL
				 ? place_of(process, declaration->address)
				 : place_in(NULL, declaration->address),
		.serial = ++process->declared.serial,
		.address = declaration->address,
		.size = declaration->size,
		.attributes = record.attributes,
		.detail = declaration->detail,
	};
	return function;
}

static bool is_same(const struct declared_function *a, const struct declared_function *b)
{
	return a->start.offset == b->start.offset && a->attributes.size == b->attributes.size &&
	       !memcmp(a->attributes.data, b->attributes.data, a->attributes.size);
}

static bool has_room(struct process *process)
{
	struct declared_code *code = &process->declared;

	if (code->functions.count < MAX_FUNCTIONS)
		return true;
	if (!code->is_full)
		collection_message(
			process->collection, SEVERITY_WARNING,
			"process %d has more than %d generated functions; the rest get no names",
			process->pid, MAX_FUNCTIONS);
	code->is_full = true;
	return false;
}

uint64_t declared_load(struct process *process, const struct declaration *declaration)
{
	struct declared_code *code = &process->declared;

	if (declaration->address + declaration->size <= declaration->address) {
		free(declaration->detail);
		return 0;
	}

	struct declared_function *function = function_create(process, declaration);
	const size_t index = first_after(code, function->start);
	struct declared_function *old = overlapping(code, index, function->start, function->size);
	if (old && is_same(old, function)) {
		free(old->detail);
		old->detail = TAKE(function->detail);
		function_destroy(function);
		return old->serial = code->serial;
	}
	if (!old && !has_room(process)) {
		function_destroy(function);
		return 0;
	}
	function->may_name_earlier = !old && declaration->origin == DECLARED_IN_MAP;
	while (overlapping(code, index, function->start, function->size))
		remove_at(code, index);
	vector_reserve(&code->functions, code->functions.count + 1);

	struct declared_function **slot = code->functions.items + index;
	memmove(slot + 1, slot, (code->functions.count++ - index) * sizeof(*slot));
	*slot = function;
	return function->serial;
}

void declared_unload(struct process *process, uint64_t address)
{
	struct declared_code *code = &process->declared;

	/* By address, since its mapping may have gone already. */
	for (size_t i = code->functions.count; i-- > 0;)
		if (code->functions.items[i]->address == address)
			remove_at(code, i);
}

void declared_withdraw(struct process *process, uint64_t address, uint64_t serial)
{
	struct declared_code *code = &process->declared;
	const struct place place = place_in(NULL, address);
	const struct declared_function *function = function_at(code, place);

	if (serial && function && function->serial == serial)
		remove_at(code, first_after(code, place));
}

void *declared_detail(const struct process *process, uint64_t address)
{
	const struct declared_function *function =
		function_at(&process->declared, place_in(NULL, address));

	return function ? function->detail : NULL;
}

static uint32_t need_object(struct process *process, uint32_t *id, const char *path)
{
	const struct stored_object object = { .type = STORED_GENERATED, .path = path };

	if (!*id)
		*id = writer_add_object(process->writer, &object);
	return *id;
}

static void store_at(struct process *process, struct declared_function *function, uint32_t object,
		     uint64_t offset)
{
	struct record record = { .type = RECORD_SYMBOL };

	function->stored_object = object;
	function->stored_offset = offset;
	record_number(&record, SYMBOL_OBJECT, object);
	record_number(&record, SYMBOL_OFFSET, offset);
	buffer_append(&record.attributes, function->attributes.data, function->attributes.size);
	process_add_record(process, &record);
}

void declared_name_earlier(struct process *process)
{
	struct declared_code *code = &process->declared;
	struct map waiting = { 0 };

	map_for_each (entry, &code->unnamed) {
		struct declared_function *function = function_at(code, place_in(NULL, entry->key));

		if (!function)
			map_insert(&waiting, entry->key);
		else if (function->may_name_earlier && !function->stored_object)
			store_at(process, function, code->unnamed_object, function->address);
	}
	map_deinit(&code->unnamed);
	code->unnamed = waiting;
}

bool declared_place(struct process *process, const struct unwound_frame *frame,
		    struct stored_frame *ret, uint64_t *ret_function)
{
	struct declared_code *code = &process->declared;
	const struct place place = place_in(frame->object, frame->offset - frame->is_return);
	const bool is_anonymous = frame->object && !place.object;
	struct declared_function *function = function_at(code, place);

	/* A child has names from its parent, but has yet to look for its own. */
	if (is_anonymous && (!function || !lookout_has_looked(process))) {
		lookout_wonder(process);
		function = function_at(code, place);
	}
	if (!function && !is_anonymous)
		return false;
	if (!function) {
		if (code->unnamed.count < MAX_UNNAMED)
			map_insert(&code->unnamed, place.offset);
		ret->object = need_object(process, &code->unnamed_object, frame->object->path);
		ret->offset = frame->offset;
		*ret_function = 0;
		return true;
	}
	if (!function->stored_object) {
		store_at(process, function, need_object(process, &code->stored_object, ""),
			 code->stored_size + 1);
		code->stored_size += function->size + 1;
	}
	ret->object = function->stored_object;
	ret->offset = function->stored_offset + (frame->offset - function->start.offset);
	*ret_function = function->stored_offset;
	return true;
}
