/* Files of commands, read a line at a time so that another program can feed them. */
#pragma once

#include "collector/base/buffer.h"
#include "viewer/print/printer.h"

struct script {
	FILE *file;
	const char *name;
	size_t number; /* of the last line read */
	struct buffer line;
	bool is_after_return;
};

MUST_CHECK struct error *script_open(const char *path, struct script *ret);
/* Standard input stays open. */
void script_deinit(struct script *script);
/* The next line without its ending, or NULL after the last. */
MUST_CHECK struct error *script_read(struct script *script, char **ret);

/* A line that fails is reported and counted in the printer, and the rest still run. */
MUST_CHECK struct error *script_run(struct printer *printer, struct script *script);
