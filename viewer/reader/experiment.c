#include "config.h"

#include "viewer/reader/experiment.h"

#include <inttypes.h>
#include <sys/stat.h>

#include "collector/base/clock.h"
#include "collector/base/file.h"
#include "collector/base/text.h"
#include "viewer/reader/data_file.h"
#include "viewer/reader/derived.h"
#include "viewer/reader/foreign.h"
#include "viewer/reader/records.h"
#include "viewer/reader/stacks.h"

enum {
	MAX_PROBLEMS = 10,
	MAX_NOTES_SIZE = 4 << 20,
};

const char *experiment_keep(struct experiment *experiment, char *text)
{
	vector_push(&experiment->strings, text);
	return text;
}

static void add_problem(struct experiment *experiment, char *text)
{
	vector_push(&experiment->problems, experiment_keep(experiment, text));
}

void experiment_damage(struct experiment *experiment, const char *format, ...)
{
	va_list args;

	experiment->is_damaged = true;
	if (experiment->problems.count == MAX_PROBLEMS)
		add_problem(experiment, xstrdup("damaged in more places than are listed"));
	if (experiment->problems.count > MAX_PROBLEMS)
		return;
	va_start(args, format);
	AUTO_FREE char *what = xvasprintf(format, args);
	va_end(args);
	AUTO_FREE char *text = xasprintf("damaged: %s", what);
	vector_for_each (problem, &experiment->problems)
		if (text_equal(*problem, text))
			return;
	add_problem(experiment, TAKE(text));
}

static void report_chunk(struct experiment *experiment, const struct chunk *chunk, const char *why)
{
	static const char *const contents[] = {
		[CHUNK_RECORDS] = "records", [CHUNK_FRAMES] = "frames", [CHUNK_STACKS] = "stacks",
		[CHUNK_EVENTS] = "events",   [CHUNK_TOTALS] = "totals",
	};
	const uint16_t type = chunk->header.type;

	experiment_damage(experiment, "the chunk of %" PRIu32 " %s at byte %" PRIu64 " %s",
			  chunk->header.count,
			  type && type < ARRAY_SIZE(contents) ? contents[type] : "items",
			  chunk->offset, why);
}

void experiment_malformed(struct experiment *experiment, const struct chunk *chunk)
{
	report_chunk(experiment, chunk, "cannot be decoded");
}

static bool take_chunk(struct experiment *experiment, struct data_file *file,
		       const struct chunk *chunk)
{
	const struct chunk_header *header = &chunk->header;
	struct cursor payload;

	switch (header->type) {
	case CHUNK_RECORDS:
		return data_file_unpack(file, header, &payload) &&
		       records_read(experiment, payload, header->count);
	case CHUNK_FRAMES:
		return data_file_unpack(file, header, &payload) &&
		       frames_read(experiment, payload, header);
	case CHUNK_STACKS:
		return data_file_unpack(file, header, &payload) &&
		       stacks_read(experiment, payload, header);
	case CHUNK_EVENTS:
	case CHUNK_TOTALS:
		if (!experiment_kind(experiment, header->kind)) {
			experiment_damage(experiment, "events without a description are left out");
			return true;
		}
		vector_push(&experiment->event_chunks, *chunk);
		experiment->last_time = MAX(experiment->last_time, header->last_time);
		return true;
	default:
		return true;
	}
}

/* Returns the number of bytes at the end that are only the start of a chunk. */
static uint64_t read_chunks(struct experiment *experiment, struct data_file *file)
{
	uint64_t offset = FILE_HEADER_SIZE, sequence = 0;

	while (file->size - offset >= CHUNK_HEADER_SIZE) {
		struct chunk chunk;
		const bool found = data_file_find_chunk(file, offset, &chunk);

		if (chunk.offset != offset)
			experiment_damage(experiment,
					  "bytes %" PRIu64 " to %" PRIu64 " are unreadable", offset,
					  chunk.offset - 1);
		else if (chunk.header.sequence > sequence)
			experiment_damage(experiment, "chunks are missing before byte %" PRIu64,
					  offset);
		if (!found)
			return 0;
		offset = chunk.offset + CHUNK_HEADER_SIZE + chunk.header.stored_size;
		if (offset > file->size)
			return file->size - chunk.offset;
		if (chunk.header.sequence < sequence) {
			report_chunk(experiment, &chunk, "is out of order");
			continue;
		}
		sequence = (uint64_t)chunk.header.sequence + 1;
		if (!data_file_load(file, &chunk)) {
			report_chunk(experiment, &chunk, "fails its checksum");
			/* Bytes may be missing from it, and the next chunk be nearer than it says.
			 */
			data_file_find_chunk(file, chunk.offset + CHUNK_HEADER_SIZE, &chunk);
			offset = MIN(offset, chunk.offset);
		} else if (!take_chunk(experiment, file, &chunk)) {
			experiment_malformed(experiment, &chunk);
		}
	}
	return file->size - offset;
}

static struct error *read_data(struct experiment *experiment)
{
	AUTO_DEINIT(data_file_close) struct data_file file;
	struct error *err = data_file_open(&file, experiment->data_path);

	if (err)
		return err;
	experiment->state = file.is_locked ? EXPERIMENT_LIVE : EXPERIMENT_CUT_SHORT;
	const uint64_t partial = read_chunks(experiment, &file);
	if (experiment->state == EXPERIMENT_LIVE && experiment_is_summed(experiment)) {
		experiment->held = NEW(struct data_file);
		*experiment->held = (struct data_file){ take_fd(&file.fd), .size = file.size };
	}
	if (file.is_locked)
		return NULL;
	if (!experiment->has_run && !experiment->event_chunks.count)
		return error_new("%s is %s: nothing in it can be read", experiment->data_path,
				 experiment->is_damaged ? "damaged" : "cut short");
	if (experiment->state == EXPERIMENT_CUT_SHORT)
		add_problem(experiment,
			    xasprintf("incomplete: the recording was cut short, and whatever "
				      "followed its first %.3f s is missing",
				      seconds_from_ns(experiment->last_time)));
	else if (partial)
		experiment_damage(experiment, "its last %" PRIu64 " bytes are unreadable", partial);
	return NULL;
}

