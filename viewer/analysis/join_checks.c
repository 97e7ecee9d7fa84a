#include "config.h"

#include "viewer/analysis/join_checks.h"

#include <inttypes.h>
#include <math.h>

#include "collector/base/file.h"
#include "collector/base/text.h"
#include "collector/format/kind_count.h"
#include "viewer/analysis/filter/criteria.h"

#define NOTED_SHARE 0.05
#define MOST_PER_CYCLE 12 /* instructions: beyond any CPU, with room for a wrong clock rate */
#define DIFFERENT "The runs did different work: "

enum {
	FEWEST_SAMPLES = 5,
};

/* The experiments of one sort in a pairing. */
struct party {
	VECTOR(const struct experiment *) founders;
	struct map modules;  /* each with an experiment that has it */
	struct map programs; /* those of them that are executables */
};

static void party_deinit(struct party *party)
{
	vector_deinit(&party->founders);
	map_deinit(&party->modules);
	map_deinit(&party->programs);
}

static struct party party_of(const struct session *session, size_t first, size_t count,
			     bool is_counted)
{
	struct party party = { 0 };

	for (size_t i = first; i < first + count; i++) {
		struct experiment *experiment = session->experiments.items[i];

		if (is_counted != (experiment_setting(experiment, COUNT_SETTING) != NULL) ||
		    (is_counted && !experiment_is_counted(experiment)))
			continue;
		if (!experiment->is_descendant || !party.founders.count)
			vector_push(&party.founders, experiment);
		for (size_t j = 1; j < experiment->objects.count; j++) {
			const uintptr_t module = (uintptr_t)session->modules.items[i][j];

			map_insert(&party.modules, module)->pointer = experiment;
			if (text_equal(experiment->objects.items[j].path,
				       experiment->run.executable))
				map_insert(&party.programs, module)->pointer = experiment;
		}
	}
	return party;
}

static const struct load_object *object_of(const struct map_entry *entry)
{
	return symbols_object((const struct module *)(uintptr_t)entry->key);
}

static const char *path_of(const struct map_entry *entry)
{
	return ((const struct experiment *)entry->pointer)->path;
}

/* If the counted run lacks the module at @entry, but has another build of it, say so. */
static char *describe_other_build(const struct party *counted, const struct map_entry *entry)
{
	const struct load_object *own = object_of(entry);

	if (map_find(&counted->modules, entry->key) || own->type != STORED_ELF)
		return NULL;
	map_for_each (other, &counted->modules)
		if (text_equal(path_base(object_of(other)->path), path_base(own->path)))
			return object_of(other)->type != STORED_ELF
				       ? xasprintf("%s has no counts by instruction for %s",
						   path_of(other), path_base(own->path))
				       : xasprintf("%s and %s are of different builds of %s (build "
						   "IDs %s and %s)",
						   path_of(entry), path_of(other),
						   path_base(own->path),
						   *own->build_id ? own->build_id : "none",
						   *object_of(other)->build_id
							   ? object_of(other)->build_id
							   : "none");
	return NULL;
}

/* A wrapper such as `env` may have started only one of the runs, so any program will do. */
static struct error *check_builds(struct join *join, const struct party *timed,
				  const struct party *counted)
{
	const struct map_entry *stranger = NULL;
	bool has_common = false;

	map_for_each (entry, &timed->modules) {
		AUTO_FREE char *text = describe_other_build(counted, entry);
		const bool is_program = map_find(&timed->programs, entry->key);

		if (text && (is_program || !timed->programs.count))
			return error_new("%s: record both from one build, or pair each build's "
					 "runs with 'compare on'",
					 text);
		if (text)
			vector_push(&join->warnings,
				    xasprintf("%s, so its time is not counted.", text));
		has_common |= is_program && map_find(&counted->modules, entry->key);
		stranger = is_program ? entry : stranger;
	}
	if (stranger && !has_common)
		return error_new("%s ran %s, which %s did not count", path_of(stranger),
				 object_of(stranger)->path, counted->founders.items[0]->path);
	return NULL;
}

static bool have_same_arguments(const struct run *a, const struct run *b)
{
	if (!a->arguments.count || !b->arguments.count ||
	    !text_equal(path_base(a->executable), path_base(b->executable)))
		return true;
	for (size_t i = 1; a->arguments.count == b->arguments.count && i < a->arguments.count; i++)
		if (!text_equal(a->arguments.items[i], b->arguments.items[i]))
			return false;
	return a->arguments.count == b->arguments.count;
}

