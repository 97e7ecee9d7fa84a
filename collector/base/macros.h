/* Small helpers that every folder uses. */
#pragma once

#define ARRAY_SIZE(array) (sizeof(array) / sizeof((array)[0]))
#define PRINTF_LIKE(string, first) __attribute__((format(printf, string, first)))
#define MUST_CHECK __attribute__((warn_unused_result))
#define UNUSED __attribute__((unused))

/* As in <sys/param.h>, these evaluate an argument twice. */
#ifndef MIN
#define MIN(a, b) (((a) < (b)) ? (a) : (b))
#define MAX(a, b) (((a) > (b)) ? (a) : (b))
#endif

/* -1, 0 or 1, for qsort. */
#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

/*
 * The first @index from @first on for which @is_before fails, or @end. It must hold for all below
 * that one and for none above. A macro, so that the test costs no call.
 */
/* NOLINTBEGIN(bugprone-macro-parentheses): @index is declared here */
#define BISECT(index, first, end, is_before) \
	({ \
		size_t low_ = (first); \
		for (size_t high_ = (end); low_ < high_;) { \
			const size_t index = low_ + (high_ - low_) / 2; \
			if (is_before) \
				low_ = index + 1; \
			else \
				high_ = index; \
		} \
		low_; \
	})
/* NOLINTEND(bugprone-macro-parentheses) */
