/* The input is read as folded stacks and as a callgrind file, which then becomes an experiment. */
#include "config.h"

#include <sys/stat.h>
#include <unistd.h>

#include "collector/base/folded.h"
#include "collector/count/convert.h"
#include "collector/format/chunk.h"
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

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	AUTO_DEINIT(folded_deinit) struct folded folded = { 0 };
	AUTO_DEINIT(callgrind_deinit) struct callgrind profile = { 0 };

	fuzz_write(INPUT, data, size);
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
