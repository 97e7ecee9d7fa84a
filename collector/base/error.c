#include "config.h"

#include "collector/base/error.h"

#include <stdio.h>
#include <string.h>

#include "collector/base/alloc.h"
#include "collector/base/text.h"

static struct error *error_create(int errnum, char *message)
{
	struct error *err = NEW(struct error);

	err->errnum = errnum;
	err->message = message;
	return err;
}

struct error *error_new(const char *format, ...)
{
	va_list args;

	va_start(args, format);
	char *message = xvasprintf(format, args);
	va_end(args);
	return error_create(0, message);
}

struct error *error_from_errno(int errnum, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	AUTO_FREE char *context = xvasprintf(format, args);
	va_end(args);
	return error_create(errnum, xasprintf("%s: %s", context, strerror(errnum)));
}

struct error *error_wrap(struct error *err, const char *format, ...)
{
	va_list args;

	if (!err)
		return NULL;
	va_start(args, format);
	AUTO_FREE char *context = xvasprintf(format, args);
	va_end(args);
	AUTO_FREE char *cause = err->message;
	err->message = xasprintf("%s: %s", context, cause);
	return err;
}

void error_destroy(struct error *err)
{
	if (!err)
		return;
	free(err->message);
	free(err);
}

int error_report(const char *program, struct error *err)
{
	if (!err)
		return EXIT_SUCCESS;
	AUTO_FREE char *message = text_printable(err->message);
	if (*message)
		fprintf(stderr, "%s: %s\n", program, message);
	error_destroy(err);
	return EXIT_FAILURE;
}
