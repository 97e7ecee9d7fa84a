/* Folded stacks, as flame graph tools read them: `outer;...;leaf VALUE`. */
#include "config.h"

#include <inttypes.h>

#include "collector/base/buffer.h"
#include "viewer/export/job.h"

/* Nodes whose stacks read the same make one line: `main` of two programs, say. */
struct branch {
	const char *name;
	node_id node;
	size_t prefix_length;
};

typedef VECTOR(struct branch) branch_list;

static int by_name_descending(const void *left, const void *right)
{
	return strcmp(((const struct branch *)right)->name, ((const struct branch *)left)->name);
}

static char **folded_names(const struct session *session)
{
	const struct symbols *symbols = session->symbols;
	const size_t count = symbols_function_count(symbols);
	char **names = xcalloc(count + 1, sizeof(*names));

	for (size_t i = 0; i < count; i++) {
		const struct function *function = symbols_function(symbols, i);
		AUTO_FREE char *name = naming_name(&session->naming, function);

		names[i] = function->is_kernel ? xasprintf("%s_[k]", name) : TAKE(name);
		for (char *next = names[i]; (next = strchr(next, ';'));)
			*next = ':';
	}
	return names;
}

static void write_lines(FILE *out, struct profile *profile, size_t metric)
{
	const struct node *nodes = profile->nodes.items;
	const uint64_t *inclusive = profile_inclusive(profile, metric);
	AUTO(names_destroy) char **names = folded_names(profile->session);
	AUTO_DEINIT(buffer_deinit) struct buffer line = { 0 };
	branch_list pending = { 0 }, children = { 0 };

	vector_push(&pending, (struct branch){ "", ROOT_NODE, 0 });
	while (pending.count && !ferror(out)) {
		const struct branch first = vector_last(&pending);
		uint64_t value = 0;

		line.size = first.prefix_length;
		if (line.size)
			buffer_append_byte(&line, ';');
		buffer_append_string(&line, first.name);
		while (pending.count &&
		       vector_last(&pending).prefix_length == first.prefix_length &&
		       by_name_descending(&vector_last(&pending), &first) == 0) {
			const node_id node = pending.items[--pending.count].node;

			value += profile->exclusive[metric][node];
			for (node_id id = nodes[node].first_child; id; id = nodes[id].next_sibling)
				if (inclusive[id])
					vector_push(&children,
						    (struct branch){ names[nodes[id].function], id,
								     line.size });
		}
		if (value)
			fprintf(out, "%s %" PRIu64 "\n", buffer_string(&line), value);
		vector_sort(&children, by_name_descending);
		vector_for_each (child, &children)
			vector_push(&pending, *child);
		children.count = 0;
	}
	vector_deinit(&pending);
	vector_deinit(&children);
}

/* An experiment that recorded no events has no metrics, and exports as nothing. */
static struct error *write_folded(const struct export_job *job)
{
	if (job->profile->session->metrics.count)
		write_lines(job->out, job->profile, job->metric);
	return NULL;
}

const struct export_format folded_format = {
	.name = "folded",
	.summary = "one line for each stack, 'outer;...;leaf VALUE', for flame graph tools",
	.write = write_folded,
};
