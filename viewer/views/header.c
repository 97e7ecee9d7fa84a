/* What was run, how it was recorded, and what went wrong. */
#include "config.h"

#include <inttypes.h>

#include "collector/base/clock.h"
#include "collector/base/text.h"
#include "collector/format/imported.h"
#include "collector/format/kind_count.h"
#include "viewer/views/view.h"

static void add_text(struct table *table, const char *name, const char *text)
{
	if (*text)
		table_add_field(table, name, cell_of_text(table_text(table, "%s", text)));
}

static void add_number(struct table *table, const char *name, uint64_t number)
{
	if (number)
		table_add_field(table, name, cell_of_unit(UNIT_NUMBER, number));
}

static void add_notes(const char *notes, struct table *table)
{
	for (bool first = true; *notes; first = false) {
		const size_t length = strcspn(notes, "\n");
		const size_t shown = length - (length && notes[length - 1] == '\r');

		table_add_section(table, table_text(table, "%.*s", (int)shown, notes));
		vector_last(&table->rows).opens_section = first;
		notes += length + (notes[length] == '\n');
	}
}

static void add_run(const struct experiment *experiment, struct table *table)
{
	const struct run *run = &experiment->run;
	AUTO_DEINIT(buffer_deinit) struct buffer command = { 0 };
	const time_t started = (time_t)((run->epoch + run->start_time) / NS_PER_SECOND);
	char date[64];
	struct tm local;

	vector_for_each (argument, &run->arguments) {
		if (command.size)
			buffer_append_byte(&command, ' ');
		text_append_shell_word(&command, *argument);
	}
	add_text(table, "Target command", buffer_string(&command));
	add_text(table, "Executable", run->executable);
	add_text(table, "Working directory", run->directory);
	add_text(table, "Lineage", run->lineage);
	add_number(table, "Process id", run->pid);
	add_number(table, "Parent process id", run->parent_pid);
	if (experiment->has_run)
		table_add_field(table, "User id", cell_of_unit(UNIT_NUMBER, run->uid));
	add_number(table, "Threads", experiment->threads.count);
	add_text(table, "Host", run->host);
	add_text(table, "Operating system", run->system);
	add_text(table, "Architecture", run->machine);
	add_number(table, "CPUs", run->cpus);
	add_text(table, "Dwell version", run->version);
	add_text(table, "Started by", run->started_by);
	if (run->epoch && localtime_r(&started, &local) &&
	    strftime(date, sizeof(date), "%F %T %Z", &local))
		add_text(table, "Started", date);
	if (!experiment_setting(experiment, COUNT_SETTING))
		table_add_field(
			table, "Duration",
			cell_of_unit(UNIT_NANOSECONDS, experiment->last_time - run->start_time));
}

static void add_ending(const struct experiment *experiment, struct table *table)
{
	static const char *const states[] = {
		[EXPERIMENT_COMPLETE] = "complete",
		[EXPERIMENT_LIVE] = "still recording",
		[EXPERIMENT_CUT_SHORT] = "incomplete",
	};
	const struct ending *ending = &experiment->ending;

	add_text(table, "State", experiment->is_damaged ? "damaged" : states[experiment->state]);
	add_text(table, "Ended", ending->reason);
	if (ending->has_exit_code)
		table_add_field(table, "Exit code", cell_of_unit(UNIT_NUMBER, ending->exit_code));
	if (ending->signal)
		add_text(table, "Signal",
			 table_text(table, "%" PRIu64 " (%s)", ending->signal,
				    strsignal((int)ending->signal)));
}

/* The first value of each setting, and then each change with its time. */
static void add_settings(const struct experiment *experiment, struct table *table)
{
	AUTO_DEINIT(map_deinit) struct map latest = { 0 };

	if (experiment->settings.count)
		table_add_section(table, "Data collection parameters:");
	vector_for_each (setting, &experiment->settings) {
		struct map_entry *entry =
			map_insert(&latest, hash_bytes(setting->name, strlen(setting->name)));
		const struct setting *before = entry->pointer;
		const char *name = table_text(table, "%s", setting->name);

		entry->pointer = setting;
		if (!before && setting->time <= experiment->run.start_time)
			add_text(table, name, setting->value);
		else if (!before || !text_equal(before->value, setting->value))
			add_text(table, name,
				 table_text(table, "%s (from %.3f s)", setting->value,
					    seconds_from_ns(setting->time)));
	}
}