static bool was_paused(const struct experiment *experiment)
{
	vector_for_each (point, &experiment->points)
		if (point->cause == CAUSE_RESUME || point->cause == CAUSE_PAUSE)
			return true;
	return experiment->state != EXPERIMENT_COMPLETE;
}

static void check_runs(struct join *join, const struct party *timed, const struct party *counted)
{
	AUTO_FREE char *filter = criteria_summary(join->session);
	const struct experiment *time = timed->founders.items[0];
	const struct experiment *count = counted->founders.items[0];

	if (timed->founders.count != counted->founders.count)
		vector_push(&join->warnings,
			    xasprintf("The times are the sum of %zu experiment%s and the counts of "
				      "%zu, which may not be the same work.",
				      timed->founders.count, timed->founders.count == 1 ? "" : "s",
				      counted->founders.count));
	else if (!have_same_arguments(&time->run, &count->run))
		vector_push(&join->warnings,
			    xasprintf("The runs may have done different work: %s and %s had "
				      "different arguments.",
				      time->path, count->path));
	if (was_paused(time))
		vector_push(&join->warnings,
			    xasprintf("%s covers only part of a run, and the counts all of one.",
				      time->path));
	if (filter)
		vector_push(&join->warnings,
			    xstrdup("The filter applies to the times but not to the counts."));
}

/* Samples where nothing was counted, and counts that no CPU gets through in the sampled time. */
static struct error *check_work(struct join *join, uint64_t retired, bool knows_program)
{
	const struct symbols *symbols = join->session->symbols;
	const double weight = join->total.cycles / MAX(join->total.samples, 1.0);
	double instructions = 0, too_fast = 0, worst = 0;
	struct spent uncounted = { 0 }, placed = { 0 };
	const char *example = NULL;

	for (function_id id = 0; id < join->functions.count; id++) {
		const struct joined_function *function = &join->functions.items[id];
		const double samples = function->spent.samples;
		const double most = function->spent.cycles + (4 * sqrt(samples) + 10) * weight;

		instructions += (double)function->instructions;
		if ((double)function->instructions > MOST_PER_CYCLE * most)
			too_fast += (double)function->instructions;
		if (!symbols_function(symbols, id)->module)
			continue;
		spent_add(&placed, function->spent, 1);
		spent_add(&uncounted, function->uncounted, 1);
		if (function->uncounted.cycles > worst) {
			worst = function->uncounted.cycles;
			example = symbols_function(symbols, id)->name;
		}
	}
	if (!knows_program && placed.samples >= FEWEST_SAMPLES &&
	    uncounted.samples >= placed.samples)
		return error_new("none of the code that %s sampled was counted: they are different "
				 "programs or builds",
				 join->pairing.name);
	if (uncounted.samples >= FEWEST_SAMPLES && uncounted.cycles > NOTED_SHARE * placed.cycles)
		vector_push(&join->warnings,
			    xasprintf(DIFFERENT "%.0f%% of the time was in code that the counted "
						"run never reached, most of it in %s.",
				      100 * uncounted.cycles / placed.cycles, example));
	if (too_fast > NOTED_SHARE * instructions)
		vector_push(&join->warnings,
			    xasprintf(DIFFERENT "%.0f%% of the counted instructions could not have "
						"run in the time that their functions took.",
				      100 * too_fast / instructions));
	if (retired && fabs((double)retired - instructions) > 4 * NOTED_SHARE * instructions)
		vector_push(&join->warnings,
			    xasprintf(DIFFERENT "the timed run executed %" PRIu64
						" instructions and the counted run %.0f.",
				      retired, instructions));
	return NULL;
}

struct error *join_check(struct join *join, uint64_t retired)
{
	const struct pairing *pairing = &join->pairing;
	AUTO_DEINIT(party_deinit)
	struct party timed =
		party_of(join->session, pairing->first_timed, pairing->timed_count, false);
	AUTO_DEINIT(party_deinit)
	struct party counted =
		party_of(join->session, pairing->first_counted, pairing->counted_count, true);

	if (!timed.founders.count || !counted.founders.count)
		return error_new("%s has both samples and counts", pairing->name);
	check_runs(join, &timed, &counted);
	return check_builds(join, &timed, &counted)
		       ?: check_work(join, retired, timed.programs.count);
}
