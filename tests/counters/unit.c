/* Counter definitions and scaling, for hardware that this machine need not have. */
#include "config.h"

#include <stdio.h>
#include <sys/stat.h>

#include "collector/base/clock.h"
#include "collector/base/file.h"
#include "collector/control/counters/pfm.h"
#include "collector/control/counters/pmu.h"
#include "collector/sources/counters/scale.h"
#include "tests/unit/unit.h"

static struct counter parsed(const char *text)
{
	AUTO_DEINIT(counters_deinit) counter_list list = { 0 };

	assert_ok(counters_parse(text, &list));
	assert_int_equal(list.count, 1);
	return list.count ? list.items[0] : (struct counter){ 0 };
}

static void expect_counter(const char *text, const char *name, uint32_t type, uint64_t config,
			   uint64_t interval)
{
	const struct counter counter = parsed(text);

	assert_string_equal(counter.name, name);
	assert_int_equal(counter.code.type, type);
	assert_int_equal(counter.code.config[0], config);
	assert_int_equal(counter.interval, interval);
}

static void expect_failure(struct error *err, const char *part)
{
	if (!err || !strstr(err->message, part))
		fail_msg("'%s' instead of '%s'", err ? err->message : "success", part);
	error_destroy(err);
}

static void expect_refusal(const char *text, const char *part)
{
	AUTO_DEINIT(counters_deinit) counter_list list = { 0 };

	expect_failure(counters_parse(text, &list), part);
}

TEST(names_and_intervals)
{
	expect_counter("CPU-cycles", "cycles", PERF_TYPE_HARDWARE, 0, 9999991);
	expect_counter("instructions/1,hi", "insts", PERF_TYPE_HARDWARE, 1, 1000003);
	expect_counter("dcm,lo", "dcm", PERF_TYPE_HW_CACHE, 0x10000, 1000033);
	expect_counter("dTLB-store-misses,", "dTLB-store-misses", PERF_TYPE_HW_CACHE, 0x10103,
		       100003);
	expect_counter("br_msp:u,0x1000", "br_msp_u", PERF_TYPE_HARDWARE, 5, 4096);
	expect_counter("r01c2,500", "r01c2", PERF_TYPE_RAW, 0x1c2, 500);
	expect_counter("0xc2~umask=0x1~inv=1/0", "0xc2_8001c2", PERF_TYPE_RAW, 0x8001c2, 100003);
	expect_counter("cs,hi", "context-switches", PERF_TYPE_SOFTWARE, 3, 1);
	expect_counter("cycles,hi,cpu-cycles,20000", "cycles", PERF_TYPE_HARDWARE, 0, 20000);
}

TEST(modes)
{
	assert_int_equal(parsed("cycles").modes, 0);
	assert_int_equal(parsed("cycles~system=1").modes, COUNT_USER | COUNT_KERNEL);
	assert_int_equal(parsed("cycles~user=0~system=1").modes, COUNT_KERNEL);
	assert_int_equal(parsed("cycles~system=1~user=0").modes, COUNT_KERNEL);
	assert_int_equal(parsed("cycles:kpp").precision, 2);
	assert_true(parsed("+dcm").wants_addresses);
}

TEST(lists_survive_formatting)
{
	AUTO_DEINIT(counters_deinit) counter_list list = { 0 }, again = { 0 };
	AUTO_DEINIT(buffer_deinit) struct buffer text = { 0 };

	assert_ok(counters_parse("cycles/0,insts/1,,+dcm,hi,0xc0", &list));
	counters_format(&list, &text);
	assert_string_equal(buffer_string(&text),
			    "cycles/0,9999991,insts/1,9999991,+dcm,10007,0xc0,100003");
	assert_ok(counters_parse(buffer_string(&text), &again));
	assert_int_equal(again.count, 4);
}

TEST(bad_definitions)
{
	char long_name[1000] = "";

	expect_refusal("", "a name is missing");
	expect_refusal("cycles,9999", "invalid interval");
	expect_refusal("cycles,-5", "invalid interval");
	expect_refusal("cycles,99999999999999999999999", "invalid interval");
	expect_refusal("task-clock,100", "10000 to 2^48 ns");
	expect_refusal("cycles~user=0", "no mode");
	expect_refusal("cycles~umask=1", "only a raw code");
	expect_refusal("r1~umask=256", "at most 255");
	expect_refusal("r1~colour=1", "unknown attribute");
	expect_refusal("r1~inv", "needs =NUMBER");
	expect_refusal("cycles/x", "register");
	expect_refusal("r1,r2,r3,r4,r5,r6,r7,r8,r9,ra,rb,rc,rd,re,rf,r10,r11", "limit of 16");
	expect_refusal(memset(long_name, 'x', sizeof(long_name) - 1), "longer than");
}

