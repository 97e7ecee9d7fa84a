/* No cut, flipped byte or false number in a data file crashes the reader or goes unmentioned. */
#include "config.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <zstd.h>

#include "collector/base/clock.h"
#include "collector/base/file.h"
#include "tests/unit/unit.h"
#include "viewer/analysis/filter/criteria.h"
#include "viewer/views/view.h"

/* Enough events for a totals chunk, between batches that have none. */
#define SCRIPT \
	"point 0 0 1\nuser 1 main,a\nsystem 2 main,a,b\nflush\nuser 1 main,c\nrepeat 70000\n" \
	"flush\nfuture\nwarning w\npoint 9 1 1 label\nuser 4 main,a,b,d\n"
#define SCRIPT_TOTAL (70008 * NS_PER_MS)

static char directory[] = "reader-XXXXXX";
static char *data_path;
static struct buffer original;

static int generate(void **state UNUSED)
{
	assert_non_null(mkdtemp(directory));
	AUTO_FREE char *command = xasprintf("tests/print/generate %s", directory);
	FILE *script = popen(command, "w");

	assert_non_null(script);
	fputs(SCRIPT, script);
	assert_int_equal(pclose(script), 0);
	data_path = path_join(directory, EXPERIMENT_DATA);
	assert_ok(file_read(data_path, SIZE_MAX, &original));
	return 0;
}

static int clean_up(void **state UNUSED)
{
	return unlink(data_path) || rmdir(directory);
}

/* NULL if it is refused. */
static struct model *open_bytes(const void *data, size_t size)
{
	const text_list paths = { (const char *[]){ directory }, 1, 1 };
	struct model *model = NULL;

	unlink(data_path);
	AUTO_CLOSE int fd = open(data_path, O_WRONLY | O_CREAT, 0600);
	assert_true(write_all(fd, data, size));
	error_destroy(model_open(&paths, &model));
	if (model)
		assert_ok(model_load_profile(model));
	return model;
}

static uint64_t total_of(struct profile *profile)
{
	return profile->session->metrics.count ? profile_inclusive(profile, 0)[ROOT_NODE] : 0;
}

static const struct experiment *experiment_of(const struct model *model)
{
	return model->session->experiments.items[0];
}

static void build_every_view(struct model *model)
{
	const struct view_ops *views[] = {
		&functions_view, &callers_view,	    &calltree_view,
		&header_view,	 &sample_list_view, &sample_detail_view
	};
	AUTO_DEINIT(table_deinit) struct table table = { 0 };

	for (size_t i = 0; i < ARRAY_SIZE(views); i++)
		assert_ok(view_build(views[i], model, &(struct view_request){ 0 }, &table));
}

static uint64_t total_before(const struct model *model, uint64_t time)
{
	AUTO_FREE char *filter = xasprintf("TSTAMP < %jd", (intmax_t)MIN(time, INT64_MAX));
	AUTO(profile_destroy) struct profile *profile = NULL;

	assert_ok(criteria_set_filter(model->session, filter));
	assert_ok(profile_build(model->session, NULL, &profile));
	assert_ok(criteria_set_filter(model->session, ""));
	return total_of(profile);
}

TEST(totals_equal_events)
{
	AUTO(model_destroy) struct model *model = open_bytes(original.data, original.size);
	size_t totals = 0;

	vector_for_each (chunk, &experiment_of(model)->event_chunks)
		totals += chunk->header.type == CHUNK_TOTALS;
	assert_true(totals > 0);
	assert_int_equal(experiment_of(model)->problems.count, 0);
	assert_int_equal(total_of(model->profile), SCRIPT_TOTAL);
	assert_int_equal(total_before(model, UINT64_MAX), SCRIPT_TOTAL);
	assert_int_equal(total_before(model, 100 * NS_PER_MS), 100 * NS_PER_MS);
}

TEST(cut_at_every_length)
{
	uint64_t previous = 0;

	for (size_t size = 0; size < original.size; size++) {
		AUTO(model_destroy) struct model *model = open_bytes(original.data, size);

		if (!model) {
			assert_int_equal(previous, 0);
			continue;
		}
		assert_int_equal(experiment_of(model)->state, EXPERIMENT_CUT_SHORT);
		assert_int_equal(experiment_of(model)->problems.count, 1);
		assert_in_range(total_of(model->profile), previous, SCRIPT_TOTAL);
		previous = total_of(model->profile);
		build_every_view(model);
	}
	assert_int_equal(previous, SCRIPT_TOTAL);
}

