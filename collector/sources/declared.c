#include "config.h"

#include "collector/sources/declared.h"

#include "collector/sources/collection.h"

/* As the unwinder gives a frame. Code without a file has no object here, and its address. */
struct place {
	const struct object *object;
	uint64_t offset;
};

struct declared_function {
	struct place start;
	uint64_t address, size;
	struct buffer attributes; /* of its symbol record, but for the object and offset */
	uint64_t stored_offset;	  /* 0 until an event falls in it */
};

static void function_destroy(struct declared_function *function)
{
	buffer_deinit(&function->attributes);
	free(function);
}

void declared_deinit(struct declared_code *code)
{
	vector_for_each (function, &code->functions)
		function_destroy(*function);
	vector_deinit(&code->functions);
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

/* The index of the first function that ends after @place. */
static size_t first_after(const struct declared_code *code, struct place place)
{
	size_t low = 0, high = code->functions.count;

	while (low < high) {
		const size_t middle = low + (high - low) / 2;
		const struct declared_function *function = code->functions.items[middle];

		if (function->start.object == place.object
			    ? function->start.offset + function->size <= place.offset
			    : (uintptr_t)function->start.object < (uintptr_t)place.object)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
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

	function_destroy(*slot);
	memmove(slot, slot + 1, (--code->functions.count - index) * sizeof(*slot));
}

void declared_load(struct process *process, const struct declaration *declaration)
{
	struct declared_code *code = &process->declared;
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
		.start = place_of(process, declaration->address),
		.address = declaration->address,
		.size = declaration->size,
		.attributes = record.attributes,
	};

	const size_t index = first_after(code, function->start);
	while (overlapping(code, index, function->start, function->size))
		remove_at(code, index);
	vector_reserve(&code->functions, code->functions.count + 1);

	struct declared_function **slot = code->functions.items + index;
	memmove(slot + 1, slot, (code->functions.count++ - index) * sizeof(*slot));
	*slot = function;
}

void declared_unload(struct process *process, uint64_t address)
{
	struct declared_code *code = &process->declared;

	/* By address, since its mapping may have gone already. */
	for (size_t i = code->functions.count; i-- > 0;)
		if (code->functions.items[i]->address == address)
			remove_at(code, i);
}

static void store(struct process *process, struct declared_function *function)
{
	const struct stored_object object = { .type = STORED_GENERATED, .path = "" };
	struct declared_code *code = &process->declared;
	struct record record = { .type = RECORD_SYMBOL };

	if (!code->stored_object)
		code->stored_object = writer_add_object(process->writer, &object);
	function->stored_offset = code->stored_size + 1;
	code->stored_size += function->size + 1;
	record_number(&record, SYMBOL_OBJECT, code->stored_object);
	record_number(&record, SYMBOL_OFFSET, function->stored_offset);
	buffer_append(&record.attributes, function->attributes.data, function->attributes.size);
	process_add_record(process, &record);
}

bool declared_place(struct process *process, const struct unwound_frame *frame,
		    struct stored_frame *ret, uint64_t *ret_function)
{
	const struct declared_code *code = &process->declared;

	if (!code->functions.count)
		return false;

	const struct place place = place_in(frame->object, frame->offset - frame->is_return);
	struct declared_function *function = overlapping(code, first_after(code, place), place, 1);
	if (!function)
		return false;
	if (!function->stored_offset)
		store(process, function);
	ret->object = code->stored_object;
	ret->offset = function->stored_offset + (frame->offset - function->start.offset);
	*ret_function = function->stored_offset;
	return true;
}
