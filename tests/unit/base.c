#include "config.h"

#include "collector/base/cursor.h"
#include "collector/base/file.h"
#include "collector/base/map.h"
#include "collector/base/text.h"
#include "collector/base/vector.h"
#include "collector/format/chunk.h"
#include "tests/unit/unit.h"

TEST(map_agrees_with_an_array)
{
	enum {
		KEYS = 500
	};
	AUTO_DEINIT(map_deinit) struct map map = { 0 };
	uint64_t expected[KEYS] = { 0 }, seed = 1;

	for (uint64_t step = 1; step < 100000; step++) {
		const uint64_t key = next_random(&seed) % KEYS;
		const struct map_entry *entry = map_find(&map, key << 32);

		assert_int_equal(entry ? entry->value : 0, expected[key]);
		expected[key] = next_random(&seed) % 2 ? step : 0;
		if (expected[key])
			map_insert(&map, key << 32)->value = step;
		else
			map_remove(&map, key << 32);
	}
	size_t visited = 0;
	map_for_each (entry, &map)
		visited += entry->value == expected[entry->key >> 32];
	assert_int_equal(visited, map.count);
	assert_null(map_find(&map, MAP_NO_KEY));
}

TEST(vector_grows_and_zeroes)
{
	VECTOR(int) numbers = { 0 };
	int sum = 0;

	for (int i = 1; i <= 100; i++)
		vector_push(&numbers, i);
	vector_extend(&numbers, 300);
	vector_swap_remove(&numbers, 0);
	vector_for_each (number, &numbers)
		sum += *number;
	assert_int_equal(sum, 5049);
	assert_int_equal(numbers.count, 299);
	vector_deinit(&numbers);
}

TEST(varints_round_trip_and_stop_at_the_end)
{
	const uint64_t values[] = { 0, 127, 128, UINT64_C(1) << 35, UINT64_MAX };
	AUTO_DEINIT(buffer_deinit) struct buffer buffer = { 0 };

	for (size_t i = 0; i < ARRAY_SIZE(values); i++)
		buffer_append_varint(&buffer, zigzag_encode(values[i]));
	for (size_t size = 0; size <= buffer.size; size++) {
		struct cursor cursor = cursor_over(buffer.data, size);

		for (size_t i = 0; i < ARRAY_SIZE(values); i++) {
			const uint64_t value = zigzag_decode(cursor_varint(&cursor));

			assert_int_equal(value, cursor.failed ? 0 : values[i]);
		}
		assert_int_equal(cursor.failed, size < buffer.size);
	}
}

TEST(any_flipped_bit_spoils_a_chunk_header)
{
	const struct chunk_header header = { .type = CHUNK_EVENTS, .last_time = UINT64_MAX - 1 };
	uint8_t bytes[CHUNK_HEADER_SIZE];
	struct chunk_header decoded;

	chunk_header_encode(&header, bytes);
	assert_true(chunk_header_decode(bytes, &decoded));
	assert_int_equal(decoded.last_time, header.last_time);
	for (size_t bit = 0; bit < 8 * sizeof(bytes); bit++) {
		bytes[bit / 8] ^= 1U << bit % 8;
		assert_false(chunk_header_decode(bytes, &decoded));
		bytes[bit / 8] ^= 1U << bit % 8;
	}
}

TEST(text_stays_text)
{
	AUTO_FREE char *printable = text_printable("\033[0m caf\xc3\xa9 \xc2\x9b\xff\n");
	AUTO_DEINIT(buffer_deinit) struct buffer word = { 0 };

	assert_string_equal(printable, "\\x1b[0m caf\xc3\xa9 \\xc2\\x9b\\xff\\x0a");
	text_append_shell_word(&word, "it's $(x)");
	assert_string_equal(buffer_string(&word), "'it'\\''s $(x)'");
}

TEST(numbers_are_whole_and_bounded)
{
	const char *const bad[] = { "", "-1", " 1", "1x", "101", "18446744073709551617" };
	uint64_t value;

	for (size_t i = 0; i < ARRAY_SIZE(bad); i++)
		assert_false(text_to_unsigned(bad[i], 100, &value));
	assert_true(text_to_unsigned("100", 100, &value));
	assert_int_equal(value, 100);
}

TEST(reading_stops_at_the_limit)
{
	AUTO_DEINIT(buffer_deinit) struct buffer contents = { 0 };
	AUTO(error_destroy) struct error *err = file_read("/dev/zero", 10000, &contents);

	assert_non_null(err);
	assert_string_equal(err->message, "/dev/zero is larger than the limit of 10000 bytes");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(map_agrees_with_an_array),
		cmocka_unit_test(vector_grows_and_zeroes),
		cmocka_unit_test(varints_round_trip_and_stop_at_the_end),
		cmocka_unit_test(any_flipped_bit_spoils_a_chunk_header),
		cmocka_unit_test(text_stays_text),
		cmocka_unit_test(numbers_are_whole_and_bounded),
		cmocka_unit_test(reading_stops_at_the_limit),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
