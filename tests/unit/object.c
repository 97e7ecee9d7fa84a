/* Objects are the files that ran, whatever happens to them, and no file can crash a walk. */
#include "config.h"

#include <fcntl.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include "collector/base/alloc.h"
#include "collector/base/file.h"
#include "collector/unwind/unwinder.h"
#include "tests/unit/unit.h"

enum {
	PAGE = 4096,
	NO_PROCESS = INT32_MAX,
	BASE = 0x10000000,
};

static struct buffer program;
static struct object_cache *cache;
static struct address_space *own, *ended;
static char *path;

static int set_up(void **state UNUSED)
{
	const char *folder = getenv("TMPDIR");

	path = xasprintf("%s/dwell-object.XXXXXX", folder ? folder : "/tmp");
	close(mkstemp(path));
	cache = object_cache_create();
	own = address_space_create(cache, getpid());
	ended = address_space_create(cache, NO_PROCESS);
	assert_ok(file_read("/proc/self/exe", 1 << 28, &program));
	assert_ok(address_space_reload(own));
	return 0;
}

static int tear_down(void **state UNUSED)
{
	unlink(path);
	free(path);
	buffer_deinit(&program);
	address_space_destroy(own);
	address_space_destroy(ended);
	object_cache_destroy(cache);
	return 0;
}

static const struct object *own_object(void)
{
	return address_space_find(own, (uintptr_t)set_up)->object;
}

/* Write the first @size bytes of this program in place, and report a mapping of them. */
static struct mapping_report write_program(size_t size)
{
	AUTO_CLOSE int fd = open(path, O_WRONLY | O_CREAT | O_TRUNC, 0600);
	struct stat status;

	assert_true(write_all(fd, program.data, size));
	assert_int_equal(fstat(fd, &status), 0);
	return (struct mapping_report){ .start = BASE,
					.end = BASE + program.size,
					.device = status.st_dev,
					.inode = status.st_ino,
					.path = path };
}

static const struct object *map(struct address_space *space, struct mapping_report report)
{
	address_space_map(space, &report);
	return address_space_find(space, report.start)->object;
}

TEST(finds_own_code_and_the_vdso)
{
	const struct mapping *mapping = address_space_find(own, (uintptr_t)set_up);
	const struct object *vdso = address_space_find(own, getauxval(AT_SYSINFO_EHDR))->object;
	uint8_t code[16];

	assert_int_equal(mapping->object->entry + mapping->bias, getauxval(AT_ENTRY));
	assert_int_equal(
		object_read(mapping->object, (uintptr_t)set_up - mapping->bias, code, sizeof(code)),
		sizeof(code));
	assert_memory_equal(code, (const void *)set_up, sizeof(code));
	assert_int_equal(vdso->type, OBJECT_ELF);
	assert_true(vdso->eh_frame_header);
}

TEST(a_mapping_replaces_what_it_overlaps)
{
	const struct object *file = map(ended, write_program(program.size));
	const struct object *code = map(ended, (struct mapping_report){ .start = BASE + PAGE,
									.end = BASE + 2 * PAGE,
									.path = "//anon" });
	struct address_space *child = address_space_fork(ended, NO_PROCESS);
	size_t count;

	assert_int_equal(code->type, OBJECT_ANONYMOUS);
	assert_ptr_equal(address_space_find(child, BASE + PAGE - 1)->object, file);
	assert_ptr_equal(address_space_find(child, BASE + PAGE)->object, code);
	assert_ptr_equal(address_space_find(child, BASE + 2 * PAGE)->object, file);
	assert_null(address_space_find(child, BASE - 1));
	AUTO(error_destroy) struct error *err = address_space_reload(child);

	assert_non_null(err);
	address_space_mappings(child, &count);
	assert_int_equal(count, 3);
	address_space_destroy(child);
}

TEST(a_file_is_shared_until_it_is_rewritten)
{
	const struct mapping_report report = write_program(program.size);
	const struct object *first = map(ended, report);

	assert_int_equal(first->type, OBJECT_ELF);
	assert_ptr_equal(map(own, report), first);
	write_program(program.size - 1);
	assert_false(object_is_intact(first));
	assert_ptr_not_equal(map(ended, report), first);
}

TEST(a_replacement_is_never_used)
{
	const struct mapping_report report = write_program(program.size);
	AUTO_CLOSE int keeps_inode = open(path, O_RDONLY);

	unlink(path);
	write_program(program.size);
	assert_int_equal(map(ended, report)->type, OBJECT_UNREADABLE);
}