static void read_notes(struct experiment *experiment)
{
	AUTO_FREE char *path = path_join(experiment->path, EXPERIMENT_NOTES);
	AUTO_DEINIT(buffer_deinit) struct buffer notes = { 0 };
	struct stat status;

	if (stat(path, &status) == 0 && S_ISREG(status.st_mode)) {
		AUTO(error_destroy) struct error *err = file_read(path, MAX_NOTES_SIZE, &notes);

		if (err)
			add_problem(experiment, xstrdup(err->message));
	}
	experiment->notes = experiment_keep(experiment, buffer_take_string(&notes));
}

static struct error *check_directory(const struct experiment *experiment)
{
	struct stat status;

	if (stat(experiment->path, &status))
		return error_from_errno(errno, "cannot open experiment %s", experiment->path);
	if (!S_ISDIR(status.st_mode))
		return error_new("%s is not an experiment: it is not a directory",
				 experiment->path);
	if (stat(experiment->data_path, &status) == 0 || errno != ENOENT)
		return NULL;
	struct error *err = foreign_refuse_experiment(experiment->path);
	return err ? err
		   : error_new("%s is not a Dwell experiment: it has no file named %s",
			       experiment->path, EXPERIMENT_DATA);
}

struct error *experiment_open(const char *path, struct experiment **ret)
{
	AUTO(experiment_destroy) struct experiment *experiment = NEW(struct experiment);
	size_t length = strlen(path);
	struct error *err;

	while (length > 1 && path[length - 1] == '/')
		length--;
	path = experiment->path = experiment_keep(experiment, xstrndup(path, length));
	experiment->data_path = experiment_keep(experiment, path_join(path, EXPERIMENT_DATA));
	records_init(experiment);
	stacks_init(experiment);
	if (foreign_is_folded(path)) {
		if (!(err = foreign_read_folded(experiment)))
			*ret = TAKE(experiment);
		return error_wrap(err, "%s is not an experiment", path);
	}
	if ((err = check_directory(experiment)) || (err = read_data(experiment)))
		return err;
	read_notes(experiment);

	AUTO_FREE char *own = path_join(path, EXPERIMENT_ARCHIVES);
	const bool uses_founders =
		(*experiment->run.lineage || *path_base(path) == '_') && access(own, F_OK) != 0;
	experiment->archives = experiment_keep(
		experiment, uses_founders ? path_join(path, "../" EXPERIMENT_ARCHIVES) : TAKE(own));
	*ret = TAKE(experiment);
	return NULL;
}

void experiment_shift(struct experiment *experiment, uint64_t shift)
{
	experiment->run.epoch -= shift;
	experiment->run.start_time += shift;
	experiment->ending.time += shift;
	experiment->last_time += shift;
	vector_for_each (kind, &experiment->kinds)
		kind->time_shift += shift;
	vector_for_each (setting, &experiment->settings)
		setting->time += shift;
	vector_for_each (point, &experiment->points)
		point->time += shift;
	vector_for_each (message, &experiment->messages)
		message->time += shift;
	vector_for_each (thread, &experiment->threads) {
		thread->start_time += shift;
		thread->end_time += thread->end_time ? shift : 0;
	}
	vector_for_each (chunk, &experiment->event_chunks) {
		chunk->header.first_time += shift;
		chunk->header.last_time += shift;
	}
}

void experiment_destroy(struct experiment *experiment)
{
	if (!experiment)
		return;
	records_deinit(experiment);
	stacks_deinit(experiment);
	vector_deinit(&experiment->event_chunks);
	vector_deinit(&experiment->problems);
	vector_for_each (text, &experiment->strings)
		free(*text);
	vector_deinit(&experiment->strings);
	derived_destroy(experiment->derived);
	if (experiment->held)
		data_file_close(experiment->held);
	free(experiment->held);
	free(experiment->folded_values);
	free(experiment);
}

const char *experiment_setting(const struct experiment *experiment, const char *name)
{
	for (size_t i = experiment->settings.count; i-- > 0;)
		if (text_equal(experiment->settings.items[i].name, name))
			return experiment->settings.items[i].value;
	return NULL;
}

struct kind *experiment_kind(const struct experiment *experiment, uint64_t id)
{
	const struct map_entry *entry = map_find(&experiment->kind_indexes, id);

	return entry ? &experiment->kinds.items[entry->value] : NULL;
}

bool kind_is(const struct kind *kind, const struct kind_spec *spec)
{
	return strcmp(kind->name, spec->name) == 0 && kind->fields.count >= spec->field_count;
}

const struct kind *experiment_kind_like(const struct experiment *experiment,
					const struct kind_spec *spec)
{
	vector_for_each (kind, &experiment->kinds)
		if (kind_is(kind, spec))
			return kind;
	return NULL;
}

bool experiment_is_summed(const struct experiment *experiment)
{
	vector_for_each (kind, &experiment->kinds)
		vector_for_each (field, &kind->fields)
			if (field->flags & FIELD_COUNTS)
				return true;
	return false;
}

const struct stored_thread *experiment_thread(const struct experiment *experiment, uint64_t id)
{
	const struct map_entry *entry = map_find(&experiment->thread_indexes, id);

	return entry ? &experiment->threads.items[entry->value] : NULL;
}
