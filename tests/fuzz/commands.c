/* The language of `dwell print`, filters included. The input is a script, run on sample.er. */
#include "config.h"

#include <string.h>

#include "collector/base/text.h"
#include "tests/fuzz/fuzz.h"
#include "viewer/print/defaults.h"
#include "viewer/print/line.h"

/* A slash is a division in these. Anywhere else it could lead out of the fuzzer's folder. */
static bool takes_expression(const struct command *command)
{
	return text_equal(command->name, "filters") || strstr(command->name, "obj_define");
}

static bool is_confined(const struct call *call)
{
	for (size_t i = 0; i < ARRAY_SIZE(call->words); i++)
		if (call->words[i] &&
		    (strpbrk(call->words[i], "/~$") || strstr(call->words[i], "..")))
			return takes_expression(call->command);
	/* A script could be the output of earlier lines, which would pass unchecked. */
	return !text_equal(call->command->name, "script");
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	AUTO_FREE char *script = xstrndup((const char *)data, size);
	struct printer printer = { .program = "fuzz", .out = stdout };
	const char *path = "sample.er";

	if (defaults_open(&printer, &(text_list){ .items = &path, .count = 1 }))
		abort();
	for (char *rest = script, *line; !printer.is_done && (line = strsep(&rest, "\n"));) {
		struct call call;
		struct error *err = line_parse(line, &call);

		if (!err && call.command && is_confined(&call))
			err = command_run(&printer, &call);
		printer_fail(&printer, err);
	}
	error_destroy(printer_finish(&printer));
	return 0;
}
