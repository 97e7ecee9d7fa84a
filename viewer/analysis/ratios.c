#include "config.h"

#include "viewer/analysis/ratios.h"

#include "collector/base/text.h"
#include "collector/format/kind_counter.h"

/* Both counters must be of the same mode. */
static const struct pair {
	const char *cycles, *instructions;
	const char *names[2], *titles[2];
} pairs[] = {
#define PAIR(suffix, remark) \
	{ \
		COUNTER_CYCLES suffix, COUNTER_INSTRUCTIONS suffix, \
			{ "IPC" suffix, "CPI" suffix }, \
		{ \
			"Instructions Per Cycle" remark, "Cycles Per Instruction" remark \
		} \
	}
	PAIR("", ""),
	PAIR("_u", " (user)"),
	PAIR("_k", " (kernel)"),
};

static bool has_counter(const struct experiment *experiment, const char *name)
{
	vector_for_each (kind, &experiment->kinds)
		if (text_equal(counter_kind_name(kind->name, kind->fields.count) ?: "", name))
			return true;
	return false;
}

/* Otherwise the instructions of one run would be divided by the cycles of two. */
static bool go_together(const struct session *session, const struct pair *pair)
{
	bool has_any = false;

	vector_for_each (experiment, &session->experiments) {
		const bool has_cycles = has_counter(*experiment, pair->cycles);

		if (has_cycles != has_counter(*experiment, pair->instructions))
			return false;
		has_any |= has_cycles;
	}
	return has_any;
}

void ratios_add(struct session *session)
{
	for (const struct pair *pair = pairs; pair < pairs + ARRAY_SIZE(pairs); pair++) {
		const int cycles = session_find_metric(session, pair->cycles);
		const int instructions = session_find_metric(session, pair->instructions);

		if (cycles < 0 || instructions < 0 || !go_together(session, pair))
			continue;
		for (int is_cpi = 0; is_cpi < 2; is_cpi++) {
			struct metric ratio = {
				.name = pair->names[is_cpi],
				.title = pair->titles[is_cpi],
				.flags = is_cpi ? 0 : METRIC_SHOW_EXCLUSIVE,
				.is_ratio = true,
				.weight = (size_t)cycles,
			};

			ratio.parts[is_cpi] = (size_t)instructions;
			ratio.parts[!is_cpi] = (size_t)cycles;
			vector_push(&session->metrics, ratio);
		}
	}
}

/* A part without a sample is small, not zero, so nothing is known of the ratio. */
uint64_t ratio_of(uint64_t dividend, uint64_t divisor)
{
	if (!dividend || !divisor)
		return 0;

	const unsigned __int128 ratio =
		((unsigned __int128)dividend * RATIO_ONE + divisor / 2) / divisor;
	return ratio > INT64_MAX ? INT64_MAX : MAX((uint64_t)ratio, 1);
}

struct function_value *ratios_of(const struct function_value *dividends,
				 const struct function_value *divisors, size_t count)
{
	struct function_value *ratios = xcalloc(count, sizeof(*ratios));

	for (size_t i = 0; i < count; i++) {
		ratios[i].exclusive = ratio_of(dividends[i].exclusive, divisors[i].exclusive);
		ratios[i].inclusive = ratio_of(dividends[i].inclusive, divisors[i].inclusive);
	}
	return ratios;
}
