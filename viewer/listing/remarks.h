/* Compiler commentary: the optimisation remarks that GCC and Clang can save beside their output. */
#pragma once

#include "viewer/listing/settings.h"
#include "viewer/symbols/source.h"

struct remark {
	uint32_t line;
	unsigned classes; /* enum remark_class */
	size_t order;	  /* in which the compiler made it */
	char *text;
};

/* Those about one source file. No text is safe on a terminal. */
struct remarks {
	const char *source;
	VECTOR(struct remark) list; /* by line, without repeats */
	struct map by_line;	    /* the index of the first */
	struct map seen;
	char *compiler; /* or NULL */
	VECTOR(char *) warnings;
};

struct remark_query {
	const char *source;
	const char *found_at; /* where the source is now, or NULL */
	text_list units;      /* source files whose compilation may have included it */
	const struct load_object *object;
	const text_list *folders;
};

/* @ret starts as all zeroes. */
void remarks_find(const struct remark_query *query, struct remarks *ret);
void remarks_deinit(struct remarks *remarks);

/* For the readers of each format. @topic holds names of passes, or else the text itself. */
void remarks_add(struct remarks *remarks, struct source_line place, bool was_done,
		 const char *topic, const char *text);
MUST_CHECK struct error *remarks_read_gcc_record(struct remarks *remarks, struct buffer *text);
MUST_CHECK struct error *remarks_read_gcc_text(struct remarks *remarks, struct buffer *text);
MUST_CHECK struct error *remarks_read_clang(struct remarks *remarks, struct buffer *text);
