/* pprof's profile.proto, compressed with gzip. Fields may come in any order, so it is streamed. */
#include "config.h"

#include <zlib.h>

#include "collector/base/text.h"
#include "viewer/export/job.h"

enum profile_field {
	PROFILE_SAMPLE_TYPE = 1,
	PROFILE_SAMPLE = 2,
	PROFILE_MAPPING = 3,
	PROFILE_LOCATION = 4,
	PROFILE_FUNCTION = 5,
	PROFILE_STRING = 6,
	PROFILE_TIME = 9,
	PROFILE_DURATION = 10,
	PROFILE_COMMENT = 13,
	PROFILE_DEFAULT_TYPE = 14,
};

enum {
	SAMPLE_LOCATIONS = 1,
	SAMPLE_VALUES = 2,
	LOCATION_LINE = 4,
	WIRE_LENGTH = 2,
	GZIP_WINDOW_BITS = 16 + MAX_WBITS,
	GZIP_MEMORY_LEVEL = 8,
	BLOCK_SIZE = 16 << 10,
};

struct pprof {
	const struct export_job *job;
	const struct session *session;
	z_stream gzip;
	struct buffer pending; /* fields of the profile, not yet compressed */
	uint64_t string_count;
	struct map mappings;  /* ids, by module */
	struct map functions; /* ids, by function and file */
	struct map files;     /* strings, by address */
};

static void put_number(struct buffer *out, unsigned field, uint64_t value)
{
	if (!value)
		return;
	buffer_append_varint(out, field << 3);
	buffer_append_varint(out, value);
}

/* Empties @body. */
static void put_nested(struct buffer *out, unsigned field, struct buffer *body)
{
	buffer_append_varint(out, field << 3 | WIRE_LENGTH);
	buffer_append_varint(out, body->size);
	buffer_append(out, buffer_string(body), body->size);
	body->size = 0;
}

/* The fields 1, 2, 3... of a message. */
static void put_numbers(struct buffer *out, const uint64_t *values, size_t count)
{
	for (size_t i = 0; i < count; i++)
		put_number(out, i + 1, values[i]);
}

static void put_message(struct buffer *out, unsigned field, const uint64_t *values, size_t count)
{
	AUTO_DEINIT(buffer_deinit) struct buffer body = { 0 };

	put_numbers(&body, values, count);
	put_nested(out, field, &body);
}

static void compress_pending(struct pprof *pprof, int flush)
{
	uint8_t block[BLOCK_SIZE];

	pprof->gzip.next_in = pprof->pending.data;
	pprof->gzip.avail_in = pprof->pending.size;
	do {
		pprof->gzip.next_out = block;
		pprof->gzip.avail_out = sizeof(block);
		deflate(&pprof->gzip, flush);
		fwrite(block, 1, sizeof(block) - pprof->gzip.avail_out, pprof->job->out);
	} while (!pprof->gzip.avail_out);
	pprof->gzip.next_out = NULL;
	pprof->pending.size = 0;
}

/* Strings must be UTF-8. The first is the empty one, which NULL stands for too. */
static uint64_t add_string(struct pprof *pprof, const char *text)
{
	AUTO_DEINIT(buffer_deinit) struct buffer body = { 0 };

	if (!text)
		return 0;
	AUTO_FREE char *printable = text_printable(text);
	buffer_append_string(&body, printable);
	put_nested(&pprof->pending, PROFILE_STRING, &body);
	return pprof->string_count++;
}

static uint64_t mapping_of(struct pprof *pprof, const struct function *function)
{
	if (!function->module)
		return 0;
	struct map_entry *entry = map_insert(&pprof->mappings, (uintptr_t)function->module);
	if (!entry->value) {
		const uint64_t path = add_string(pprof, function->object_path);
		const uint64_t id = entry->value = pprof->mappings.count;
		/* Id, start, limit, offset, file, build ID, and four times "nothing to look up". */
		const uint64_t fields[] = { id, 0, INT64_MAX, 0, path, 0, true, true, true, true };

		put_message(&pprof->pending, PROFILE_MAPPING, fields, ARRAY_SIZE(fields));
	}
	return entry->value;
}

/* A line has no file but its function's, so a function is written once for each of its files. */
static uint64_t function_of(struct pprof *pprof, const struct location *location)
{
	struct map_entry *file = map_insert(&pprof->files, (uintptr_t)location->source.file);

	if (!file->value)
		file->value = add_string(pprof, location->source.file);
	struct map_entry *entry =
		map_insert(&pprof->functions, file->value << 32 | location->function);
	if (entry->value)
		return entry->value;
	struct symbols *symbols = pprof->session->symbols;
	const struct source_line heading = symbols_definition(symbols, location->function);
	const struct function *function = symbols_function(symbols, location->function);
	AUTO_FREE char *name = naming_name(&pprof->session->naming, function);
	const uint64_t name_index = add_string(pprof, name);
	/* pprof shortens a name that equals its symbol by rules of its own. */
	const bool has_symbol = function->symbol && !text_equal(function->symbol, name);
	const uint64_t fields[] = { pprof->functions.count, name_index,
				    has_symbol ? add_string(pprof, function->symbol) : 0,
				    file->value,
				    heading.file == location->source.file ? heading.line : 0 };

	put_message(&pprof->pending, PROFILE_FUNCTION, fields, ARRAY_SIZE(fields));
	return entry->value = fields[0];
}

static const struct function *function_at(const struct pprof *pprof, node_id node)
{
	return symbols_function(pprof->session->symbols,
				pprof->job->profile->nodes.items[node].function);
}

