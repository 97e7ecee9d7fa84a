/*
 * Errors are values. A function returns NULL on success and puts its results in trailing `ret`
 * parameters. Whoever faces the user prints the error, once.
 */
#pragma once

#include "collector/base/cleanup.h"
#include "collector/base/macros.h"

struct error {
	int errnum;    /* 0 unless a system call failed */
	char *message; /* lower case, no final full stop or newline */
};

#define ERROR_RESULT __attribute__((returns_nonnull, warn_unused_result))

ERROR_RESULT PRINTF_LIKE(1, 2) struct error *error_new(const char *format, ...);
/* The message ends in ": " and the text of @errnum. */
ERROR_RESULT PRINTF_LIKE(2, 3) struct error *error_from_errno(int errnum, const char *format, ...);
/* Put context and ": " before the message of @err, and return it. NULL stays NULL. */
MUST_CHECK PRINTF_LIKE(2, 3) struct error *error_wrap(struct error *err, const char *format, ...);
void error_destroy(struct error *err);
DEFINE_AUTO(struct error, error_destroy)

/* Print "@program: message" (if any) on standard error, destroy @err, and return an exit status. */
int error_report(const char *program, struct error *err);
