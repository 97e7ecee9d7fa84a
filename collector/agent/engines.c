#include "config.h"

#include "collector/agent/engines.h"

/* In the order of preference. */
static const struct {
	enum engine_choice choice;
	const struct source_ops *ops;
} engines[] = {
	{ ENGINE_PERF, &perf_engine },
};

struct error *engines_start(struct collection *collection, struct source **ret)
{
	const enum engine_choice choice = collection->settings.engine;
	AUTO_DEINIT(buffer_deinit) struct buffer refusals = { 0 };

	for (size_t i = 0; i < ARRAY_SIZE(engines); i++) {
		const struct source_ops *ops = engines[i].ops;

		if (choice != ENGINE_AUTO && choice != engines[i].choice)
			continue;
		collection->sees_switches = collection->hides_kernel = false;
		AUTO(error_destroy) struct error *err = ops->start(collection, ret);
		if (err) {
			buffer_printf(&refusals, "%s%s engine: %s", refusals.size ? "; " : "",
				      ops->name, err->message);
			continue;
		}
		collection->engine = ops->name;
		if (refusals.size) {
			collection_message(collection, SEVERITY_NOTE, "using the %s engine (%s)",
					   ops->name, buffer_string(&refusals));
			reply_say(collection->notices, "Using the %s engine (%s).", ops->name,
				  buffer_string(&refusals));
		}
		return NULL;
	}
	return error_new("cannot sample process %d: %s", collection->target.pid,
			 buffer_string(&refusals));
}
