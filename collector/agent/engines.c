#include "config.h"

#include "collector/agent/engines.h"

#include "collector/agent/obstacles.h"
#include "collector/agent/running.h"
#include "collector/sources/word_size.h"

/* In the order of preference. */
static const struct {
	enum engine_choice choice;
	const struct source_ops *ops;
} engines[] = {
	{ ENGINE_PERF, &perf_engine },
	{ ENGINE_PTRACE, &ptrace_engine },
	{ ENGINE_SIGNAL, &signal_engine },
};

/* An engine knows only the errno. Under a debugger, tracing is not what it tried. */
static struct obstacle find_obstacle(enum engine_choice engine, const struct target *target)
{
	if (engine == ENGINE_PERF)
		return obstacle_to_perf(target->pid);
	if (target->has_debugger || (engine == ENGINE_SIGNAL && target->at_exec))
		return (struct obstacle){ 0 };
	return obstacle_to_ptrace(target->pid);
}

struct refusals {
	struct buffer text;
	struct error *last;
};

static void refusals_deinit(struct refusals *refusals)
{
	buffer_deinit(&refusals->text);
	error_destroy(refusals->last);
}

static void add_refusal(struct refusals *refusals, const char *engine, const struct error *err,
			struct obstacle obstacle)
{
	struct error *reason =
		obstacle.cause ? obstacle_error(&obstacle) : error_new("%s", err->message);
	const bool is_repeat = refusals->last && !strcmp(reason->message, refusals->last->message);

	buffer_printf(&refusals->text, "%s%s engine: %s", refusals->last ? "; " : "", engine,
		      is_repeat ? "the same" : reason->message);
	error_destroy(refusals->last);
	refusals->last = reason;
	obstacle_deinit(&obstacle);
}

/* What keeps every engine out is said once, and before what keeps out only some. */
static struct error *refuse(const struct target *target, struct refusals *refusals)
{
	AUTO_DEINIT(obstacle_deinit) struct obstacle obstacle = obstacle_to_reading(target->pid);
	AUTO_FREE char *name =
		target->arguments ? xstrdup(target->arguments[0]) : running_name(target->pid);
	struct error *err = obstacle_error(&obstacle);

	if (!procfs_is_alive(target->pid)) {
		error_destroy(err);
		err = error_new("it has exited");
	}
	return error_wrap(err ? err : error_new("%s", buffer_string(&refusals->text)),
			  "cannot sample %s", name);
}

/* No engine can walk its stacks, and a profile that is all <Unattributed> helps nobody. */
static struct error *check_word_size(const struct target *target)
{
	if (target->at_exec)
		return target->program ? word_size_check(target->program, target->program) : NULL;

	AUTO_FREE char *path = xasprintf("/proc/%d/exe", target->pid);
	AUTO_FREE char *name = running_name(target->pid);
	return word_size_check(path, name);
}

struct error *engines_start(struct collection *collection, struct source **ret)
{
	const enum engine_choice choice =
		collection->settings.kernel_frames ? ENGINE_PERF : collection->settings.engine;
	AUTO_DEINIT(refusals_deinit) struct refusals refusals = { 0 };

	struct error *unfit = check_word_size(&collection->target);
	if (unfit)
		return unfit;
	for (size_t i = 0; i < ARRAY_SIZE(engines); i++) {
		const struct source_ops *ops = engines[i].ops;

		if (choice != ENGINE_AUTO && choice != engines[i].choice)
			continue;
		collection->traits = ops->traits;
		AUTO(error_destroy) struct error *err = ops->start(collection, ret);
		if (err) {
			add_refusal(&refusals, ops->name, err,
				    find_obstacle(engines[i].choice, &collection->target));
			continue;
		}
		collection->engine = ops->name;
		if (refusals.last) {
			collection_message(collection, SEVERITY_NOTE,
					   "using the %s engine instead of the %s", ops->name,
					   buffer_string(&refusals.text));
			reply_say(collection->notices, "Using the %s engine instead of the %s.",
				  ops->name, buffer_string(&refusals.text));
		}
		return NULL;
	}
	return refuse(&collection->target, &refusals);
}
