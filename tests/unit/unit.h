/* cmocka, after the headers that it expects. */
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "collector/base/error.h"

#define TEST(name) static void name(void **state UNUSED)

#define assert_ok(call) \
	do { \
		const struct error *failure_ = (call); \
		if (failure_) \
			fail_msg("%s", failure_->message); \
	} while (0)

/* The same numbers on every run. */
static inline uint64_t next_random(uint64_t *seed)
{
	*seed = *seed * UINT64_C(6364136223846793005) + UINT64_C(1442695040888963407);
	return *seed >> 33;
}