static void add_quality(const struct experiment *experiment, struct table *table)
{
	static const struct {
		const char *name;
		enum unit unit;
	} items[QUALITY_ITEM_END] = {
		[QUALITY_SAMPLES] = { "Clock samples", UNIT_NUMBER },
		[QUALITY_LOST] = { "Lost events", UNIT_NUMBER },
		[QUALITY_TRUNCATED] = { "Truncated stacks", UNIT_NUMBER },
		[QUALITY_GUESSED] = { "Stacks with a guess", UNIT_NUMBER },
		[QUALITY_DROPPED] = { "Dropped at the limit", UNIT_NUMBER },
		[QUALITY_KERNEL_CPU] = { "CPU time by the kernel", UNIT_NANOSECONDS },
		[QUALITY_SAMPLED_CPU] = { "Sampled CPU time", UNIT_NANOSECONDS },
		[QUALITY_INFERRED_CPU] = { "Inferred CPU time", UNIT_NANOSECONDS },
		[QUALITY_UNATTRIBUTED_CPU] = { "Unattributed CPU time", UNIT_NANOSECONDS },
		[QUALITY_OUTSIDE] = { "Events left out by during", UNIT_NUMBER },
		[QUALITY_OUTSIDE_CPU] = { "CPU time left out", UNIT_NANOSECONDS },
		[QUALITY_UNJUDGED] = { "Events not judged", UNIT_NUMBER },
		[QUALITY_UNJUDGED_CPU] = { "CPU time not judged", UNIT_NANOSECONDS },
	};
	const size_t end =
		experiment_setting(experiment, "during") ? QUALITY_ITEM_END : QUALITY_OUTSIDE;
	/* Of a whole machine, the kernel has only ticks, which `statistics` shows. */
	const bool is_counted = experiment->run.pid || !experiment_setting(experiment, "kernel");

	table_add_section(table, "Quality:");
	for (size_t i = QUALITY_SAMPLES; i < end; i++)
		if (i != QUALITY_KERNEL_CPU || is_counted)
			table_add_field(table, items[i].name,
					cell_of_unit(items[i].unit, experiment->quality[i]));
}

static void add_messages(const struct experiment *experiment, struct table *table)
{
	static const char *const severities[] = { "Note", "Warning", "Error" };

	if (!experiment->messages.count && !experiment->problems.count) {
		table_add_section(table, "No errors or warnings");
		return;
	}
	table_add_section(table, "Messages:");
	vector_for_each (problem, &experiment->problems)
		add_text(table, "Warning", *problem);
	vector_for_each (message, &experiment->messages)
		add_text(table, severities[MIN(message->severity, SEVERITY_ERROR)],
			 table_text(table, "%s (at %.3f s)", message->text,
				    seconds_from_ns(message->time)));
}

static void fill(struct model *model, const struct view_request *request, struct table *table)
{
	table->style = TABLE_FIELDS;
	for (size_t i = 0; i < model->session->experiments.count; i++) {
		const struct experiment *experiment = model->session->experiments.items[i];

		if (!view_wants_experiment(request, i))
			continue;
		add_notes(experiment->notes, table);
		table_add_section(table, table_text(table, "Experiment: %s", experiment->path));
		add_number(table, "Experiment id", i + 1);
		add_run(experiment, table);
		add_ending(experiment, table);
		add_settings(experiment, table);
		if (!experiment_setting(experiment, IMPORT_SETTING) &&
		    !experiment_setting(experiment, COUNT_SETTING))
			add_quality(experiment, table);
		add_messages(experiment, table);
	}
}

const struct view_ops header_view = { .fill = fill };
