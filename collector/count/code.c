#include "config.h"

#include "collector/count/code.h"

#include <fcntl.h>
#include <sys/stat.h>

#include "collector/base/text.h"
#include "collector/format/imported.h"
#include "collector/object/object_cache.h"

enum {
	SYMBOL_SHIFT = 32 /* code without a file: each function has such a range of offsets */
};

struct namer {
	struct code_files *files;
	const struct callgrind *profile;
	const struct valgrind_log *log;
	struct writer *writer;
	struct map file_ids, named_ids;
	struct named {
		struct buffer lines;
		uint32_t size;
	} * named; /* by symbol */
};

static struct object *open_file(struct code_files *files, const char *path)
{
	struct stat status;
	const bool is_regular = !stat(path, &status) && S_ISREG(status.st_mode);

	if (!files->cache)
		files->cache = object_cache_create();
	return object_cache_add_file(
		files->cache, is_regular ? open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK) : -1,
		path);
}

const struct object *code_files_find(struct code_files *files, const char *path)
{
	size_t i = 0;

	while (i < files->objects.count && !text_equal(files->objects.items[i]->path, path))
		i++;
	if (i == files->objects.count)
		vector_push(&files->objects, open_file(files, path));

	const struct object *object = files->objects.items[i];
	return object->type == OBJECT_ELF && object->mtime <= files->not_after ? object : NULL;
}

struct error *code_files_finish(struct code_files *files)
{
	struct error *err = files->archiver ? archiver_finish(TAKE(files->archiver)) : NULL;

	if (files->cache)
		object_cache_destroy(TAKE(files->cache));
	vector_deinit(&files->objects);
	return err;
}

uint32_t code_files_store(struct code_files *files, const struct object *object,
			  struct writer *writer, struct map *ids)
{
	struct map_entry *entry = map_insert(ids, object->index);

	if (!entry->value) {
		AUTO_FREE char *archive = archive_name(object);
		const struct stored_object stored = { STORED_ELF,	object->path,
						      object->build_id, object->build_id_size,
						      object->size,	object->mtime,
						      archive };

		entry->value = writer_add_object(writer, &stored);
		if (files->archiver)
			archiver_add(files->archiver, object);
	}
	return (uint32_t)entry->value;
}

static bool holds_code(const struct object *object, uint64_t offset)
{
	const struct segment *segment = object ? object_segment(object, offset) : NULL;

	return segment && segment->is_executable;
}

/* Callgrind knows the object only of .text: stubs and .init come with run-time addresses. */
static const struct object *locate(struct namer *namer, uint64_t path, uint64_t *address)
{
	if (!namer->profile->has_addresses)
		return NULL;
	if (path != CALLGRIND_UNKNOWN) {
		const struct object *object =
			code_files_find(namer->files, namer->profile->texts.items[path]);

		return holds_code(object, *address) ? object : NULL;
	}
	for (size_t i = namer->log ? namer->log->objects.count : 0; i--;) {
		const struct valgrind_object *loaded = &namer->log->objects.items[i];
		const struct object *object = code_files_find(namer->files, loaded->path);

		if (holds_code(object, *address - loaded->bias)) {
			*address -= loaded->bias;
			return object;
		}
	}
	return NULL;
}

static uint32_t named_id(struct namer *namer, uint64_t path)
{
	struct map_entry *entry = map_insert(&namer->named_ids, path);
	const struct stored_object stored = { .type = STORED_GENERATED,
					      .path = path ? namer->profile->texts.items[path]
							   : IMPORT_OBJECT_PATH };

	if (!entry->value)
		entry->value = writer_add_object(namer->writer, &stored);
	return (uint32_t)entry->value;
}

static struct stored_frame frame_of(struct namer *namer, const uint64_t *place)
{
	const uint64_t *symbol = key_at(&namer->profile->symbols, place[PLACE_SYMBOL]);
	uint64_t offset = place[PLACE_ADDRESS];
	const struct object *object = locate(namer, symbol[SYM_OBJECT], &offset);

	if (object)
		return (struct stored_frame){ .offset = offset,
					      .object = code_files_store(namer->files, object,
									 namer->writer,
									 &namer->file_ids) };
	offset = import_artificial(namer->profile->texts.items[symbol[SYM_NAME]]);
	if (offset != ARTIFICIAL_COUNT)
		return (struct stored_frame){ .offset = offset };

	struct named *named = &namer->named[place[PLACE_SYMBOL]];
	const uint32_t line =
		place[PLACE_FILE] == symbol[SYM_FILE] ? (uint32_t)place[PLACE_LINE] : 0;
	const uint32_t pair[] = { htole32(named->size), htole32(line) };
	buffer_append(&named->lines, pair, sizeof(pair));
	return (struct stored_frame){ .offset = place[PLACE_SYMBOL] << SYMBOL_SHIFT | named->size++,
				      .object = named_id(namer, symbol[SYM_OBJECT]) };
}

static void write_symbol(struct namer *namer, uint64_t index)
{
	const uint64_t *symbol = key_at(&namer->profile->symbols, index);
	char *const *texts = namer->profile->texts.items;
	struct named *named = &namer->named[index];
	struct record record = { .type = RECORD_SYMBOL };

	record_number(&record, SYMBOL_OBJECT, named_id(namer, symbol[SYM_OBJECT]));
	record_number(&record, SYMBOL_OFFSET, index << SYMBOL_SHIFT);
	record_number(&record, SYMBOL_SIZE, named->size);
	record_text(&record, SYMBOL_NAME, texts[symbol[SYM_NAME]]);
	if (symbol[SYM_FILE] != CALLGRIND_UNKNOWN) {
		record_text(&record, SYMBOL_SOURCE, texts[symbol[SYM_FILE]]);
		record_bytes(&record, SYMBOL_LINES, named->lines.data, named->lines.size);
	}
	writer_add_record(namer->writer, &record);
	buffer_deinit(&named->lines);
}

struct stored_frame *code_frames(struct code_files *files, const struct callgrind *profile,
				 const struct valgrind_log *log, struct writer *writer)
{
	struct stored_frame *frames = xcalloc(profile->places.keys.count + 1, sizeof(*frames));
	struct namer namer = { .files = files, .profile = profile, .log = log, .writer = writer };

	namer.named = xcalloc(profile->symbols.keys.count + 1, sizeof(*namer.named));
	for (size_t i = 0; i < profile->places.keys.count; i++)
		frames[i] = frame_of(&namer, key_at(&profile->places, i));
	for (size_t i = 0; i < profile->symbols.keys.count; i++)
		if (namer.named[i].size)
			write_symbol(&namer, i);
	free(namer.named);
	map_deinit(&namer.file_ids);
	map_deinit(&namer.named_ids);
	return frames;
}
