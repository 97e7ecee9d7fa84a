#include "config.h"

#include <string.h>

#include "collector/base/cleanup.h"
#include "tests/unit/unit.h"
#include "viewer/listing/shorten.h"

#define METHOD \
	"void llvm::detail::Map<std::pair<int, long>, Hash<int> >::insert<char>(char const*, int) const"

TEST(keeps_what_says_most)
{
	static const struct {
		const char *name;
		size_t width;
		const char *expected;
	} rows[] = {
		{ METHOD, 200, METHOD },
		{ METHOD, 90,
		  "void llvm::detail::Map<std::pair<~>, Hash<~> >::insert<char>(char const*, int) const" },
		{ METHOD, 70,
		  "void llvm::detail::Map<std::pair<~>, Hash<~> >::insert<char>(~) const" },
		{ METHOD, 42, "llvm::detail::Map<~>::insert<~>(~) const" },
		{ METHOD, 26, "~detail::Map::insert const" },
		{ METHOD, 14, "~insert const" },
		{ "bool ns::Thing::operator<(ns::Thing const&)", 24, "ns::Thing::operator<(~)" },
		{ "operator new(unsigned long, std::align_val_t)", 16, "operator new(~)" },
		{ "a_very_long_function_name", 11, "a_ver~_name" },
		{ "\xc3\xa4\xc3\xb6\xc3\xbc\xc3\xa4\xc3\xb6\xc3\xbc", 5,
		  "\xc3\xa4\xc3\xb6~\xc3\xb6\xc3\xbc" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(rows); i++) {
		AUTO_FREE char *shortened = name_shorten(rows[i].name, rows[i].width, "~");

		assert_string_equal(shortened, rows[i].expected);
	}
}

TEST(any_text_fits)
{
	static const char *const parts[] = { "<", ">", "(", ")", "::", " ", "a", "operator", "[" };
	uint64_t seed = 1;

	for (int round = 0; round < 20000; round++) {
		char name[256], *end = name;
		const size_t width = next_random(&seed) % 30;

		for (int i = 0; i < 25; i++)
			end = stpcpy(end, parts[next_random(&seed) % ARRAY_SIZE(parts)]);

		AUTO_FREE char *shortened = name_shorten(name, width, "..");
		assert_true(strlen(shortened) <= width);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(keeps_what_says_most),
		cmocka_unit_test(any_text_fits),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
