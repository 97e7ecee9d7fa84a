#include "config.h"

#include "collector/count/convert.h"

#include <ctype.h>

#include "collector/base/file.h"
#include "collector/base/text.h"
#include "collector/count/flow.h"
#include "collector/count/run.h"

/* A kind for one of the profile's events. */
struct event_kind {
	struct kind_spec kind;
	struct field_spec field;
	struct metric_spec metric;
	char name[80];
};

struct output {
	struct writer *writer;
	const struct kind_spec *kind;
	size_t field;
	struct map skipped; /* ids of objects */
};

static void emit(void *context, stack_id stack, uint64_t value)
{
	const struct output *output = context;
	const struct stack_table *stacks = writer_stacks(output->writer);
	uint64_t fields[COUNT_FIELD_COUNT] = { 0 };

	if (map_find(&output->skipped,
		     stacks->frames.items[stack_table_top(stacks, stack).frame].object))
		return;
	fields[output->field] = value;
	writer_add_event(output->writer, output->kind,
			 &(struct event){ .stack = stack, .fields = fields });
}

static void describe_event(const char *event, size_t index, struct event_kind *ret)
{
	const struct simulated_event *known = simulated_events;
	char *metric = ret->name + strlen(COUNT_KIND_PREFIX);

	while (known->event && !text_equal(known->event, event))
		known++;
	snprintf(ret->name, sizeof(ret->name), COUNT_KIND_PREFIX "%s%s",
		 isalpha((unsigned char)*event) ? "" : "event",
		 known->event ? known->metric : event);
	for (char *at = metric; *at; at++)
		*at = (char)(isalnum((unsigned char)*at) ? tolower((unsigned char)*at) : '_');

	const char *title = known->event ? known->title : event;
	const unsigned flags =
		!index ? METRIC_SHOW_EXCLUSIVE | METRIC_SHOW_INCLUSIVE | METRIC_SHOW_PERCENT
		: !known->event || known->is_shown ? METRIC_SHOW_EXCLUSIVE
						   : 0;
	ret->field = (struct field_spec){ "VALUE", title, UNIT_NUMBER, FIELD_SUMMED, NULL };
	ret->metric = (struct metric_spec){ metric, title, 0, flags, 0 };
	ret->kind = (struct kind_spec){ ret->name, title, &ret->field, 1, &ret->metric, 1 };
}

static void add_costs(struct output *output, const struct callgrind *profile,
		      const struct stored_frame *frames, struct event_kind *kinds)
{
	const struct flow_sink sink = { writer_stacks(output->writer), frames, emit, output };
	const struct kind_spec *calls = NULL;

	for (size_t i = 0; i < profile->events.count; i++) {
		const struct callgrind_column *event = &profile->events.items[i];

		describe_event(event->name, i, &kinds[i]);
		output->kind = text_equal(event->name, "Ir") ? calls = &count_kind : &kinds[i].kind;
		writer_add_kind(output->writer, output->kind);
		flow_costs(profile, event, &sink);
	}
	/* Our own export has no counts of calls, and writes 1 for each arc. */
	if (profile->creator && !strncasecmp(profile->creator, "dwell", strlen("dwell")))
		return;
	describe_event("Calls", profile->events.count, &kinds[profile->events.count]);
	output->kind = calls ? calls : &kinds[profile->events.count].kind;
	output->field = calls ? COUNT_FIELD_CALLS : 0;
	flow_calls(profile, profile->events.items, &sink);
}

static void add_arcs(const struct output *output, const struct callgrind *profile,
		     const struct stored_frame *frames)
{
	struct stack_table *stacks = writer_stacks(output->writer);

	for (size_t i = 0; profile->has_addresses && i < profile->rows.keys.count; i++) {
		const uint64_t *row = key_at(&profile->rows, i);
		const struct stored_frame from = frames[row[ROW_PLACE]];
		const struct stored_frame to = frames[row[ROW_TARGET_PLACE]];
		const uint64_t fields[ARC_FIELD_COUNT] = { row[ROW_TYPE],
							   column_at(&profile->taken, i), to.object,
							   to.offset };

		if (!fields[ARC_FIELD_TAKEN] || map_find(&output->skipped, from.object))
			continue;
		const stack_id stack =
			stack_table_push(stacks, EMPTY_STACK, stack_table_frame(stacks, from));
		writer_add_event(output->writer, &arc_kind,
				 &(struct event){ .stack = stack, .fields = fields });
	}
}

/* By path, by name, or by the name up to a dot: libc stands for libc.so.6. */
static bool names_object(const char *name, const char *path)
{
	const char *base = path_base(path);

	return text_equal(name, path) ||
	       (text_starts_with(base, name) && (!base[strlen(name)] || base[strlen(name)] == '.'));
}

static void skip_object(struct output *output, const struct callgrind *profile,
			const struct stored_frame *frames, const char *name)
{
	AUTO_FREE char *topic = xasprintf(CAVEAT_SETTING "-N %s", name);
	AUTO_FREE char *text = xasprintf("the counts of %s are left out", name);
	bool is_found = false;

	for (size_t i = 0; i < profile->places.keys.count; i++) {
		const uint64_t *symbol =
			key_at(&profile->symbols, key_at(&profile->places, i)[PLACE_SYMBOL]);

		if (names_object(name, profile->texts.items[symbol[SYM_OBJECT]])) {
			map_insert(&output->skipped, frames[i].object);
			is_found = true;
		}
	}
	run_add_setting(output->writer, topic,
			is_found ? text : "-N named an object that did not run");
}

struct error *convert_callgrind(const struct conversion *conversion)
{
	const struct callgrind *profile = conversion->profile;
	const bool is_static = text_equal(conversion->mode, COUNT_STATIC_MODE);
	AUTO_FREE struct event_kind *kinds = xcalloc(profile->events.count + 1, sizeof(*kinds));
	AUTO(writer_destroy) struct writer *writer = NULL;
	struct error *err = writer_create(conversion->directory, &writer);

	if (err)
		return err;
	run_describe(writer,
		     &(struct run_description){
			     profile->pid, conversion->executable, conversion->lineage,
			     text_equal(conversion->mode, "imported") ? "import" : "collect",
			     conversion->arguments, profile->command, conversion->log });
	if (conversion->log || is_static)
		run_add_setting(writer, "engine", is_static ? "static" : "callgrind");
	run_add_setting(writer, COUNT_SETTING, conversion->mode);
	if (is_static)
		run_add_setting(writer, CAVEAT_SETTING "static",
				"nothing ran: each instruction counts once");
	else
		run_add_setting(
			writer, CAVEAT_SETTING "stacks",
			"stacks beyond the direct caller, and recursion, are apportioned, not measured");
	if (conversion->is_outlived)
		run_add_setting(writer, CAVEAT_SETTING "outlived",
				"descendants that outlived the program are not fully counted");
	if (profile->is_incomplete)
		run_add_setting(writer, CAVEAT_SETTING "cut", "callgrind's output was cut short");

	AUTO_FREE struct stored_frame *frames =
		code_frames(conversion->files, profile, conversion->log, writer);
	struct output output = { .writer = writer };
	if (!conversion->log && !is_static && conversion->files->objects.count)
		run_add_setting(writer, CAVEAT_SETTING "build",
				"objects were found by path, as callgrind files have no build IDs");
	for (char *const *name = conversion->skipped; name && *name; name++)
		skip_object(&output, profile, frames, *name);
	add_costs(&output, profile, frames, kinds);
	add_arcs(&output, profile, frames);
	map_deinit(&output.skipped);
	return run_finish(writer, conversion->status);
}