TEST(every_byte_flipped)
{
	size_t unharmed = 0;

	for (size_t i = 0; i < original.size; i++) {
		original.data[i] ^= 1 << i % 8;
		AUTO(model_destroy) struct model *model = open_bytes(original.data, original.size);
		original.data[i] ^= 1 << i % 8;

		if (!model)
			continue;
		assert_true(experiment_of(model)->is_damaged);
		assert_in_range(total_of(model->profile), 0, SCRIPT_TOTAL);
		unharmed += total_of(model->profile) == SCRIPT_TOTAL;
		build_every_view(model);
	}
	assert_true(unharmed > original.size / 2);
}

TEST(chunks_missing_or_repeated)
{
	struct chunk_header header;

	for (size_t start = FILE_HEADER_SIZE, end; start < original.size; start = end) {
		assert_true(chunk_header_decode(original.data + start, &header));
		end = start + CHUNK_HEADER_SIZE + header.stored_size;
		for (int repeat = 0; repeat < 2; repeat++) {
			AUTO_DEINIT(buffer_deinit) struct buffer file = { 0 };
			const size_t rest = repeat ? start : end;

			buffer_append(&file, original.data, repeat ? end : start);
			buffer_append(&file, original.data + rest, original.size - rest);
			AUTO(model_destroy) struct model *model = open_bytes(file.data, file.size);
			assert_true(!model || experiment_of(model)->problems.count);
			assert_true(!repeat || total_of(model->profile) == SCRIPT_TOTAL);
		}
	}
}

/* Change a chunk's header or contents, and give it checksums that hold. */
static void append_forged(struct buffer *file, struct chunk_header header, const uint8_t *stored,
			  uint64_t *seed)
{
	uint32_t *const numbers[] = { &header.first, &header.count };
	const size_t bound = ZSTD_compressBound(header.raw_size);
	AUTO_FREE uint8_t *raw = xmalloc(header.raw_size);
	uint8_t *out = buffer_reserve(file, CHUNK_HEADER_SIZE + bound);

	ZSTD_decompress(raw, header.raw_size, stored, header.stored_size);
	const uint64_t choice = next_random(seed) % 8, value = next_random(seed);
	if (choice < ARRAY_SIZE(numbers))
		*numbers[choice] = UINT32_MAX >> value % 32;
	else if (choice == ARRAY_SIZE(numbers))
		header.type = value % 8;
	else
		raw[next_random(seed) % header.raw_size] = value % 2 ? value >> 8 : value >> 8 & 7;
	header.stored_size = ZSTD_compress(out + CHUNK_HEADER_SIZE, bound, raw, header.raw_size, 1);
	header.payload_checksum = format_checksum(out + CHUNK_HEADER_SIZE, header.stored_size);
	chunk_header_encode(&header, out);
	file->size += CHUNK_HEADER_SIZE + header.stored_size;
}

TEST(false_contents_with_true_checksums)
{
	struct chunk_header header;
	uint64_t seed = 1;
	size_t noticed = 0;

	for (int round = 0; round < 1500; round++) {
		AUTO_DEINIT(buffer_deinit) struct buffer file = { 0 };

		buffer_append(&file, original.data, FILE_HEADER_SIZE);
		for (size_t start = FILE_HEADER_SIZE, size; start < original.size; start += size) {
			const uint8_t *chunk = original.data + start;

			assert_true(chunk_header_decode(chunk, &header));
			size = CHUNK_HEADER_SIZE + header.stored_size;
			if (header.count < 100 && next_random(&seed) % 8 == 0)
				append_forged(&file, header, chunk + CHUNK_HEADER_SIZE, &seed);
			else
				buffer_append(&file, chunk, size);
		}
		AUTO(model_destroy) struct model *model = open_bytes(file.data, file.size);
		noticed += !model || experiment_of(model)->is_damaged;
		if (model)
			build_every_view(model);
	}
	assert_true(noticed > 100);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(totals_equal_events),
		cmocka_unit_test(cut_at_every_length),
		cmocka_unit_test(every_byte_flipped),
		cmocka_unit_test(chunks_missing_or_repeated),
		cmocka_unit_test(false_contents_with_true_checksums),
	};

	return cmocka_run_group_tests(tests, generate, clean_up);
}
