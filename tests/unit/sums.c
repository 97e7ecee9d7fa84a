/* Seeded properties of sums, on random call trees under random filters. */
#include "config.h"

#include <ftw.h>
#include <stdio.h>

#include "collector/base/text.h"
#include "tests/unit/unit.h"
#include "viewer/analysis/indexes.h"
#include "viewer/views/model.h"

enum {
	ROUNDS = 12,
	FILTERS_IN_ROUND = 10,
	EVENTS = 300,
	FUNCTIONS = 6, /* few, for much recursion */
};

static uint64_t seed = 5;
static char directory[] = "/tmp/dwell-sums-XXXXXX";

static long below(long limit)
{
	return (long)(next_random(&seed) % limit);
}

static struct model *random_model(int round)
{
	static const char *const states[] = { "user", "system", "sleep", "lock" };
	AUTO_FREE char *path = xasprintf("%s/%d.er", directory, round);
	const char *name = path;
	struct model *model = NULL;

	assert_int_equal(setenv("EXPERIMENT", path, true), 0);
	FILE *script = popen("\"$DWELL_BUILD/tests/print/generate\" \"$EXPERIMENT\"", "we");
	assert_non_null(script);
	for (int event = 0; event < EVENTS; event++) {
		if (event % 50 == 0)
			fprintf(script, "point %d 0 0 part%d\nflush\n", event * 20, event / 50 % 2);
		fprintf(script, "thread %ld ", 1 + below(4));
		fprintf(script, "%ld\n", below(3));
		fprintf(script, "%s ", states[below(ARRAY_SIZE(states))]);
		fprintf(script, "%ld", 1 + below(40));
		for (long depth = below(8), i = 0; i < depth; i++)
			fprintf(script, "%cf%ld", i ? ',' : ' ', below(FUNCTIONS));
		fputc('\n', script);
	}
	assert_int_equal(pclose(script), 0);
	assert_ok(model_open(&(text_list){ &name, 1, 1 }, &model));
	return model;
}

static void add_filter(struct buffer *out, int depth)
{
	static const struct {
		const char *before, *after;
		long limit;
	} tests[] = {
		{ "THRID == ", "", 5 },
		{ "CPUID < ", "", 3 },
		{ "MSTATE != ", "", 5 },
		{ "SAMPLE IN (1, ", ")", 7 },
		{ "part", "", 2 },
		{ "TSTAMP > 3001 * ", "", 2000000 },
		{ "TSTAMP / 7000001 % 5 == ", "", 5 },
		{ "EVT_TIME > ", "", 40000000 },
		{ "LEAF IN FNAME('f", "')", FUNCTIONS },
		{ "FNAME('f[0", "]') IN USTACK", FUNCTIONS },
		{ "(FNAME('f1'), FNAME('f", "')) ORDERED IN USTACK", FUNCTIONS },
	};
	static const char *const joints[] = { ") && (", ") || (", ") ^ (", ") && !(" };

	if (!depth) {
		const long i = below(ARRAY_SIZE(tests));

		buffer_printf(out, "%s%ld%s", tests[i].before, below(tests[i].limit),
			      tests[i].after);
		return;
	}
	buffer_append_byte(out, '(');
	add_filter(out, depth - 1);
	buffer_append_string(out, joints[below(ARRAY_SIZE(joints))]);
	add_filter(out, depth - 1);
	buffer_append_byte(out, ')');
}

static void check_calls(struct model *model, size_t metric)
{
	const struct function_value *values = model_values(model, metric);
	uint64_t exclusive = 0;

	for (function_id id = TOTAL_FUNCTION + 1; model->labels[id]; id++) {
		uint64_t callers = 0, callees = 0;

		vector_for_each (arc, model_arcs(model, metric)) {
			callers += arc->callee == id ? arc->for_callee : 0;
			callees += arc->caller == id ? arc->for_caller : 0;
		}
		assert_int_equal(callers, values[id].inclusive);
		assert_int_equal(callees + values[id].exclusive, values[id].inclusive);
		exclusive += values[id].exclusive;
	}
	assert_int_equal(exclusive, model->profile->totals[metric]);
}

static void check_indexes(struct model *model, size_t metric)
{
	vector_for_each (type, &model->session->criteria->indexes) {
		AUTO_DEINIT(index_entries_deinit) index_entries entries = { 0 };
		uint64_t sum = 0;

		assert_ok(index_sum(model->session, type, &entries));
		vector_for_each (entry, &entries)
			sum += (*entry)->sums[metric];
		assert_int_equal(sum, model->profile->totals[metric]);
	}
}

/* Adds each function's values under @filter, times @sign, to @balance. */
static void weigh(struct model *model, const char *filter, size_t metric, uint64_t sign,
		  struct function_value *balance)
{
	assert_ok(criteria_set_filter(model->session, filter));
	model_events_changed(model);
	assert_ok(model_load_profile(model));
	check_calls(model, metric);
	check_indexes(model, metric);
	for (function_id id = 0; model->labels[id]; id++) {
		balance[id].exclusive += sign * model_values(model, metric)[id].exclusive;
		balance[id].inclusive += sign * model_values(model, metric)[id].inclusive;
	}
}

TEST(sums_hold)
{
	for (int round = 0; round < ROUNDS; round++) {
		AUTO(model_destroy) struct model *model = random_model(round);
		const int metric =
			session_find_metric(model->session, round % 2 ? "total" : "totalcpu");

		for (int i = 0; i < FILTERS_IN_ROUND; i++) {
			static const struct function_value even[1 + FUNCTIONS + ARTIFICIAL_COUNT];
			struct function_value balance[ARRAY_SIZE(even)] = { 0 };
			AUTO_DEINIT(buffer_deinit) struct buffer filter = { 0 };

			add_filter(&filter, i % 3);
			AUTO_FREE char *negation = xasprintf("!(%s)", buffer_string(&filter));
			weigh(model, buffer_string(&filter), metric, 1, balance);
			weigh(model, negation, metric, 1, balance);
			weigh(model, "", metric, -1, balance);
			assert_true(model->profile->totals[metric] > 0);
			assert_memory_equal(balance, even, sizeof(even));
		}
	}
}

static int make_directory(void **state UNUSED)
{
	return !mkdtemp(directory);
}

static int remove_entry(const char *path, const struct stat *status UNUSED, int type UNUSED,
			struct FTW *place UNUSED)
{
	return remove(path);
}

static int remove_directory(void **state UNUSED)
{
	return nftw(directory, remove_entry, 4, FTW_DEPTH | FTW_PHYS);
}

int main(void)
{
	const struct CMUnitTest tests[] = { cmocka_unit_test(sums_hold) };

	return cmocka_run_group_tests(tests, make_directory, remove_directory);
}
