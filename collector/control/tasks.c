#include "config.h"

#include "collector/control/tasks.h"

#include "collector/base/alloc.h"
#include "collector/base/buffer.h"
#include "collector/base/text.h"

/* Every task keeps the clock profile, so that its events can be seen against the time. */
static const struct task {
	const char *name;
	bool traces[TRACE_KIND_COUNT];
	bool is_cpu_only, is_flat;
} tasks[] = {
	{ "bottleneck", .traces = { [TRACE_SYNC] = true, [TRACE_IO] = true } },
	{ "cpu", .is_cpu_only = true },
	{ "pc", .is_cpu_only = true, .is_flat = true },
	{ "io", .traces = { [TRACE_IO] = true } },
	{ "syscalls", .traces = { [TRACE_SYSCALLS] = true } },
	{ "faults", .traces = { [TRACE_FAULTS] = true, [TRACE_ADDRESS_SPACE] = true } },
	{ "leaks", .traces = { [TRACE_HEAP] = true } },
	{ "locks", .traces = { [TRACE_SYNC] = true } },
	{ "fpe", .traces = { [TRACE_FPE] = true } },
};

static void choose(const struct task *task, struct settings *settings)
{
	settings->profile = true;
	settings->thread_states = !task->is_cpu_only;
	if (task->is_flat)
		settings->stack_depth = 1;
	else if (settings->stack_depth == 1)
		settings->stack_depth = MAX_STACK_DEPTH;
	for (enum trace_kind kind = 0; kind < TRACE_KIND_COUNT; kind++)
		settings->traces[kind] = task->traces[kind];
}

struct error *task_apply(const char *name, struct settings *settings)
{
	AUTO_DEINIT(buffer_deinit) struct buffer names = { 0 };

	if (name && text_equal(name, "ideal"))
		return error_new(
			"counting runs the program on a simulated CPU, so it cannot begin here: use `dwell collect -c on PROGRAM`");
	for (size_t i = 0; i < ARRAY_SIZE(tasks); i++) {
		if (name && text_equal(name, tasks[i].name)) {
			choose(&tasks[i], settings);
			return NULL;
		}
		buffer_printf(&names, "%s%s", i ? "|" : "", tasks[i].name);
	}
	return name ? error_new("unknown task '%s': use %s", name, buffer_string(&names))
		    : error_new("usage: collector task %s", buffer_string(&names));
}
