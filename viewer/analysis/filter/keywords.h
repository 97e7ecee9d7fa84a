/* What the names in an expression mean. Case is ignored everywhere. */
#pragma once

#include "viewer/analysis/filter/program.h"

enum keyword_type {
	KEYWORD_OPERATION,
	KEYWORD_TICKS,
	KEYWORD_CONSTANT,
	KEYWORD_LEAF,
	KEYWORD_STACK,
	KEYWORD_FUNCTIONS,
	KEYWORD_DATA,
	KEYWORD_DNAME,
	KEYWORD_LABEL,
	KEYWORD_TEXT,
	KEYWORD_NAME,
	KEYWORD_OPERATOR,
};

struct keyword {
	const char *name;
	const char *meaning; /* NULL if `describe` leaves it out */
	enum keyword_type type;
	int value; /* an opcode, a constant or an enum function_trait */
};

/* Those of the language itself, then one without a name. */
extern const struct keyword keywords[];

const struct keyword *keyword_find(const char *name);
/* A field of some kind of event in the session, or NULL. */
const struct field *keyword_find_field(const struct session *session, const char *name);
/* The value that @field, which may be NULL, has this name for, or UNKNOWN_VALUE. */
int64_t keyword_value_of(const struct field *field, const char *name);
/* The same for any field with few names, such as `sleep`. Those of system calls would hide labels.
 */
int64_t keyword_find_value(const struct session *session, const char *name);
/* The value that stands for @text, such as the name of a file, or UNKNOWN_VALUE. */
int64_t keyword_find_text(const struct session *session, const char *text);
/* The data that a keyword of Studio's needs, such as "heap tracing". NULL for other names. */
const char *keyword_needs(const char *name);
/* Refuse a name that is malformed, or has one of those meanings or is an index object. */
MUST_CHECK struct error *keyword_check_new(const struct session *session, const char *name);
/* The length of the name that @text starts with, or 0. */
size_t keyword_length(const char *text);
