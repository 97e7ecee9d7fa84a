/* The input is read as folded stacks, as a callgrind file, and as the output of race detectors. */
#include "config.h"

#include <sys/stat.h>
#include <unistd.h>

#include "collector/base/folded.h"
#include "collector/count/convert.h"
#include "collector/format/chunk.h"
#include "collector/race/helgrind_text.h"
#include "collector/race/tsan_text.h"
#include "tests/fuzz/fuzz.h"

#define INPUT "input"
#define EXPERIMENT "imported.er"

static void convert(const struct callgrind *profile)
{
	struct code_files files = { 0 };

	mkdir(EXPERIMENT, 0700);
	unlink(EXPERIMENT "/" EXPERIMENT_DATA);
	error_destroy(convert_callgrind(&(struct conversion){ .directory = EXPERIMENT,
							      .profile = profile,
							      .files = &files,
							      .mode = "imported" }));
	error_destroy(code_files_finish(&files));
}

static void drop_race(void *context UNUSED, const struct race_report *report UNUSED)
{
}

static void drop_line(void *context UNUSED, const char *line UNUSED)
{
}

static void read_races(const uint8_t *data, size_t size)
{
	const struct tsan_receiver receiver = { drop_race, drop_line, NULL };
	AUTO_DEINIT(buffer_deinit) struct buffer text = { 0 };
	FILE *log = fopen(INPUT, "r");

	buffer_append(&text, data, size);
	tsan_text_take(&text, false, &receiver);
	tsan_text_take(&text, true, &receiver);
	if (!log)
		abort();
	helgrind_text_read(log, drop_race, NULL);
	fclose(log);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	AUTO_DEINIT(folded_deinit) struct folded folded = { 0 };
	AUTO_DEINIT(callgrind_deinit) struct callgrind profile = { 0 };

	fuzz_write(INPUT, data, size);
	read_races(data, size);
	error_destroy(folded_read(INPUT, 1000, STACK_MAX_DEPTH, &folded));

	FILE *stream = fopen(INPUT, "r");
	if (!stream)
		abort();
	AUTO(error_destroy) struct error *err = callgrind_read(stream, INPUT, &profile);
	fclose(stream);
	if (!err)
		convert(&profile);
	return 0;
}