/* One location holds an address with all that is inlined there, innermost first. */
static void add_location(struct pprof *pprof, node_id node)
{
	const struct node *nodes = pprof->job->profile->nodes.items;
	const struct symbols *symbols = pprof->session->symbols;
	const uint64_t fields[] = { nodes[node].location,
				    mapping_of(pprof, function_at(pprof, node)),
				    symbols_location(symbols, nodes[node].location)->address };
	AUTO_DEINIT(buffer_deinit) struct buffer body = { 0 };

	put_numbers(&body, fields, ARRAY_SIZE(fields));
	for (bool more = true; more; node = nodes[node].parent) {
		const struct location location = *symbols_location(symbols, nodes[node].location);
		const uint64_t line[] = { function_of(pprof, &location), location.source.line };

		put_message(&body, LOCATION_LINE, line, ARRAY_SIZE(line));
		more = function_at(pprof, node)->is_inlined;
	}
	put_nested(&pprof->pending, PROFILE_LOCATION, &body);
}

static void put_stack(struct pprof *pprof, node_id node, bool *is_written, struct buffer *out)
{
	const struct node *nodes = pprof->job->profile->nodes.items;

	for (; node != ROOT_NODE; node = nodes[node].parent) {
		if (!is_written[nodes[node].location])
			add_location(pprof, node);
		is_written[nodes[node].location] = true;
		buffer_append_varint(out, nodes[node].location);
		while (function_at(pprof, node)->is_inlined)
			node = nodes[node].parent;
	}
}

static void add_samples(struct pprof *pprof, const metric_list *metrics)
{
	const struct profile *profile = pprof->job->profile;
	AUTO_FREE bool *is_written =
		xcalloc(symbols_location_count(pprof->session->symbols), sizeof(*is_written));
	AUTO_DEINIT(buffer_deinit) struct buffer sample = { 0 }, packed = { 0 };

	for (node_id node = ROOT_NODE + 1; node < profile->nodes.count; node++) {
		uint64_t any = 0;

		packed.size = 0;
		vector_for_each (metric, metrics) {
			buffer_append_varint(&packed, profile->exclusive[*metric][node]);
			any |= profile->exclusive[*metric][node];
		}
		if (!any)
			continue;
		put_nested(&sample, SAMPLE_VALUES, &packed);
		put_stack(pprof, node, is_written, &packed);
		put_nested(&sample, SAMPLE_LOCATIONS, &packed);
		put_nested(&pprof->pending, PROFILE_SAMPLE, &sample);
		if (pprof->pending.size >= BLOCK_SIZE)
			compress_pending(pprof, Z_NO_FLUSH);
	}
}

static void add_types(struct pprof *pprof, const metric_list *metrics)
{
	vector_for_each (index, metrics) {
		const struct metric *metric = &pprof->session->metrics.items[*index];
		const char *unit = metric->unit == UNIT_NANOSECONDS ? "nanoseconds"
				   : metric->unit == UNIT_BYTES	    ? "bytes"
								    : "count";
		const uint64_t name = add_string(pprof, metric->name);
		const uint64_t fields[] = { name, add_string(pprof, unit) };

		put_message(&pprof->pending, PROFILE_SAMPLE_TYPE, fields, ARRAY_SIZE(fields));
		if (*index == pprof->job->metric)
			put_number(&pprof->pending, PROFILE_DEFAULT_TYPE, name);
	}
}

static void add_run(struct pprof *pprof)
{
	const struct experiment *first = pprof->session->experiments.items[0];
	uint64_t duration = 0;

	vector_for_each (experiment, &pprof->session->experiments)
		if (!(*experiment)->is_descendant)
			duration += (*experiment)->last_time - (*experiment)->run.start_time;
	put_number(&pprof->pending, PROFILE_TIME, first->run.epoch + first->run.start_time);
	put_number(&pprof->pending, PROFILE_DURATION, duration);
	if (pprof->job->filter) {
		AUTO_FREE char *note = xasprintf("Filter: %s", pprof->job->filter);

		put_number(&pprof->pending, PROFILE_COMMENT, add_string(pprof, note));
	}
	/* The first mapping names the profile. */
	for (size_t id = 0; id < symbols_function_count(pprof->session->symbols); id++) {
		const struct function *function = symbols_function(pprof->session->symbols, id);

		if (function->module && text_equal(function->object_path, first->run.executable))
			mapping_of(pprof, function);
	}
}

static struct error *write_pprof(const struct export_job *job)
{
	struct pprof pprof = { .job = job, .session = job->profile->session };

	if (deflateInit2(&pprof.gzip, Z_BEST_SPEED, Z_DEFLATED, GZIP_WINDOW_BITS, GZIP_MEMORY_LEVEL,
			 Z_DEFAULT_STRATEGY) != Z_OK)
		return error_new("cannot start zlib");
	metric_list metrics = job_metrics(job);
	add_string(&pprof, "");
	add_types(&pprof, &metrics);
	add_run(&pprof);
	add_samples(&pprof, &metrics);
	compress_pending(&pprof, Z_FINISH);
	deflateEnd(&pprof.gzip);
	vector_deinit(&metrics);
	buffer_deinit(&pprof.pending);
	map_deinit(&pprof.mappings);
	map_deinit(&pprof.functions);
	map_deinit(&pprof.files);
	return NULL;
}

const struct export_format pprof_format = {
	.name = "pprof",
	.summary = "for 'go tool pprof', with lines and inlined calls",
	.by_location = true,
	.is_binary = true,
	.check = job_check_metrics,
	.write = write_pprof,
};
