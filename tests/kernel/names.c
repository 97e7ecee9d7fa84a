/* Addresses of a made-up kernel get the right image and function, or none, as modules change. */
#include "config.h"

#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

#include "collector/base/alloc.h"
#include "collector/base/clock.h"
#include "collector/base/file.h"
#include "collector/sources/kernel/names.h"
#include "tests/unit/unit.h"

#define CORE UINT64_C(0xffffffff9a000000)
#define MODULE UINT64_C(0xffffffffc0100000)
#define PROGRAM UINT64_C(0xffffffffc0200000)
#define CORE_SYMBOLS \
	"0000000000000000 A fixed_percpu_data\n" \
	"ffffffff9a000000 T _stext\nffffffff9a000000 T startup\n" \
	"ffffffff9a000100 T __ia32_sys_sync\nffffffff9a000100 T __x64_sys_sync\n" \
	"ffffffff9a0001f0 t __pfx_helper\nffffffff9a000200 t helper\n" \
	"ffffffff9a000300 T _etext\nffffffff9b000000 t freed_init\n"

static char root[] = "names.XXXXXX";

static void put(const char *name, const char *text)
{
	AUTO_FREE char *path = path_join(root, name);
	FILE *file = fopen(path, "we");

	assert_non_null(file);
	fputs(text, file);
	fclose(file);
}

static struct kernel_names *with_ext4(void)
{
	struct kernel_names *names = NULL;

	put("proc/modules", "ext4 4096 1 - Live 0xffffffffc0100000\n");
	put("proc/kallsyms", CORE_SYMBOLS "ffffffffc0100080 t ext4_last\t[ext4]\n"
					  "ffffffffc0100000 t ext4_first\t[ext4]\n"
					  "ffffffffc0200000 t bpf_prog_01_count\t[bpf]\n");
	assert_ok(kernel_names_create(root, &names));
	return names;
}

/* As "IMAGE FUNCTION OFFSET SIZE", or "" for no name. */
static void expect_place(struct kernel_names *names, uint64_t address, uint64_t now,
			 const char *expected)
{
	struct kernel_place place;
	AUTO_FREE char *found = kernel_names_find(names, address, now, &place)
					? xasprintf("%s %s %x %x", place.image->path, place.name,
						    (unsigned)place.offset, (unsigned)place.size)
					: xstrdup("");

	assert_string_equal(found, expected);
}

TEST(images_and_their_bounds)
{
	AUTO(kernel_names_destroy) struct kernel_names *names = with_ext4();
	const uint64_t now = clock_now();

	expect_place(names, CORE - 1, now, "");
	expect_place(names, CORE, now, "[kernel] startup 0 100");
	expect_place(names, CORE + 0x1ef, now, "[kernel] __x64_sys_sync 100 f0");
	expect_place(names, CORE + 0x2ff, now, "[kernel] helper 200 100");
	expect_place(names, CORE + 0x300, now, "");
	expect_place(names, MODULE - 1, now, "");
	expect_place(names, MODULE + 0x7f, now, "[ext4] ext4_first 0 80");
	expect_place(names, MODULE + 0xfff, now, "[ext4] ext4_last 80 f80");
	expect_place(names, MODULE + 0x1000, now, "");
	expect_place(names, PROGRAM + 9, now, "[bpf_prog_01_count] bpf_prog_01_count 0 1000");
	expect_place(names, PROGRAM + 0x1000, now, "");
}

TEST(code_that_is_heard_of)
{
	AUTO(kernel_names_destroy) struct kernel_names *names = with_ext4();

	kernel_names_hear(names, PROGRAM + 0x2000, 0x40, "brief");
	expect_place(names, PROGRAM + 0x203f, 0, "[brief] brief 0 40");
	expect_place(names, PROGRAM + 0x2040, 0, "");
	kernel_names_hear(names, PROGRAM + 0x2000, 0x40, NULL);
	expect_place(names, PROGRAM + 0x2000, 0, "");
}

static void replace_module(int number)
{
	AUTO_FREE char *modules = xasprintf("m%d 4096 0 - Live 0xffffffffc0100000\n", number);
	AUTO_FREE char *symbols =
		xasprintf(CORE_SYMBOLS "ffffffffc0100000 t work\t[m%d]\n", number);

	put("proc/modules", modules);
	put("proc/kallsyms", symbols);
}

/* Readings are rationed, and until the next one such code has no name rather than the old one. */
TEST(modules_that_take_each_others_place)
{
	AUTO(kernel_names_destroy) struct kernel_names *names = with_ext4();
	uint64_t now = clock_now();

	replace_module(0);
	expect_place(names, MODULE, now, "[m0] work 0 1000");
	for (int i = 1; i <= 9; i++) {
		struct kernel_place place;

		replace_module(i);
		kernel_names_find(names, MODULE, now += NS_PER_SECOND, &place);
	}
	expect_place(names, MODULE, now, "");
	expect_place(names, CORE, now, "[kernel] startup 0 100");
	expect_place(names, MODULE, now + 60 * NS_PER_SECOND, "[m9] work 0 1000");
}

TEST(hidden_addresses)
{
	struct kernel_names *names;

	put("proc/kallsyms", "0000000000000000 T _stext\n0000000000000000 T _etext\n");
	AUTO(error_destroy) struct error *err = kernel_names_create(root, &names);
	assert_non_null(strstr(err->message, "hides its addresses"));
}

int main(void)
{
	static const char *const made[] = { "proc/kallsyms", "proc/modules", "proc", "" };
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(images_and_their_bounds),
		cmocka_unit_test(code_that_is_heard_of),
		cmocka_unit_test(modules_that_take_each_others_place),
		cmocka_unit_test(hidden_addresses),
	};
	AUTO_FREE char *proc = mkdtemp(root) ? path_join(root, "proc") : NULL;

	if (!proc || mkdir(proc, 0700))
		return EXIT_FAILURE;

	const int failures = cmocka_run_group_tests(tests, NULL, NULL);
	for (size_t i = 0; i < ARRAY_SIZE(made); i++) {
		AUTO_FREE char *path = path_join(root, made[i]);

		remove(path);
	}
	return failures;
}
