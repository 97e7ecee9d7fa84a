/* What an experiment holds, a record a line, for debugging. Fields are NAME=VALUE, between tabs. */
#include "config.h"

#include <inttypes.h>

#include "collector/base/text.h"
#include "viewer/analysis/scan.h"
#include "viewer/export/job.h"

static void put_number(FILE *out, const char *name, uint64_t value)
{
	fprintf(out, "\t%s=%" PRIu64, name, value);
}

static void put_text(FILE *out, const char *name, const char *text)
{
	AUTO_FREE char *field = xasprintf("%s=%s", name, text);
	AUTO_FREE char *printable = text_printable(field);

	fprintf(out, "\t%s", printable);
}

static void put_run(FILE *out, const struct experiment *experiment)
{
	AUTO_FREE char *command = job_command(experiment);

	fputs("experiment", out);
	put_text(out, "path", experiment->path);
	put_number(out, "pid", experiment->run.pid);
	put_number(out, "epoch", experiment->run.epoch);
	put_text(out, "command", command);
	vector_for_each (setting, &experiment->settings) {
		fputs("\nsetting", out);
		put_number(out, "time", setting->time);
		put_text(out, "name", setting->name);
		put_text(out, "value", setting->value);
	}
	vector_for_each (message, &experiment->messages) {
		fputs("\nmessage", out);
		put_number(out, "time", message->time);
		put_number(out, "severity", message->severity);
		put_text(out, "text", message->text);
	}
	vector_for_each (thread, &experiment->threads) {
		fputs("\nthread", out);
		put_number(out, "id", thread->id);
		put_number(out, "tid", thread->tid);
		put_number(out, "start", thread->start_time);
		put_number(out, "end", thread->end_time);
		put_text(out, "name", thread->name);
	}
	vector_for_each (point, &experiment->points) {
		fputs("\npoint", out);
		put_number(out, "number", point->number);
		put_number(out, "time", point->time);
		put_text(out, "cause", point_cause_name(point->cause));
		put_text(out, "label", point->label);
		for (size_t i = 0; i < USAGE_ITEM_COUNT; i++)
			if (point->known_usage >> i & 1)
				put_number(out, usage_specs[i].name, point->usage[i]);
	}
}

static void put_stacks(FILE *out, const struct session *session, size_t index)
{
	const struct experiment *experiment = session->experiments.items[index];

	for (size_t id = ARTIFICIAL_OBJECT + 1; id < experiment->objects.count; id++) {
		fprintf(out, "\nobject\tid=%zu", id);
		put_text(out, "build_id", experiment->objects.items[id].build_id);
		put_text(out, "path", experiment->objects.items[id].path);
	}
	for (size_t id = EMPTY_STACK + 1; id < experiment->stacks.count; id++) {
		const struct stack *stack = &experiment->stacks.items[id];
		const struct frame *frame = &experiment->frames.items[stack->frame];
		const function_id function = symbols_resolve(
			session->symbols, session->modules.items[index][frame->object], frame);
		AUTO_FREE char *name =
			naming_name(&session->naming, symbols_function(session->symbols, function));

		fprintf(out,
			"\nstack\tid=%zu\tcaller=%" PRIu32 "\tobject=%" PRIu32 "\toffset=0x%" PRIx64
			"\tflags=%" PRIu32 "\tfunction=%s",
			id, stack->parent, frame->object, frame->offset,
			frame->flags & ~FRAME_IS_LINK, frame_link(frame) ? "<Link>" : name);
	}
}

static void put_events(void *context, const struct event_batch *batch)
{
	const struct export_job *job = context;

	for (size_t row = 0; row < batch->rows && !ferror(job->out); row++) {
		if (!job_wants_event(job, batch, row))
			continue;
		fputs("\nevent", job->out);
		put_text(job->out, "kind", batch->kind->name);
		put_number(job->out, "time", batch->times[row]);
		put_number(job->out, "thread", batch->threads[row]);
		if (batch->cpus[row] != NO_CPU)
			put_number(job->out, "cpu", batch->cpus[row] - 1);
		put_number(job->out, "stack", batch->stacks[row]);
		for (size_t i = 0; i < batch->kind->fields.count; i++) {
			const struct field *field = &batch->kind->fields.items[i];
			const uint64_t value = batch->fields[i][row];
			char number[sizeof("18446744073709551615")];

			snprintf(number, sizeof(number),
				 field->unit == UNIT_ADDRESS ? "0x%" PRIx64 : "%" PRIu64, value);
			put_text(job->out, field->name,
				 value < field->value_names.count ? field->value_names.items[value]
								  : number);
		}
	}
}

static struct error *write_raw(const struct export_job *job)
{
	const struct session *session = job->profile->session;
	struct error *err = NULL;

	for (size_t i = 0; !err && i < session->experiments.count; i++) {
		put_run(job->out, session->experiments.items[i]);
		put_stacks(job->out, session, i);
		err = scan_events(session, i, EVENTS_EACH, put_events, (void *)job);
		fputc('\n', job->out);
	}
	return err;
}

const struct export_format raw_format = {
	.name = "raw",
	.summary = "every record and event as text, for debugging",
	.write = write_raw,
};
