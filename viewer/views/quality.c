#include "config.h"

#include "viewer/views/quality.h"

#include <inttypes.h>
#include <string.h>

#include "collector/base/clock.h"
#include "collector/base/text.h"
#include "collector/format/imported.h"
#include "collector/format/kind_count.h"
#include "viewer/analysis/filter/criteria.h"
#include "viewer/views/heap_quality.h"

#define SHORTEST_NOTED_RUN_NS (100 * NS_PER_MS)

/* The setting's value if all who have it agree, else "mixed"; NULL if none has it. */
static const char *common_setting(const struct session *session, const char *name)
{
	const char *common = NULL;

	vector_for_each (experiment, &session->experiments) {
		const char *value = experiment_setting(*experiment, name);

		if (value && common && !text_equal(value, common))
			return "mixed";
		common = value ? value : common;
	}
	return common;
}

static void describe_source(const struct session *session, struct buffer *out)
{
	const char *engine = common_setting(session, "engine");
	const char *timer = common_setting(session, "profile timer");
	const char *profile = common_setting(session, "profile");
	const char *depth = common_setting(session, "stackdepth");
	size_t descendants = 0;

	vector_for_each (experiment, &session->experiments)
		descendants += (*experiment)->is_descendant;
	if (session->experiments.count - descendants == 1)
		buffer_append_string(out, session->experiments.items[0]->path);
	else
		buffer_printf(out, "%zu experiments", session->experiments.count - descendants);
	if (descendants)
		buffer_printf(out, " and %zu descendant%s", descendants,
			      descendants > 1 ? "s" : "");
	if (!engine && common_setting(session, IMPORT_SETTING))
		buffer_append_string(out, ": imported stacks");
	else if (!engine && common_setting(session, COUNT_SETTING))
		buffer_append_string(out, ": imported counts");
	else
		buffer_printf(out, ": %s engine", engine ? engine : "no");
	if (profile && text_equal(profile, "off"))
		buffer_append_string(out, ", clock profiling off");
	else if (timer && (text_ends_with(timer, "m") || text_ends_with(timer, "u")))
		buffer_printf(out, ", %.*s %cs interval", (int)strlen(timer) - 1, timer,
			      timer[strlen(timer) - 1]);
	else if (timer)
		buffer_printf(out, ", %s interval", timer);
	if (depth && text_equal(depth, "1"))
		buffer_append_string(out, ", no call stacks");
}

static double percent(uint64_t part, uint64_t whole)
{
	return whole ? 100 * (double)part / (double)whole : 0;
}

static void describe_accuracy(const uint64_t *sum, struct buffer *out)
{
	const double truncated = percent(sum[QUALITY_TRUNCATED], sum[QUALITY_SAMPLES]);

	buffer_printf(out, "%" PRIu64 " sample%s, %" PRIu64 " lost, ", sum[QUALITY_SAMPLES],
		      sum[QUALITY_SAMPLES] == 1 ? "" : "s", sum[QUALITY_LOST]);
	if (sum[QUALITY_TRUNCATED] && truncated < 0.1)
		buffer_append_string(out, "<0.1% truncated");
	else
		buffer_printf(out, "%.1f%% truncated", truncated);
	if (sum[QUALITY_KERNEL_CPU])
		buffer_printf(out, "; sampled %.1f%% of %.3f s CPU",
			      percent(sum[QUALITY_SAMPLED_CPU], sum[QUALITY_KERNEL_CPU]),
			      seconds_from_ns(sum[QUALITY_KERNEL_CPU]));
}

static void add_alert(struct buffer *out, bool applies, const char *text)
{
	if (applies)
		buffer_printf(out, "%s%s", out->size ? ", " : "", text);
}

/* perf's clock runs on while the host of a virtual machine has taken the CPU away. */
static uint64_t excess_of_samples(const uint64_t *sum)
{
	const uint64_t counted = sum[QUALITY_KERNEL_CPU], sampled = sum[QUALITY_SAMPLED_CPU];

	return counted && sampled > counted + MAX(counted / 20, 50 * NS_PER_MS) ? sampled - counted
										: 0;
}

/* The setting @name may have been in force for only a part of the data. */
static void describe_restriction(const struct session *session, const char *name,
				 struct buffer *out)
{
	const char *value = NULL;
	bool is_partial = false;

	vector_for_each (experiment, &session->experiments) {
		is_partial |= !experiment_setting(*experiment, name);
		vector_for_each (setting, &(*experiment)->settings) {
			if (!text_equal(setting->name, name))
				continue;
			const bool is_off = text_equal(setting->value, "off");
			is_partial |= is_off || setting->time > (*experiment)->run.start_time ||
				      (value && !text_equal(value, setting->value));
			value = is_off ? value : setting->value;
		}
	}
	if (!value)
		return;
	AUTO_FREE char *shown = text_printable(value);
	AUTO_FREE char *text =
		xasprintf("%srecorded only %s %s", is_partial ? "in part " : "", name, shown);
	add_alert(out, true, text);
}