/* Through map_files with privileges, and from memory without. */
TEST(a_deleted_file_is_read_through_its_process)
{
	write_program(program.size);
	AUTO_CLOSE int fd = open(path, O_RDONLY);
	void *image = mmap(NULL, program.size, PROT_READ | PROT_EXEC, MAP_PRIVATE, fd, 0);

	if (image == MAP_FAILED)
		skip();
	unlink(path);
	assert_ok(address_space_reload(own));
	const struct object *object = address_space_find(own, (uintptr_t)image)->object;

	assert_int_equal(object->type, OBJECT_ELF);
	assert_string_equal(object->path, path);
	assert_memory_equal(object->build_id, own_object()->build_id, BUILD_ID_MAX_SIZE);
	munmap(image, program.size);
}

/* Walk from random instructions, over a stack of words that look like frames. */
static size_t walk_at_random(uint64_t *seed)
{
	const struct segment *text = object_segment(own_object(), own_object()->entry);
	const uint64_t code = BASE + text->file_offset, sp = 0x70000000;
	struct unwinder *unwinder = unwinder_create();
	uint64_t stack[256];
	struct unwind_input input = { .space = ended,
				      .stack = (uint8_t *)stack,
				      .stack_size = sizeof(stack) };
	struct unwind_result result;
	size_t callers = 0;

	for (size_t i = 0; i < ARRAY_SIZE(stack); i++)
		stack[i] = i % 2 ? code + next_random(seed) % text->file_size : sp + 8 * i + 32;
	for (int i = 0; i < 200; i++) {
		for (unsigned number = 0; number < REGISTER_COUNT; number++)
			registers_set(&input.registers, number, sp);
		registers_set(&input.registers, REGISTER_PC,
			      code + next_random(seed) % text->file_size);
		input.registers.known ^= (uint64_t)(i % 2) << REGISTER_FP;
		unwinder_walk(unwinder, &input, 16, &result);
		assert_in_range(result.count, 1, 16);
		callers += result.count - 1;
	}
	unwinder_destroy(unwinder);
	return callers;
}

static struct mapping_report text_of(struct mapping_report report)
{
	report.file_offset = object_segment(own_object(), own_object()->entry)->file_offset & -PAGE;
	report.start += report.file_offset;
	return report;
}

TEST(a_file_may_shrink_while_it_is_held)
{
	uint64_t seed = 1;

	map(ended, text_of(write_program(program.size)));
	assert_true(walk_at_random(&seed) > 0);
	write_program(0);
	assert_int_equal(walk_at_random(&seed), 0);
}

TEST(damaged_headers_and_tables_do_no_harm)
{
	const struct segment *data = object_segment(own_object(), own_object()->eh_frame_header);
	const uint64_t skip = own_object()->eh_frame_header - data->offset;
	const uint64_t areas[][2] = { { 0, 1024 },
				      { data->file_offset + skip, data->file_size - skip },
				      { program.size - 2048, 2048 } };
	uint64_t seed = 2;
	size_t callers = 0;

	for (unsigned round = 0; round < 150; round++) {
		const uint64_t *area = areas[round % ARRAY_SIZE(areas)];

		unlink(path);
		const struct mapping_report report = write_program(program.size);
		AUTO_CLOSE int fd = open(path, O_WRONLY);

		for (uint64_t left = 1 + next_random(&seed) % (area[1] / 30); left; left--) {
			const uint8_t byte = (uint8_t)next_random(&seed);

			assert_int_equal(
				pwrite(fd, &byte, 1, area[0] + next_random(&seed) % area[1]), 1);
		}
		map(ended, text_of(report));
		callers += walk_at_random(&seed);
		assert_int_equal(ftruncate(fd, 0), 0);
	}
	assert_true(callers > 0);
}

#define CASE(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void)
{
	const struct CMUnitTest tests[] = {
		CASE(finds_own_code_and_the_vdso),
		CASE(a_mapping_replaces_what_it_overlaps),
		CASE(a_file_is_shared_until_it_is_rewritten),
		CASE(a_replacement_is_never_used),
		CASE(a_deleted_file_is_read_through_its_process),
		CASE(a_file_may_shrink_while_it_is_held),
		CASE(damaged_headers_and_tables_do_no_harm),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
