/*
 * The reader, and every report. The input is two bytes that pick a report, and then chunks as
 * unpack.c writes them. They get true checksums here, or the fuzzer would never get past those.
 */
#include "config.h"

#include <sys/stat.h>
#include <unistd.h>
#include <zstd.h>

#include "collector/base/cursor.h"
#include "collector/format/chunk.h"
#include "tests/fuzz/fuzz.h"
#include "viewer/export/export.h"
#include "viewer/print/commands.h"
#include "viewer/print/print.h"

#define EXPERIMENT "fuzzed.er"

static void pack(struct cursor input, struct buffer *file)
{
	file_header_encode(buffer_reserve(file, FILE_HEADER_SIZE));
	file->size += FILE_HEADER_SIZE;
	for (uint32_t sequence = 0; cursor_left(&input); sequence++) {
		struct chunk_header header = { .sequence = sequence };

		header.type = cursor_u8(&input);
		header.kind = cursor_u8(&input);
		header.first = cursor_varint(&input);
		header.count = cursor_varint(&input);
		header.first_time = cursor_varint(&input);
		header.last_time = cursor_varint(&input);
		header.raw_size = cursor_varint(&input);
		const void *raw = cursor_bytes(&input, header.raw_size);
		if (input.failed)
			return;

		const size_t bound = ZSTD_compressBound(header.raw_size);
		uint8_t *out = buffer_reserve(file, CHUNK_HEADER_SIZE + bound);
		uint8_t *stored = out + CHUNK_HEADER_SIZE;
		header.stored_size = ZSTD_compress(stored, bound, raw, header.raw_size, -5);
		header.payload_checksum = format_checksum(stored, header.stored_size);
		chunk_header_encode(&header, out);
		file->size += CHUNK_HEADER_SIZE + header.stored_size;
	}
}

/* One that needs a word might take it for a file to write. */
static bool is_report(const struct command *command)
{
	return !command->needs_no_experiment && !command->is_default &&
	       (command->argument == ARGUMENT_NONE || command->argument == ARGUMENT_EXPERIMENT ||
		command->argument == ARGUMENT_OPTIONAL_WORD ||
		command->argument == ARGUMENT_FUNCTION);
}

static const struct command *report_at(size_t index)
{
	for (;;)
		for (const struct command_topic *const *topic = command_topics; *topic; topic++)
			for (size_t i = 0; i < (*topic)->count; i++)
				if (is_report(&(*topic)->commands[i]) && !index--)
					return &(*topic)->commands[i];
}

static struct error *print_report(size_t report, size_t variant)
{
	static char *const settings[][2] = {
		{ "-printmode", "text" },   { "-printmode", "json" }, { "-printmode", "csv" },
		{ "-printmode", "html" },   { "-inlines", "off" },    { "-compare", "delta" },
		{ "-filters", "TSTAMP>1" }, { "-metrics", "all" },
	};
	const struct command *command = report_at(report);
	AUTO_FREE char *option = xasprintf("-%s", command->name);
	char *const *setting = settings[variant % ARRAY_SIZE(settings)];
	char *words[8] = { "print", setting[0], setting[1], option };
	int count = 4;

	if (command->argument == ARGUMENT_FUNCTION)
		words[count++] = "main";
	words[count++] = EXPERIMENT;
	if (variant / ARRAY_SIZE(settings) % 2)
		words[count++] = EXPERIMENT;
	return print_main("fuzz", count, words);
}

static struct error *export_report(size_t variant)
{
	static const struct export_format *const formats[] = {
		&folded_format,	    &pprof_format,     &trace_format,
		&flamegraph_format, &callgrind_format, &raw_format,
	};
	char *words[] = { "export", (char *)formats[variant % ARRAY_SIZE(formats)]->name,
			  EXPERIMENT, NULL };

	optind = 0;
	return export_main("fuzz", 3, words);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	AUTO_DEINIT(buffer_deinit) struct buffer file = { 0 };
	struct cursor input = cursor_over(data, size);
	const uint8_t report = cursor_u8(&input), variant = cursor_u8(&input);

	pack(input, &file);
	mkdir(EXPERIMENT, 0700);
	fuzz_write(EXPERIMENT "/" EXPERIMENT_DATA, file.data, file.size);
	error_destroy(report >= 224 ? export_report(variant) : print_report(report, variant));
	return 0;
}