static void describe_restrictions(const struct session *session, const uint64_t *sum,
				  struct buffer *out)
{
	AUTO_FREE char *unjudged =
		xasprintf("%" PRIu64 " event%s (%.3f s CPU) left out for incomplete stacks",
			  sum[QUALITY_UNJUDGED], sum[QUALITY_UNJUDGED] == 1 ? "" : "s",
			  seconds_from_ns(sum[QUALITY_UNJUDGED_CPU]));

	describe_restriction(session, "during", out);
	describe_restriction(session, "between", out);
	add_alert(out, sum[QUALITY_UNJUDGED], unjudged);
}

/* Each text once, however many experiments have it. */
static void describe_caveats(const struct session *session, struct buffer *out)
{
	vector_for_each (experiment, &session->experiments) {
		vector_for_each (setting, &(*experiment)->settings) {
			if (!text_starts_with(setting->name, CAVEAT_SETTING))
				continue;
			AUTO_FREE char *text = text_printable(setting->value);
			add_alert(out, !strstr(buffer_string(out), text), text);
		}
	}
}

static void describe_alerts(const struct session *session, const uint64_t *sum, bool tells_live,
			    struct buffer *out)
{
	const uint64_t dropped = sum[QUALITY_DROPPED], excess = excess_of_samples(sum);
	AUTO_FREE char *stolen = xasprintf("CPU times %.0f%% too high, as when a host steals time",
					   percent(excess, sum[QUALITY_KERNEL_CPU]));
	AUTO_FREE char *drops = xasprintf("%" PRIu64 " events dropped at the size limit", dropped);
	bool is_damaged = false, is_cut = false, is_live = false;

	vector_for_each (experiment, &session->experiments) {
		is_damaged |= (*experiment)->is_damaged;
		is_cut |= (*experiment)->state == EXPERIMENT_CUT_SHORT;
		is_live |= (*experiment)->state == EXPERIMENT_LIVE;
	}
	add_alert(out, is_damaged, "damaged");
	add_alert(out, is_cut, "incomplete");
	add_alert(out, is_live && tells_live, "still recording");
	describe_restrictions(session, sum, out);
	add_alert(out, dropped, drops);
	add_alert(out, excess, stolen);
	describe_caveats(session, out);
	heap_add_alerts(session, out);
}

struct quality quality_of(const struct session *session)
{
	AUTO_DEINIT(buffer_deinit) struct buffer source = { 0 }, accuracy = { 0 };
	struct buffer alert = { 0 }, condition = { 0 };
	uint64_t sum[QUALITY_ITEM_END] = { 0 };

	vector_for_each (experiment, &session->experiments)
		for (size_t i = 0; i < QUALITY_ITEM_END; i++)
			sum[i] += (*experiment)->quality[i];
	describe_source(session, &source);
	const char *imported = common_setting(session, IMPORT_SETTING);
	const bool is_counted = common_setting(session, COUNT_SETTING);
	if ((!imported && !is_counted) || sum[QUALITY_SAMPLES])
		describe_accuracy(sum, &accuracy);
	if (is_counted)
		buffer_append_string(&accuracy,
				     accuracy.size ? "; also counts" : "counted, not sampled");
	if (imported)
		buffer_printf(&accuracy, "%s%s", accuracy.size ? "; imported " : "", imported);
	describe_alerts(session, sum, true, &alert);
	describe_alerts(session, sum, false, &condition);

	char *filter = criteria_summary(session);
	if (filter)
		buffer_printf(&alert, "%sfiltered by %s", alert.size ? ", " : "", filter);
	return (struct quality){ text_printable(buffer_string(&source)),
				 text_printable(buffer_string(&accuracy)),
				 buffer_take_string(&alert), buffer_take_string(&condition),
				 filter ?: xstrdup("") };
}

/* Elapsed time is the measure: a busy program may well have idle threads, or a waiting parent. */
char *quality_waiting_note(const struct model *model)
{
	const int cpu = session_find_metric(model->session, "totalcpu");
	const int wall = session_find_metric(model->session, "wall");
	AUTO_FREE char *filter = criteria_summary(model->session);

	if (filter || common_setting(model->session, "during") || !model->profile || cpu < 0 ||
	    wall < 0)
		return NULL;
	vector_for_each (measure, &model->measures)
		if (measure->metric != (size_t)cpu)
			return NULL;
	const uint64_t busy = model->profile->totals[cpu], elapsed = model->profile->largest[wall];
	if (elapsed < SHORTEST_NOTED_RUN_NS || busy >= elapsed / 2)
		return NULL;
	return xasprintf("The program mostly waited: %.3f s of CPU in %.3f s",
			 seconds_from_ns(busy), seconds_from_ns(elapsed));
}

void quality_deinit(struct quality *quality)
{
	free(quality->source);
	free(quality->accuracy);
	free(quality->alert);
	free(quality->condition);
	free(quality->filter);
}