TEST(fields_from_sysfs)
{
	static const char *const files[][2] = {
		{ "cpu", NULL },
		{ "cpu/format", NULL },
		{ "cpu/events", NULL },
		{ "cpu/type", "4\n" },
		{ "cpu/format/event", "config:0-7,32-35\n" },
		{ "cpu/format/inv", "config:23\n" },
		{ "cpu/format/ldlat", "config1:0-15\n" },
		{ "cpu/events/mem-loads", "event=0x1cd,ldlat=3\n" },
	};
	AUTO_FREE char *folder = path_join(getenv("TMPDIR") ?: "/tmp", "dwell-test.XXXXXX");
	struct counter_code code;

	assert_non_null(mkdtemp(folder));
	for (size_t i = 0; i < ARRAY_SIZE(files); i++) {
		AUTO_FREE char *path = path_join(folder, files[i][0]);
		FILE *file = files[i][1] ? fopen(path, "we") : NULL;

		assert_true(file ? fputs(files[i][1], file) >= 0 && !fclose(file)
				 : !mkdir(path, 0700));
	}
	assert_ok(pmu_encode(folder, "cpu", "mem-loads,ldlat=30,inv", &code));
	assert_int_equal(code.type, 4);
	assert_int_equal(code.config[0], 0x1008000cd);
	assert_int_equal(code.config[1], 30);
	expect_failure(pmu_encode(folder, "cpu", "event=0x1000", &code), "does not fit");
	expect_failure(pmu_encode(folder, "cpu", "colour", &code), "no event or field");
	expect_failure(pmu_encode(folder, "gpu", "inv", &code), "no counting unit");
	for (size_t i = ARRAY_SIZE(files); i-- > 0;) {
		AUTO_FREE char *path = path_join(folder, files[i][0]);

		remove(path);
	}
	remove(folder);
}

static void find_requests(void *found, const char *name, const char *masks)
{
	*(bool *)found |= !strcmp(name, "L2_RQSTS") && strstr(masks, "MISS");
}

/* The codes are those of Intel's manual for Skylake. */
TEST(names_of_libpfm)
{
	bool found = false;

	if (pfm_absence()) {
		print_message("%s\n", pfm_absence());
		skip();
	}
	expect_counter("l2m", "l2m", PERF_TYPE_RAW, 0x3f24, 100003);
	expect_counter("MEM_LOAD_RETIRED:L3_MISS:u", "MEM_LOAD_RETIRED_L3_MISS_u", PERF_TYPE_RAW,
		       0x20d1, 100003);
	expect_refusal("MEM_LOAD_RETIRED:L9_MISS", "libpfm4 says");
	pfm_list(find_requests, &found);
	assert_true(found);
}

static void run_until(struct counter_scale *scale, uint64_t wanted_ms, uint64_t counted_ms)
{
	counter_scale_update(
		scale, (struct counter_times){ wanted_ms * NS_PER_MS, counted_ms * NS_PER_MS });
}

TEST(scaling)
{
	struct counter_scale scale = { 0 };

	assert_int_equal(counter_scale_recent(&scale, 1000), 1000);
	run_until(&scale, 100, 99);
	assert_int_equal(counter_scale_recent(&scale, 1000), 1000);
	assert_false(scale.has_scaled);

	/* Another profiler takes the registers; a short window does not count yet. */
	run_until(&scale, 104, 99);
	assert_int_equal(counter_scale_recent(&scale, 1000), 1000);
	run_until(&scale, 500, 199);
	assert_int_equal(counter_scale_recent(&scale, 1000), 4000);
	assert_int_equal(counter_scale_overall(&scale, 199), 500);
	assert_true(scale.has_scaled);

	/* Time without any turn is carried over to the next samples. */
	run_until(&scale, 600, 199);
	run_until(&scale, 700, 299);
	assert_int_equal(counter_scale_recent(&scale, 1000), 2000);
	assert_false(counter_scale_is_starved(&scale));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(names_and_intervals),
		cmocka_unit_test(modes),
		cmocka_unit_test(lists_survive_formatting),
		cmocka_unit_test(bad_definitions),
		cmocka_unit_test(fields_from_sysfs),
		cmocka_unit_test(names_of_libpfm),
		cmocka_unit_test(scaling),
	};

	setenv("LIBPFM_FORCE_PMU", "skl", 1);
	return cmocka_run_group_tests(tests, NULL, NULL);
}
